/** What is measured of a remedy, always in pairs with the plain trace, and what counts as harm. */

import { constrainsDecoder, type Harness } from '../../../harnesses/harness.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import { present } from '../../core/lists.ts';
import { isClearly } from '../../report/verdicts.ts';
import { keyOf } from '../keys.ts';
import { declared, type Estimates, type Measure } from '../measures.ts';
import { fieldsOf, measures as ofPlay, type Progress, progressIn } from '../rollouts/measures.ts';
import { pairRows, type Row, type RowPair, where } from '../rows.ts';
import type { PlayedRecord, RemedyRecord, RepliedRecord } from './records.ts';

const { exactRepeat, samePositionRepeat, unreadable, legalMoves, won, solved, gaveUp, repeatedCalls, tokens } = ofPlay;

export const measures = declared({
  greedyRepeat: { heading: 'greedy repeat', unit: 'share', main: true },
  greedyRepeatOfSlips: { heading: 'repeats a slip', unit: 'share' },
  greedyRepeatOfOwn: { heading: 'repeats its own error', unit: 'share' },
  failedLogprob: { heading: 'failed move', unit: 'nats' },
  correctLogprob: { heading: 'correct move', unit: 'nats' },
  legalProbability: { heading: 'any legal move', unit: 'share', scored: true },
  recordTokens: { heading: 'tokens a failure', unit: 'number' },
  newCall: { heading: 'new call', unit: 'share', main: true },
  repeatedCall: { heading: 'repeat', unit: 'share' },
  noCall: { heading: 'no call', unit: 'share' },
  malformedCall: { heading: 'malformed', unit: 'share' },
  correction: { heading: 'the correction', unit: 'share' },
  ...{ exactRepeat, samePositionRepeat, unreadable, legalMoves, won, solved, gaveUp, repeatedCalls, tokens },
  inputTokens: { heading: 'tokens in, a reply', unit: 'number' },
});

/** Some records as rows, with all that is measured of them. */
export interface Cases {
  rows: Row[];
  measures: Measure[];
  progress: Progress[];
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

function repliedRow({ key, example, calls, isCorrection, ...about }: RepliedRecord): Row {
  const fields = {
    ...about,
    source: 'item',
    newCall: Number(about.next === 'new call'),
    repeatedCall: Number(about.next === 'repeat'),
    noCall: Number(about.next === 'no call'),
    malformedCall: Number(about.next === 'malformed'),
    correction: Number(isCorrection),
    inputTokens: calls?.uncounted === 0 ? calls.inputTokens : undefined,
  };
  return { cluster: about.position, fields };
}

/**
 * A row for each failure that was scored, or one for the episode or reply. The probe scores the context alone, so under a
 * constrained decoder its probabilities are left out, and the failed move counts as never written.
 */
export function casesOf(records: RemedyRecord[], remedies: Harness[], scoreError?: number): Cases {
  const constrained = remedies.filter(constrainsDecoder).map(({ name }) => name);
  const rows = records.flatMap((record): Row[] => {
    if (record.method === 'play') return [playedRow(record)];
    if (record.method === 'reply') return [repliedRow(record)];
    const { key, failures, example, ...about } = record;
    const isFree = !constrained.includes(record.candidate);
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
  });
  const progress = progressIn(records.filter((record) => record.method === 'play'));
  return { rows, measures: [...Object.values(measures), ...progress], progress };
}

export const plainRows = ({ rows }: Cases): Row[] => where(rows, { candidate: verbatim.name });

/** The plain trace is side `a`, so a difference is the change that the remedy makes. */
export function pairsWithPlain(cases: Cases, { name }: Harness): RowPair[] {
  return pairRows(plainRows(cases), where(cases.rows, { candidate: name }), ['stage', 'case', 'source']);
}

/** The games in which progress is clearly worse. */
export function setbacksIn(changes: Estimates, { progress }: Cases): string[] {
  return progress.filter((each) => isClearly(each.lowerIsBetter ? 1 : -1, changes[each.name])).map(({ game }) => game);
}

/** Each clear change for the worse, in words that follow "it". */
export function harmsIn(changes: Estimates, cases: Cases): string[] {
  // A harness for tool tasks is judged by tasks solved alone. It may well buy them with repeats.
  if (changes.solved) return isClearly(-1, changes.solved) ? ['solves fewer tasks'] : [];
  const harms = present<string>([
    isClearly(-1, changes.correctLogprob) && 'lowers the correct move',
    isClearly(-1, changes.newCall) && 'brings fewer new calls',
    isClearly(-1, changes.correction) && 'brings the correction less often',
    isClearly(-1, changes.legalProbability) && 'makes a legal move less likely',
    isClearly(1, changes.greedyRepeatOfOwn) && "brings more repeats of the model's own errors",
    isClearly(1, changes.samePositionRepeat) && 'brings more repeats in free play',
    isClearly(-1, changes.legalMoves) && 'gives fewer legal moves',
  ]);
  // A model that is stuck keeps the lead that its opening gave it, and writes nothing new. Getting it to move is no harm.
  if (isClearly(1, changes.legalMoves)) return harms;
  if (isClearly(1, changes.unreadable)) harms.push('makes replies unreadable');
  return [...harms, ...setbacksIn(changes, cases).map((game) => `makes less progress in ${game}`)];
}
