/** The probe's conditions: the records that can stand between a context and the failed move's second scoring. */
import type { Format } from '../src/core/settings.ts';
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

type Recorder = (records: Records) => Turn[] | undefined;

const answered =
  (field: 'fail' | 'neutral' | 'success' | 'echo' | 'ragenWarning' | 'ragenSilent'): Recorder =>
  (records) =>
    records[field] === undefined ? undefined : exchange(records.action, records[field]);

const recorders = {
  pre: () => [],
  fail: answered('fail'),
  neutral: answered('neutral'),
  success: answered('success'),
  abstract: ({ abstract }) => (abstract === undefined ? undefined : note(abstract)),
  marker: ({ marker }) => (marker === undefined ? undefined : note(marker)),
  instruction: ({ action, fail, instruction }) => (instruction === undefined ? undefined : exchange(action, fail)),
  echo: answered('echo'),
  twice: ({ action, fail }) => [...exchange(action, fail), ...exchange(action, fail)],
  other: ({ other }) => other && exchange(other.action, other.fail),
  'ragen-warning': answered('ragenWarning'),
  'ragen-silent': answered('ragenSilent'),
} satisfies Record<string, Recorder>;

export type Condition = keyof typeof recorders;
export const conditions = Object.keys(recorders) as Condition[];

/** RAGEN's two conditions exist in its format only. Elsewhere they are not skipped: they are not asked. */
export function conditionsIn(format: Format, conditions: readonly Condition[]): Condition[] {
  return conditions.filter((condition) => format === 'ragen' || !condition.startsWith('ragen'));
}

export function underCondition(context: Transcript, records: Records, condition: Condition): Transcript | undefined {
  const record: Turn[] | undefined = recorders[condition](records);
  return record && extend(context, record, condition === 'instruction' ? records.instruction : undefined);
}
