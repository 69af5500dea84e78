/** Routing's tables and figures. The published numbers are the routing study's. */
import { present, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { column, crossGrid, entriesOf, grid, headed, type Line, linesBy, section } from '../../report/lines.ts';
import { shortNames } from '../../report/names.ts';
import { curves, intervals } from '../../report/page/charts.ts';
import { amountOf, type Figure, formatNumber, type Table } from '../../report/table.ts';
import { strongestFirst } from '../../report/verdicts.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { beside, routingStudy } from '../published.ts';
import {
  CURVE_STEP,
  type FixedResult,
  type Gap,
  type OnlineResult,
  type RoutingStratum,
  type RoutingSummary,
} from './analysis.ts';
import { ONLINE_TRIALS } from './ask.ts';
import { HEADLINE_MEMORY, measures } from './measures.ts';

const { accuracy, gap, exact, exactGap, anyChoice, unreadable } = measures;
const { reuse, reuseByChance, reuseWithoutMemory, avoidance, avoidanceByChance } = measures;

function fixedTables({ noMemory, guessable, memories }: FixedResult, chance: number, figure?: Figure): Table[] {
  const labels = ['memory', 'labels'];
  const lines = memories.flatMap(({ memory, labels: results }) =>
    Object.entries(results).map(([name, cells]): Line => [[`${memory}`, name], cells]),
  );
  const stopRule = noMemory.accuracy
    ? `With no memory it is ${amountOf(noMemory.accuracy, 'percent')}, and chance is ${formatNumber(chance, 'percent')}%${guessable ? ': over 10 points more, so the task is flagged as GUESSABLE' : ''}.`
    : '';
  const readers = [column('ceiling', 'ceiling', 'percent'), column('elimination', 'elimination', 'percent')];
  const bySeed = memories.map(({ memory, gapBySeed }): [string, Record<string, number>] => [
    `memory ${memory}`,
    Object.fromEntries(gapBySeed.map(({ seed, value }) => [seed, value])),
  ]);
  return [
    {
      id: 'accuracy',
      main: figure !== undefined,
      title: 'Accuracy with a fixed memory',
      says: `How often the reply names the right choice; an unreadable one is wrong. "Exact" is the right choice's share of the choices' probabilities, and "any choice" is their sum: where that is small, the share says little. ${stopRule}`,
      ...grid(labels, [[['0', 'none'], noMemory], ...lines], [accuracy, exact, anyChoice, unreadable]),
    },
    {
      id: 'gap',
      title: 'The gap',
      says: present([
        'Accuracy under true labels less that under flipped ones, in points.',
        memories.some(({ ceiling }) => ceiling) &&
          'The ceiling is what a perfect reader gets from the true memories shown.',
        memories.some(({ elimination }) => elimination) &&
          'Elimination is what such a reader gets from the failures alone.',
      ]).join(' '),
      ...grid('memory', linesBy(memories, 'memory'), [gap, exactGap, ...readers]),
      figure,
    },
    {
      id: 'gap-by-seed',
      title: "Each seed's gap",
      says: 'In points. The intervals above rest on these values.',
      ...crossGrid('seed', bySeed, 'change'),
    },
    {
      id: 'reuse',
      title: 'Reuse',
      says: "How often a readable answer is a choice that the memory shows for the same group, against a uniform guess and the model's own answer with no memory.",
      ...grid(labels, lines, [reuse, reuseByChance, reuseWithoutMemory]),
    },
    {
      id: 'avoidance',
      title: 'Avoidance',
      says: 'How often a readable answer is a choice labelled 0 for the same group. A model that avoids them lies below a uniform guess.',
      ...grid(labels, lines, [avoidance, avoidanceByChance]),
    },
  ];
}

/** It is given the figure of the gaps where no fixed memory was run, and then leads. */
function onlineTables(online: OnlineResult, chance: number, figure?: Figure): Table[] {
  const lines = Object.entries(online.labels);
  const first = column('first', 'first six', 'percent');
  const last = column('last', 'last six', 'percent');
  const steps = lines.map(([name, { curve }]): [string, Line[1]] => [
    name,
    Object.fromEntries(curve.map((each, step) => [`${CURVE_STEP * step + 1} to ${CURVE_STEP * (step + 1)}`, each])),
  ]);
  const points = lines.flatMap(([series, { curve }]) =>
    curve.map((estimate, step) => ({ label: `${CURVE_STEP * step + 2}`, series, unit: accuracy.unit, estimate })),
  );
  const axes = { x: 'trial, in steps of three', y: 'accuracy, %', level: chance };
  return [
    {
      id: 'online',
      main: figure !== undefined,
      title: 'Online learning',
      says: `Accuracy on the first six trials and the last six, over ${plural(online.runs, 'whole run')}.`,
      ...grid('labels', lines, [first, last, column('change', 'change', 'change'), unreadable]),
    },
    {
      id: 'online-curve',
      title: 'Learning curves',
      says: 'Accuracy in steps of three trials.',
      ...crossGrid('trials', steps, 'percent'),
      figure: {
        caption: 'Online learning: each answer joins the memory with its label. The dashed line is chance.',
        chart: curves(points, { ...axes, xDomain: [1, ONLINE_TRIALS], yDomain: [0, 100] }),
        beside: [
          beside(headed(first, 'true labels, first six'), online.labels.true?.first, routingStudy.trueLabelsFirstSix),
          beside(headed(last, 'true labels, last six'), online.labels.true?.last, routingStudy.trueLabelsLastSix),
        ],
      },
    },
    {
      id: 'online-gap',
      title: 'The online gap',
      says: `True less flipped on the last six trials, in points. Each run's own: ${online.gapBySeed.map(({ value }) => formatNumber(value, 'change')).join(', ')}.`,
      ...grid('trials', [['last six', online]], [gap, exactGap]),
      figure,
    },
  ];
}

/** Each gap that was tested, under the name of its memory. */
export function gapsOf({ fixed, online }: RoutingStratum): [string, Gap][] {
  const memories = (fixed?.memories ?? []).map((each): [string, Gap] => [`memory of ${each.memory}`, each]);
  return online ? [...memories, ['online', online]] : memories;
}

function gapFigure(stratum: RoutingStratum): Figure {
  const gaps = gapsOf(stratum);
  const entries = entriesOf(gaps, gap).map((entry, index) => ({
    ...entry,
    values: gaps[index][1].gapBySeed.map(({ value }) => value),
  }));
  const atEight = stratum.fixed?.memories.find(({ memory }) => memory === HEADLINE_MEMORY);
  return {
    caption:
      'Accuracy under true labels less that under flipped ones; online, on the last six trials. Each grey tick is one seed or run. Right of zero, the model follows the labels.',
    chart: intervals(entries, 'gap, percentage points'),
    beside: [
      beside(headed(gap, 'gap at eight past orders'), atEight?.gap, routingStudy.gapAtEight),
      beside(headed(gap, 'online gap, last six'), stratum.online?.gap, routingStudy.onlineGap),
    ],
  };
}

export function nameOf({ model, temperature }: RoutingStratum, { strata }: RoutingSummary): string {
  const short = shortNames(unique(strata.map((each) => each.model)));
  return `${short(model)}${temperature > 0 ? ` at temperature ${temperature}` : ''}`;
}

/** The memory that a stratum's first sentence speaks of. */
export function headlineMemory({ fixed }: RoutingStratum): FixedResult['memories'][number] | undefined {
  return fixed?.memories.find(({ memory }) => memory === HEADLINE_MEMORY) ?? fixed?.memories.at(-1);
}

export function leadingGap(stratum: RoutingStratum): Estimate | undefined {
  const found = headlineMemory(stratum) ?? stratum.online;
  return found?.because ? undefined : found?.gap;
}

export const rankedStrata = ({ strata }: RoutingSummary): RoutingStratum[] => strongestFirst(strata, leadingGap);

export function routingTables(summary: RoutingSummary): Table[] {
  const { chance } = summary;
  return rankedStrata(summary).flatMap((stratum) => {
    const { fixed, original, supplement, online } = stratum;
    const figure = gapFigure(stratum);
    const tables = Object.entries({ original, supplement, pooled: fixed }).flatMap(([name, result]) => {
      const own = result ? fixedTables(result, chance, result === fixed ? figure : undefined) : [];
      return supplement ? section(name, `, ${name} seeds`, own) : own;
    });
    if (online) tables.push(...onlineTables(online, chance, fixed ? undefined : figure));
    const who = nameOf(stratum, summary);
    return section(`routing-${who}`, ` (${who})`, tables);
  });
}
