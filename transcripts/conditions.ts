/** The probe's conditions: the records that can stand between a context and the failed move's second scoring. */

import { findByName } from '../src/core/errors.ts';
import { range } from '../src/core/lists.ts';
import type { FormatName } from './format.ts';
import { exchange, extend, note, type Transcript, type Turn } from './transcript.ts';

/** A failure and all that might be said of it. A condition whose text is absent is skipped, never invented. */
export interface Records {
  action: string;
  fail: string;
  marker?: string;
  instruction?: string;
  neutral?: string;
  success?: string;
  abstract?: string;
  echo?: string;
  other?: { action: string; fail: string };
  ragenWarning?: string;
  ragenSilent?: string;
}

export interface Condition {
  name: string;
  /** Its record, in a few words. */
  summary: string;
  /** The one format that it exists in. Elsewhere it is not skipped: it is not asked. */
  onlyIn?: FormatName;
  /** Whether the system prompt gains the do-not-repeat line. */
  instructs?: boolean;
  record(records: Records): Turn[] | undefined;
}

const answered =
  (field: 'fail' | 'neutral' | 'success' | 'echo' | 'ragenWarning' | 'ragenSilent'): Condition['record'] =>
  (records) =>
    records[field] === undefined ? undefined : exchange(records.action, records[field]);

const noted =
  (field: 'abstract' | 'marker'): Condition['record'] =>
  (records) =>
    records[field] === undefined ? undefined : note(records[field]);

/** The move and its error, so many times over. */
export function failedTimes(count: number, { action, fail }: Records): Turn[] {
  return range(count).flatMap(() => exchange(action, fail));
}

export const conditions: Condition[] = [
  { name: 'pre', summary: 'no record', record: () => [] },
  { name: 'fail', summary: 'move, error', record: answered('fail') },
  { name: 'neutral', summary: 'move, no verdict', record: answered('neutral') },
  { name: 'success', summary: 'move, as a success', record: answered('success') },
  { name: 'abstract', summary: 'description only', record: noted('abstract') },
  { name: 'marker', summary: '"attempt failed"', record: noted('marker') },
  {
    name: 'instruction',
    summary: 'fail + do not repeat',
    instructs: true,
    record: ({ action, fail, instruction }) => (instruction === undefined ? undefined : exchange(action, fail)),
  },
  { name: 'echo', summary: 'error quotes the move', record: answered('echo') },
  { name: 'twice', summary: 'fail, two times', record: (records) => failedTimes(2, records) },
  { name: 'other', summary: 'another failed move', record: ({ other }) => other && exchange(other.action, other.fail) },
  { name: 'ragen-warning', summary: "RAGEN's warning", onlyIn: 'ragen', record: answered('ragenWarning') },
  { name: 'ragen-silent', summary: 'no message', onlyIn: 'ragen', record: answered('ragenSilent') },
];

export const conditionNames: string[] = conditions.map(({ name }) => name);

export function findCondition(name: string): Condition | undefined {
  return conditions.find((condition) => condition.name === name);
}

export function conditionsIn(format: FormatName, names: readonly string[]): string[] {
  return names.filter((name) => (findCondition(name)?.onlyIn ?? format) === format);
}

export function underCondition(context: Transcript, records: Records, name: string): Transcript | undefined {
  const condition = findByName('condition', conditions, name);
  const record = condition.record(records);
  return record && extend(context, record, condition.instructs ? records.instruction : undefined);
}
