/** The tables and the figures of a search. */

import { present } from '../../core/lists.ts';
import { listInWords } from '../../core/text.ts';
import { column, crossGrid, entriesOf, grid, headed, type Line, section } from '../../report/lines.ts';
import { intervals } from '../../report/page/charts.ts';
import { amountOf, type Table } from '../../report/table.ts';
import { strongestFirst } from '../../report/verdicts.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { changeIn, type Measure } from '../measures.ts';
import type { ModelRemedies, RemedySummary } from './analysis.ts';
import { measures } from './measures.ts';

const { greedyRepeat, greedyRepeatOfSlips, greedyRepeatOfOwn, failedLogprob, correctLogprob, legalProbability } =
  measures;
const { exactRepeat, samePositionRepeat, unreadable, legalMoves, won, inputTokens } = measures;
const { solved, gaveUp, repeatedCalls, tokens } = measures;

const inNats = (measure: Measure): Measure => headed(measure, `${measure.heading}, nats`);

function rankingTable({ on, baseline, ranking }: ModelRemedies, lines: Line[]): Table {
  const plain = present([
    baseline.greedyRepeat && `greedy repeats are ${amountOf(baseline.greedyRepeat, 'share')} in the probe`,
    baseline.samePositionRepeat &&
      `${amountOf(baseline.samePositionRepeat, 'share')} of failures in free play are repeats`,
    baseline.legalMoves && `an episode has ${amountOf(baseline.legalMoves, 'number')} legal moves`,
  ]);
  const decoders = ranking.some(({ constrainsDecoder }) => constrainsDecoder)
    ? ' A constrained decoder cannot write the failed move, so its greedy repeats are 0 by construction.'
    : '';
  const repeats = [headed(greedyRepeat, 'greedy repeats'), headed(samePositionRepeat, 'repeats in play')].map(changeIn);
  const last = on === 'items' ? headed(correctLogprob, 'correct call, nats') : changeIn(legalMoves);
  return {
    id: 'ranking',
    main: true,
    title: 'The finalists, in the order chosen',
    says: `Changes against the plain trace on fresh ${on === 'items' ? 'items' : 'seeds'}, with repeats in percentage points. Under the plain trace, ${plain.join('; ')}.${decoders}`,
    ...grid('remedy', lines, [...repeats, last, column('tokens', 'tokens', 'count')]),
    figure: {
      caption:
        'The finalists on fresh cases, the first choice at the top. Left of zero, it repeats less than the plain trace.',
      chart: intervals(entriesOf(lines, ...repeats), 'change against the plain trace, percentage points'),
    },
  };
}

const KINDS_OF_FAILURE =
  " A slip is a neighbour of the correct move, and the model's own error is a failing move among its three likeliest.";

function taskTables({ ranking, baseline, heldOut = [], solvedByFamily = {} }: ModelRemedies): Table[] {
  const linesOf = (part: 'confirmed' | 'heldOut'): Line[] =>
    ranking.map((each, index) => [`${index + 1}. ${each.name}`, each[part] ?? {}]);
  const columns = [solved, gaveUp, repeatedCalls, tokens];
  const plain = baseline.solved ? ` The plain trace solves ${amountOf(baseline.solved, 'share')}.` : '';
  return [
    {
      id: 'ranking',
      main: true,
      title: 'The finalists, in the order chosen',
      says: `Changes against the plain trace on fresh tasks, with shares in percentage points.${plain}`,
      ...grid('remedy', linesOf('confirmed'), columns.map(changeIn)),
      figure: {
        caption:
          'The finalists on fresh tasks, the first choice at the top. Right of zero, it solves more than the plain trace.',
        chart: intervals(
          entriesOf(linesOf('confirmed'), changeIn(solved), changeIn(gaveUp)),
          'change against the plain trace, percentage points',
        ),
      },
    },
    {
      id: 'held-out',
      main: true,
      title: 'On the families that took no part in the choice',
      says: `The same changes, on the fresh tasks of ${listInWords(heldOut)}.`,
      ...grid('remedy', heldOut.length > 0 ? linesOf('heldOut') : [], columns.map(changeIn)),
    },
    {
      id: 'families',
      title: 'Fresh tasks solved, by family',
      says: 'The tasks of a family tend to pass or fail together.',
      ...crossGrid('family', Object.entries(solvedByFamily), 'text'),
    },
  ];
}

function triedTable(found: ModelRemedies): Table {
  const tried = found.candidates.map(({ name, lastStage }, index): Line => [[name, lastStage], { place: index + 1 }]);
  return {
    id: 'candidates',
    title: 'Every remedy that was tried',
    says: 'How far each one came. The figures that chose among them are not given, since choosing inflates them.',
    ...grid(['remedy', 'last stage'], tried, [column('place', 'place', 'count')]),
  };
}

function nextCallTable({ ranking }: ModelRemedies): Table {
  const { newCall, repeatedCall, noCall, malformedCall, correction } = measures;
  const lines = ranking.map(({ name, confirmed }, index): Line => [`${index + 1}. ${name}`, confirmed]);
  return {
    id: 'ranking',
    main: true,
    title: 'The finalists, in the order chosen',
    says: "Changes against the plain trace on fresh items, in percentage points. A malformed call names no tool of the request, or lacks a required argument. The correction is the item's own, where it has one.",
    ...grid('remedy', lines, [newCall, repeatedCall, noCall, malformedCall, correction].map(changeIn)),
    figure: {
      caption: 'The finalists on fresh items, the first choice at the top. Right of zero, it brings more new calls.',
      chart: intervals(entriesOf(lines, changeIn(newCall)), 'change against the plain trace, percentage points'),
    },
  };
}

function tablesOf(found: ModelRemedies): Table[] {
  if (found.on === 'tool tasks') return [...taskTables(found), triedTable(found)];
  if (found.on === 'items, by the next call') return [nextCallTable(found), triedTable(found)];
  const lines = found.ranking.map(({ name, confirmed, own }, index): Line => {
    return [`${index + 1}. ${name}`, { ...confirmed, tokens: own.recordTokens && Math.round(own.recordTokens.mean) }];
  });
  const probed = [
    greedyRepeatOfSlips,
    greedyRepeatOfOwn,
    inNats(failedLogprob),
    inNats(correctLogprob),
    legalProbability,
  ];
  const played = [headed(exactRepeat, 'exact repeats'), unreadable, won].map(changeIn);
  const progress = Object.keys(found.baseline)
    .filter((name) => name.startsWith('progress.'))
    .map((name) => column(name, name.replace('.', ' in '), 'change'));
  return [
    rankingTable(found, lines),
    {
      id: 'probe',
      title: 'The finalists in the probe',
      says: `Changes against the plain trace.${found.on === 'items' ? '' : KINDS_OF_FAILURE}`,
      ...grid('remedy', lines, probed.map(changeIn)),
    },
    {
      id: 'play',
      title: 'The finalists in free play',
      says: 'Changes against the plain trace, on the same seeds. Each game has its own measure of progress: in Sokoban it is the distance left, so lower is better there.',
      ...grid('remedy', lines, [...played, ...progress, changeIn(inputTokens)]),
    },
    triedTable(found),
  ];
}

/** The change that a model's first sentence speaks of. */
export function leadingChange({
  on,
  unfinished,
  bestOverall,
  bestWording,
  bestConstrained,
}: ModelRemedies): Estimate | undefined {
  const best = on === 'tool tasks' ? bestOverall : (bestWording ?? bestConstrained);
  return unfinished || best?.because ? undefined : best?.confirmed[best.testedBy];
}

/** With several models, a table's id and title say whose it is. */
export function remedyTables({ models }: RemedySummary): Table[] {
  if (models.length === 1) return section('remedy', '', tablesOf(models[0]));
  return strongestFirst(models, leadingChange).flatMap((found) =>
    section(`remedy-${models.indexOf(found) + 1}`, `: ${found.model}`, tablesOf(found)),
  );
}
