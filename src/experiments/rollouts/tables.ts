/** Free play's tables and figures. The published numbers are the games study's. */
import { findFormat } from '../../../transcripts/formats.ts';
import { outcomes } from '../../core/settings.ts';
import { column, crossGrid, entriesOf, grid, headed, type Line, section } from '../../report/lines.ts';
import { shortNames } from '../../report/names.ts';
import { intervals } from '../../report/page/charts.ts';
import type { Figure, Table } from '../../report/table.ts';
import { verdictList } from '../../report/verdicts.ts';
import { changeIn } from '../measures.ts';
import { beside, gamesStudy } from '../published.ts';
import {
  againstBaseline,
  type GameProgress,
  type Measures,
  type RolloutStratum,
  type RolloutSummary,
} from './analysis.ts';
import { measures } from './measures.ts';
import { RANDOM_PLAYOUTS } from './play.ts';

const { exactRepeat, samePositionRepeat, illegal, unreadable, wasted, loop } = measures;
const { legalMoves, won, lost, drawn, unfinished, solved, gaveUp, repeatedCalls, tokens } = measures;

const RANDOM_PLAYER = 'random player';

function repeatsFigure(lines: [string, Measures][]): Figure {
  const published = { [exactRepeat.heading]: gamesStudy.exactRepeats, [illegal.heading]: gamesStudy.illegal };
  const entries = entriesOf(lines, exactRepeat, illegal).map((each) => ({
    ...each,
    published: published[each.series][each.label],
  }));
  function theirs(harness: string): string {
    if (['ban', 'abstract-ban'].includes(harness)) return gamesStudy.exactRepeatsUnderBans;
    return harness in gamesStudy.exactRepeats ? `${gamesStudy.exactRepeats[harness]}%` : 'not in the study';
  }
  return {
    leads: true,
    caption:
      'Free play under each harness: the share of failed replies that repeat an earlier one, and the share of all replies that were rejected.',
    chart: intervals(entries, '%'),
    beside: lines.map(([name, own]) =>
      beside(headed(exactRepeat, `exact repeats, ${name}`), own.exactRepeat, theirs(name)),
    ),
  };
}

/** A line for each harness in each group. One group alone has none. */
function splitLines(groups: RolloutStratum['byGame'], short = (name: string): string => name): Line<keyof Measures>[] {
  const names = Object.keys(groups);
  if (names.length < 2) return [];
  return names.flatMap((name) =>
    Object.entries(groups[name]).map(([harness, cells]): Line<keyof Measures> => [[short(name), harness], cells]),
  );
}

function splitTable(by: string, groups: RolloutStratum['byGame']): Table {
  const short = shortNames(by === 'model' ? Object.keys(groups) : []);
  return {
    id: `by-${by}`,
    title: `Free play by ${by}`,
    says: `Exact repeats and rejected moves, for each ${by} apart.`,
    ...grid([by, 'harness'], splitLines(groups, short), [exactRepeat, illegal]),
  };
}

function contrastTable(id: string, against: string, lines: [string, Measures][]): Table {
  const verdicts = verdictList(entriesOf(lines, legalMoves), ['fewer legal moves', 'more legal moves']);
  return {
    id,
    title: `Play under each harness, against ${against}`,
    says: `Differences on the same seeds, with outcomes in percentage points. ${verdicts}`,
    ...grid('harness', lines, [legalMoves, won, lost, unfinished].map(changeIn)),
  };
}

export const lessRandom = column('againstRandom', 'less the random player', 'change');

/** The words for progress that lies below the random player's, and above it. */
export const betterOrWorse = ({ lowerIsBetter }: GameProgress): [string, string] =>
  lowerIsBetter ? ['better', 'worse'] : ['worse', 'better'];

function progressTable(progress: GameProgress, baseline: string): Table {
  const { game, name, note, lowerIsBetter, randomPlayer, harnesses } = progress;
  const lines = Object.entries(harnesses);
  const entries = entriesOf(lines, lessRandom);
  const [below, above] = betterOrWorse(progress).map((word) => `${word} than the random player`);
  const columns = [
    column('value', name, 'number'),
    column('againstBaseline', `less ${baseline}`, 'change'),
    lessRandom,
  ];
  return {
    id: `progress-${game}`,
    title: `Progress in ${game}: ${name}`,
    says: `${note ? `${note} ` : ''}${lowerIsBetter ? 'Lower' : 'Higher'} is better, and the differences are on the same seeds. ${verdictList(entries, [below, above])}`,
    ...grid('harness', [...lines, [RANDOM_PLAYER, { value: randomPlayer }]], columns),
    figure: {
      caption: `Each harness less the random player, on the same seeds. ${lowerIsBetter ? 'Left' : 'Right'} of zero, the model plays better.`,
      chart: intervals(entries, `${name}, less the random player's`),
    },
  };
}

function tablesOf(stratum: RolloutStratum): Table[] {
  const { replies, harnesses, baseline, randomPlayer, againstRandom, progress, byGame, byModel } = stratum;
  const lines = Object.entries(harnesses);
  const players: [string, Measures][] = [...lines, [RANDOM_PLAYER, randomPlayer]];
  const endings = lines.map(([name, { episodes, outcomes: counts }]): Line => [name, { episodes, ...counts }]);
  const counts = ['episodes', ...outcomes.filter((name) => name !== 'gave-up')].map((name) =>
    column(name, name, 'count'),
  );
  const paired = againstBaseline(stratum);
  return [
    {
      id: 'play',
      main: true,
      title: 'Free play by harness',
      says: `${replies.mostlyUnreadable ? 'Most replies are unreadable. ' : ''}Legal moves an episode, and the share of episodes won or solved. The random player picks any legal move, ${RANDOM_PLAYOUTS} times from each start.`,
      ...grid('harness', players, [replies.mostlyUnreadable ? unreadable : exactRepeat, legalMoves, won]),
      figure: {
        caption: 'Legal moves an episode under each harness, and for a player that picks any legal move.',
        chart: intervals(entriesOf(players, legalMoves), 'legal moves'),
      },
    },
    {
      id: 'repeats',
      title: 'Repeats by harness',
      says: replies.mostlyUnreadable
        ? `Most replies are unreadable (${replies.unreadable} of ${replies.attempts}), so these are repeats of text and not of moves.`
        : 'The share of failed replies that equal an earlier failed one, anywhere and at the same position, over the episodes ' +
          'with a failure; and the share of episodes that loop: they reach the turn limit with a repeat.',
      ...grid('harness', lines, [exactRepeat, samePositionRepeat, loop]),
      figure: repeatsFigure(lines),
    },
    {
      id: 'failures',
      title: 'Rejected moves by harness',
      says: 'The share of all replies that were rejected, the part of that which was unreadable, and rejected replies an episode.',
      ...grid('harness', lines, [illegal, unreadable, wasted]),
    },
    {
      id: 'outcomes',
      title: 'Outcomes',
      says: 'How the episodes ended, for the model.',
      ...grid('harness', endings, counts),
    },
    {
      id: 'contrasts',
      title: `Each harness against ${baseline}`,
      says: `Differences on the same seeds, with rates in percentage points. ${verdictList(entriesOf(paired, exactRepeat), ['fewer repeats', 'more repeats'])}`,
      ...grid('harness', paired, [exactRepeat, illegal, wasted, loop].map(changeIn)),
    },
    splitTable('game', byGame),
    splitTable('model', byModel),
    {
      id: 'outcome-rates',
      title: 'Outcomes as shares',
      says: 'An unfinished episode reached the turn limit.',
      ...grid('harness', players, [won, lost, drawn, unfinished]),
    },
    contrastTable('play-contrasts', baseline, paired),
    contrastTable('against-random', 'the random player', Object.entries(againstRandom)),
    ...progress.map((each) => progressTable(each, baseline)),
  ];
}

/** How many tool tasks each harness finishes, and how the rest are lost. */
function taskTables(stratum: RolloutStratum): Table[] {
  const { harnesses, baseline, solvedByFamily = {}, byModel } = stratum;
  const lines = Object.entries(harnesses);
  const paired = againstBaseline(stratum);
  const main = [solved, gaveUp, repeatedCalls];
  return [
    {
      id: 'tasks',
      main: true,
      title: 'Tool tasks by harness',
      says: 'A task is lost by giving up, which is a reply with no call before it is done, or by running out of turns. A repeat is a failed call that fails again with nothing changed.',
      ...grid('harness', lines, main),
      figure: {
        caption: 'The share of tasks solved, and of those given up, under each harness.',
        chart: intervals(entriesOf(lines, solved, gaveUp), '%'),
      },
    },
    {
      id: 'task-contrasts',
      main: true,
      title: `Each harness against ${baseline}`,
      says: `Differences on the same tasks, with shares in percentage points. ${verdictList(entriesOf(paired, changeIn(solved)), ['solves fewer', 'solves more'])}`,
      ...grid('harness', paired, main.map(changeIn)),
    },
    {
      id: 'task-costs',
      title: 'What the tasks cost',
      says: 'Tokens are all that the model read and wrote in a task, with no cache. Wasted replies are those in which a call failed.',
      ...grid('harness', lines, [tokens, wasted, unreadable, unfinished]),
    },
    {
      id: 'families',
      title: 'Tasks solved, by family',
      says: 'The tasks of a family tend to pass or fail together. In transient it is right to repeat, and in refusal to stop.',
      ...crossGrid('family', Object.entries(solvedByFamily), 'text'),
    },
    {
      id: 'by-model',
      title: 'Tool tasks by model',
      says: 'Each model apart.',
      ...grid(['model', 'harness'], splitLines(byModel), main),
    },
  ];
}

export function describeStratum({ format, notation, temperature, solvedByFamily }: RolloutStratum): string {
  const decoding = temperature > 0 ? `temperature ${temperature}` : 'greedy';
  if (solvedByFamily) return decoding;
  const layout = findFormat(format).fixedNotation ? `${format} format` : `${format} format, ${notation} notation`;
  return `${layout}, ${decoding}`;
}

export function readableFirst({ strata }: RolloutSummary): RolloutStratum[] {
  return strata.toSorted((a, b) => Number(a.replies.mostlyUnreadable) - Number(b.replies.mostlyUnreadable));
}

export function rolloutTables(summary: RolloutSummary): Table[] {
  return readableFirst(summary).flatMap((stratum) => {
    const { format, notation, temperature } = stratum;
    const id = `rollouts-${format}-${notation}${temperature > 0 ? `-t${temperature}` : ''}`;
    return section(
      id,
      ` (${describeStratum(stratum)})`,
      stratum.solvedByFamily ? taskTables(stratum) : tablesOf(stratum),
    );
  });
}
