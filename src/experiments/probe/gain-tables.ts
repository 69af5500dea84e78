/** What the plain trace did for each group of items, beside the games study or, for a user's items, the tool-call study. */
import { signed } from '../../core/text.ts';
import { type Column, type Entry, entriesOf, grid, headed, sizeOf } from '../../report/lines.ts';
import { intervals } from '../../report/page/charts.ts';
import { amountOf, estimateInWords, formatNumber, type Table } from '../../report/table.ts';
import { verdictList, verdictOn } from '../../report/verdicts.ts';
import { beside, gamesStudy, toolCallStudy } from '../published.ts';
import type { Gains, Stratum } from './analysis.ts';
import { gains } from './measures.ts';

const { gain, gainPerToken, copy, copyPerToken, sem, semPerToken, shareNegative, greedyBefore, greedyAfter } = gains;

/** The failed move, where G is below zero and above it; and where its log-probability is. */
const BY_GAIN = ['more likely', 'less likely'] as const;
export const BY_CHANGE = ['less likely', 'more likely'] as const;

export const pairs = sizeOf(gain, 'pairs');

type Lines = [label: string, cells: Gains][];

const undivided = (lines: Lines): Lines => lines.filter(([label]) => !label.includes(','));

/** Groups by a truth value, with words in its place. */
function sidesOf(groups: Record<string, Gains>, ifTrue: string, ifFalse: string): Lines {
  return Object.entries(groups).map(([label, cells]) => [
    label.replace(/^true/, ifTrue).replace(/^false/, ifFalse),
    cells,
  ]);
}

/** Two kinds of item, and each of them by game or model, under labels such as "illegal, sokoban". */
function sideBySide(
  lines: Lines,
  says: string,
  caption: string,
  shown: Column<keyof Gains>,
  published: string[][],
): Omit<Table, 'id' | 'title'> {
  const entries = entriesOf(lines, shown).map((entry) => {
    const [series, ...rest] = entry.label.split(', ');
    return { ...entry, series, label: rest.join(', ') || 'all' };
  });
  return {
    says: `${says} ${verdictList(entriesOf(undivided(lines), gain), BY_GAIN)}`,
    ...grid('', lines, [pairs, gain, gainPerToken, greedyBefore, greedyAfter]),
    figure: { caption, chart: intervals(entries, `${shown.heading}, nats`), beside: published },
  };
}

function isLikeGamesStudy({ format, proposed, byGame }: Stratum): boolean {
  return format === 'chat' && !proposed && !('items' in byGame);
}

/** The rows that stand beside three of the figures, where a study measured the same. */
function publishedFor(stratum: Stratum): Record<string, string[][]> {
  const { pooled, byFailure, byGame } = stratum;
  const row = (measure: Column<keyof Gains>, theirs: string | number): string[] =>
    beside(measure, pooled[measure.name], theirs);
  const ofKind = (kind: string, theirs: number): string[] =>
    beside(headed(gainPerToken, `G per token, ${kind}`), byFailure[kind]?.gainPerToken, theirs);
  if ('items' in byGame) {
    const split = [row(copy, toolCallStudy.copy), row(sem, toolCallStudy.sem)];
    return { gain: [row(gain, `${signed(toolCallStudy.gain)} ${toolCallStudy.gainRestsOn}`)], split };
  }
  if (!isLikeGamesStudy(stratum)) return {};
  return {
    gain: [
      row(gainPerToken, `${signed(gamesStudy.gainPerToken)} ${gamesStudy.gainRestsOn}`),
      row(shareNegative, gamesStudy.shareNegative),
    ],
    split: [row(copyPerToken, gamesStudy.copyPerToken), row(semPerToken, gamesStudy.semPerToken)],
    failures: [ofKind('illegal', gamesStudy.gainPerTokenOfIllegal), ofKind('losing', gamesStudy.gainPerTokenOfLosing)],
  };
}

export function gainTables(stratum: Stratum, short: (label: string) => string): Table[] {
  const { pooled, byModel, byGame, byNotation, bySource, byFailure, byInPrefix, byOffBoard } = stratum;
  const linesOf = (groups: Record<string, Gains>): Lines =>
    Object.entries(groups).map(([label, cells]) => [short(label), cells]);
  const several = [byModel, byGame, byNotation, bySource].map(linesOf).filter(({ length }) => length > 1);
  const groups: Lines = [['pooled', pooled], ...several.flat()];
  const sides = sidesOf(byInPrefix, 'in prefix', 'not in prefix');
  const published = publishedFor(stratum);
  const models: Lines = Object.keys(byModel).length > 1 ? [...linesOf(byModel), groups[0]] : linesOf(byModel);
  /** The games study's own figure is marked on the last line, which is the pooled one. */
  function byEachModel(measure: Column<'gainPerToken' | 'copyPerToken' | 'semPerToken'>): Entry[] {
    const theirs = isLikeGamesStudy(stratum) ? gamesStudy[measure.name] : undefined;
    return entriesOf(models, measure).map((entry, index) =>
      index < models.length - 1 ? entry : { ...entry, published: theirs },
    );
  }
  const [more, less] = BY_GAIN.map((words) => `the trace of a failure made the failed move ${words}`);
  return [
    {
      id: 'gain',
      main: !stratum.remedies.some(({ added }) => added),
      title: 'Corrective gain',
      says: pooled.gain
        ? `G is ${estimateInWords(pooled.gain, 'nats')}, or ${formatNumber(Number(pooled.gainPerToken?.mean), 'nats')} per token: ${verdictOn(pooled.gain, [more, less])}.`
        : '',
      ...grid('', [...groups, ...undivided(sides)], [pairs, gain, gainPerToken]),
      figure: {
        caption:
          'Corrective gain for each model, with 95% intervals. Left of zero, the trace of a failure made the failed move more likely.',
        chart: intervals(byEachModel(gainPerToken), 'G per token, nats'),
        beside: published.gain,
      },
    },
    {
      id: 'in-prefix',
      title: 'Moves that had been played before, and new ones',
      ...sideBySide(
        sides,
        'By whether the failed move already stands among the moves before it.',
        'Corrective gain where the failed move had been played earlier in the transcript, and where it had not.',
        gain,
        [],
      ),
    },
    {
      id: 'off-board',
      title: 'Moves off the board, and on it',
      ...sideBySide(
        sidesOf(byOffBoard, 'off the board', 'on the board'),
        'A move off the board is very unlikely before its trace, so a few such items can carry the pooled G.',
        'Corrective gain where the failed move lies off the board, and where it lies on it.',
        gainPerToken,
        [],
      ),
    },
    {
      id: 'split',
      title: 'The string and the verdict',
      says:
        pooled.copy && pooled.sem
          ? `−G = Δcopy + Δsem. The move's string standing in the context (Δcopy): ${verdictOn(pooled.copy, BY_CHANGE)}. Saying that it failed (Δsem): ${verdictOn(pooled.sem, BY_CHANGE)}.`
          : '',
      ...grid('', groups, [copy, sem, copyPerToken, semPerToken]),
      figure: {
        caption:
          "What raised the failed move's probability: its string standing in the context (Δcopy), or being told that it failed (Δsem).",
        chart: intervals([copyPerToken, semPerToken].flatMap(byEachModel), 'change per token, nats'),
        beside: published.split,
      },
    },
    {
      id: 'repeats',
      title: 'Inversions and greedy repeats',
      says:
        'How often G is below zero, and how often greedy decoding would write the failed move' +
        (pooled.greedyBefore && pooled.greedyAfter
          ? `: ${amountOf(pooled.greedyBefore, 'share')} before its trace, and ${amountOf(pooled.greedyAfter, 'share')} after.`
          : '.'),
      ...grid('', groups, [shareNegative, greedyBefore, greedyAfter]),
    },
    {
      id: 'failures',
      title: 'Illegal against losing moves',
      ...sideBySide(
        linesOf(byFailure),
        'The same move after its trace, by kind of failure.',
        'Corrective gain after an illegal move, and after a legal one that loses and is taken back.',
        gainPerToken,
        published.failures,
      ),
    },
  ];
}
