/** What is measured of a candidate, always in pairs with the plain record, and what counts as harm. */

import type { Harness } from '../../../harnesses/harness.ts';
import { constrainsDecoder } from '../../../harnesses/harness.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import { unique } from '../../core/lists.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { keyOf } from '../keys.ts';
import { fieldsOf, MEASURES, progressMeasure } from '../rollouts/episodes.ts';
import type { Estimates, Measure, Row, RowPair } from '../rows.ts';
import type { PlayedRecord, RemedyRecord } from './records.ts';

const FROM_PLAY = ['samePositionRepeat', 'exactRepeat', 'legalMoves', 'unreadable', 'won'];

const REMEDY_MEASURES: Measure[] = [
  { name: 'greedyRepeat', heading: 'greedy repeat', kind: 'rate', main: true },
  { name: 'greedyRepeatOfSlips', heading: 'repeats a slip', kind: 'rate' },
  { name: 'greedyRepeatOfOwn', heading: 'repeats its own error', kind: 'rate' },
  { name: 'failedLogprob', heading: 'failed move', kind: 'nats' },
  { name: 'correctLogprob', heading: 'correct move', kind: 'nats' },
  { name: 'legalProbability', heading: 'any legal move', kind: 'rate', scored: true },
  { name: 'recordTokens', heading: 'tokens a failure', kind: 'count' },
  ...MEASURES.filter(({ name }) => FROM_PLAY.includes(name)),
  { name: 'inputTokens', heading: 'tokens in, a reply', kind: 'count' },
];

export function measuresIn(records: RemedyRecord[]): Measure[] {
  const progress = records.flatMap((record) => (record.method === 'play' ? progressMeasure(record) : []));
  return [...REMEDY_MEASURES, ...new Map(progress.map((measure) => [measure.name, measure])).values()];
}

function playedRow(record: PlayedRecord): Row {
  const { game, seed, attempts, repeatsHere, play, calls } = record;
  const fields = {
    ...fieldsOf(record),
    example: undefined,
    source: 'play',
    inputTokens: calls?.uncounted === 0 ? calls.inputTokens / calls.replies : undefined,
    legalChance: (play?.legalMoves ?? Number.NaN) / attempts,
    repeatChance: repeatsHere / attempts,
  };
  return { cluster: keyOf(game, seed), fields };
}

/**
 * A row for each failure that was scored, or one for the episode. The probe scores the context alone, so under a
 * constrained decoder its probabilities are left out, and the failed move counts as never written.
 */
export function rowsOf(record: RemedyRecord, variant: Harness, scoreError?: number): Row[] {
  if (record.method === 'play') return [playedRow(record)];
  const { key, failures, example, ...about } = record;
  const isFree = !constrainsDecoder(variant);
  return failures.map(({ source, failed, logprob, greedy, correctLogprob, legalProbability, recordTokens }) => {
    const repeat = Number(isFree && greedy);
    const fields = {
      ...about,
      source,
      failed,
      greedyRepeat: repeat,
      greedyRepeatOfSlips: source === 'slip' ? repeat : undefined,
      greedyRepeatOfOwn: source === 'own' ? repeat : undefined,
      ...(isFree && { failedLogprob: logprob, correctLogprob, legalProbability }),
      recordTokens,
      legalChance: legalProbability ?? 0,
      repeatChance: Math.exp(logprob),
    };
    return { cluster: record.position, fields, scoreError };
  });
}

/** The plain record is side `a`, so a difference is the change that the candidate makes. */
export function pairsWithBaseline(records: RemedyRecord[], variant: Harness, scoreError?: number): RowPair[] {
  const rowsUnder = (own: Harness): Row[] =>
    records.filter(({ candidate }) => candidate === own.name).flatMap((record) => rowsOf(record, own, scoreError));
  const nameOf = ({ fields }: Row): string => JSON.stringify([fields.stage, fields.case, fields.source]);
  const plain = new Map(rowsUnder(verbatim).map((row) => [nameOf(row), row]));
  return rowsUnder(variant).flatMap((b) => {
    const a = plain.get(nameOf(b));
    return a ? [{ cluster: b.cluster, a, b }] : [];
  });
}

export function movesClearly(change: Estimate | undefined, sign: 1 | -1): boolean {
  return change?.clear === true && Math.sign(change.mean) === sign;
}

/** The games in which progress is clearly worse. */
export function setbacksIn(changes: Estimates, records: RemedyRecord[]): string[] {
  const games = records.flatMap((record) => {
    const measure = record.method === 'play' && record.play?.measure;
    return measure && movesClearly(changes[`progress.${record.game}`], measure.lowerIsBetter ? 1 : -1)
      ? record.game
      : [];
  });
  return unique(games);
}

/** Each clear change for the worse, in words that follow "it". */
export function harmsIn(changes: Estimates, records: RemedyRecord[]): string[] {
  const rises = (name: string): boolean => movesClearly(changes[name], 1);
  const falls = (name: string): boolean => movesClearly(changes[name], -1);
  const harms: string[] = [];
  if (falls('correctLogprob')) harms.push('lowers the correct move');
  if (falls('legalProbability')) harms.push('makes a legal move less likely');
  if (rises('greedyRepeatOfOwn')) harms.push("brings more repeats of the model's own errors");
  if (rises('samePositionRepeat')) harms.push('brings more repeats in free play');
  if (falls('legalMoves')) harms.push('gives fewer legal moves');
  // A model that is stuck keeps the lead that its opening gave it, and writes nothing new. Getting it to move is no harm.
  if (rises('legalMoves')) return harms;
  if (rises('unreadable')) harms.push('makes replies unreadable');
  return [...harms, ...setbacksIn(changes, records).map((game) => `makes less progress in ${game}`)];
}
