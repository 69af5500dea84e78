/** The probe's tables and figures. Those of the plain trace alone are in gain-tables.ts. */
import { present } from '../../core/lists.ts';
import { listInWords, plural, signed } from '../../core/text.ts';
import { column, crossGrid, entriesOf, grid, headed, type Line, linesBy, section, sizeOf } from '../../report/lines.ts';
import { shortNames } from '../../report/names.ts';
import { type CurveAxes, curves, intervals, MOST_POINTS, scatter } from '../../report/page/charts.ts';
import { estimateInWords, type Figure, type Table } from '../../report/table.ts';
import { isClearly, verdictList } from '../../report/verdicts.ts';
import type { Regression } from '../../stats/regression.ts';
import { changeIn } from '../measures.ts';
import { beside, gamesStudy } from '../published.ts';
import { where } from '../rows.ts';
import type { CurvePoint, ProbeSummary, Stratum } from './analysis.ts';
import { CURVE_LENGTH } from './curves.ts';
import { BY_CHANGE, gainTables, pairs } from './gain-tables.ts';
import { correctMove, gains, type Item, pointsUnder, traces } from './measures.ts';
import type { Items } from './rows.ts';

const { gain, gainPerToken, copy, sem } = gains;
const { againstFail, againstFailPerToken, gainChange, correctChange, greedy, greedyAgainstFail } = traces;
const { probability, probabilityWithout, greedyWithout } = traces;
const { correctAfter, correctAgain } = correctMove;
const slope = column('slope', 'slope', 'number');

/** The heading over the conditions. It is also a column's name in the CSV files, so it does not follow the prose. */
const CONDITION = 'trace';
const ON_GAIN = ['lowers G', 'raises G'] as const;

function poolTable({ pool, skipped }: ProbeSummary): Table {
  const skips = Object.entries(skipped).map(([condition, count]) => `${condition} on ${plural(count, 'item')}`);
  const lines = pool.map(({ game, source, verdict, reason, ...counts }): Line => {
    return [[game, source, reason && reason !== verdict ? `${verdict}: ${reason}` : verdict], counts];
  });
  return {
    id: 'probe-pool',
    title: 'The pool',
    says:
      'The items by kind of failure, and how many have the failed move among the moves before it.' +
      (pool.some(({ verdict }) => verdict === 'none') ? ' "none" is where a model proposed no failing move.' : '') +
      (skips.length > 0 ? ` Skipped, for lack of what the trace needs: ${skips.join(', ')}.` : ''),
    ...grid(['game', 'source', 'failure'], lines, [
      column('items', 'items', 'count'),
      column('inPrefix', 'in prefix', 'count'),
    ]),
  };
}

function flatteningFigure({ remedies, format, byGame }: Stratum, items: Item[]): Figure | undefined {
  const shown = remedies.filter((each) => each.slope && ['fail', 'abstract'].includes(each.condition));
  if (shown.length === 0) return undefined;
  const clouds = shown.map(({ condition, slope: fit }) => ({
    series: `${condition}, slope ${signed(Number(fit?.mean))}`,
    points: pointsUnder(items, condition),
    slope: fit?.mean,
  }));
  const published = shown.map(({ condition, slope: fit }) =>
    beside(headed(slope, `slope, ${condition}`), fit, gamesStudy.slopes[format]?.[condition] ?? 'none in this format'),
  );
  return {
    caption: `The failed move after its trace, against its prior. Above the dashed line it became more likely; a flat line means that the trace decides and the prior does not. At most ${MOST_POINTS} points of each are drawn.`,
    chart: scatter(clouds, ['L(pre), nats', 'L(trace), nats']),
    beside: 'items' in byGame ? [] : published,
  };
}

function conditionTables(stratum: Stratum, items: Item[]): Table[] {
  const lines = linesBy(stratum.remedies, 'condition');
  const plain = lines.filter(([name]) => name === 'fail');
  const plainSlope = plain[0]?.[1].slope;
  const added = lines.filter(([, each]) => each.added);
  const withOwnPre = added.filter(([, { ownPre }]) => ownPre).map(([name]) => name);
  const own = added.length > 0 ? [...plain, ...added] : [];
  return [
    {
      id: 'variants',
      main: true,
      title: 'Your conditions',
      says:
        'Each beside the plain trace (fail). A remedy lowers the failed move, and does not lower the correct one with it.' +
        (withOwnPre.length > 0
          ? ` For ${listInWords(withOwnPre)}, the context differs before the trace too, so G and the correct move are against a pre of its own.`
          : ''),
      ...grid(CONDITION, own, [againstFail, gain, greedy, greedyAgainstFail, correctChange]),
    },
    {
      id: 'remedies',
      title: 'Remedies',
      says:
        `The failed move after each trace, against the plain one (fail). ${verdictList(entriesOf(lines, againstFail), BY_CHANGE)}` +
        (isClearly(-1, stratum.pooled.gain)
          ? ''
          : ' No share of the inversion removed is given, since G is not clearly below zero.'),
      ...grid(CONDITION, lines, [
        againstFail,
        againstFailPerToken,
        gain,
        column('shareRemoved', 'inversion removed', 'share'),
      ]),
      figure: {
        caption:
          'Each trace against the plain one. Left of zero, the failed move is less likely than after the move and its error. The study does not say whether its figures are per token, so they are not set beside these.',
        chart: intervals(
          entriesOf(lines, headed(againstFail, 'whole move'), againstFailPerToken),
          'L(trace) − L(fail), nats',
        ),
      },
    },
    {
      id: 'flattening',
      title: 'Flattening, and the correct move',
      says:
        'The slope of L(trace) on L(pre): at 1 the model keeps its earlier beliefs, and at 0 the trace has erased them.' +
        `${plainSlope ? ` After fail it is ${estimateInWords(plainSlope, 'number')}.` : ''} Beside it, what the trace does to the correct move.`,
      ...grid(CONDITION, lines, [slope, correctChange, greedy]),
      figure: flatteningFigure(stratum, items),
    },
  ];
}

/** The dose curve, from no trace at all. */
export function fromNoTrace([first, ...rest]: CurvePoint[]): CurvePoint[] {
  return first ? [{ at: 0, probability: first.probabilityWithout, greedy: first.greedyWithout }, first, ...rest] : [];
}

export const DOSE_AXES: CurveAxes = {
  x: 'traces of the failure',
  y: '%',
  xDomain: [0, CURVE_LENGTH],
  yDomain: [0, 100],
};
export const DISTANCE_AXES: CurveAxes = {
  x: 'legal turns since the trace',
  y: 'G, nats',
  xDomain: [0, CURVE_LENGTH],
  level: 0,
};

function curveTables({ dose = [], distance }: Stratum): Table[] {
  const doses = linesBy(fromNoTrace(dose), 'at');
  const distances = linesBy(distance, 'at');
  const chances = [
    headed(probability, 'probability with'),
    probabilityWithout,
    headed(greedy, 'greedy with'),
    greedyWithout,
  ];
  return [
    {
      id: 'dose',
      main: true,
      title: 'Dose',
      says: 'The failed move after 0 to 8 traces of it in a row. G is against no trace.',
      ...grid('traces', doses, [gain, headed(gainChange, 'less G after one'), probability, greedy]),
      figure: {
        caption: 'The failed move after more and more traces of it, with 95% intervals.',
        chart: curves(entriesOf(doses, headed(probability, 'mean probability'), greedy), DOSE_AXES),
      },
    },
    {
      id: 'distance',
      main: true,
      title: 'Distance',
      says: 'G after 0 to 8 legal turns have passed since the trace, against the same transcript without it. Each row has the items on which the move still fails, so compare rows by the last column, which is paired.',
      ...grid('turns since', distances, [pairs, gain, headed(gainChange, 'less G at 0 turns')]),
      figure: {
        caption:
          'Corrective gain as legal turns pass. Below the dashed line, the trace still makes the failed move more likely.',
        chart: curves(entriesOf(distances, gain), DISTANCE_AXES),
      },
    },
    {
      id: 'distance-repeats',
      title: 'Distance: the failed move with and without its trace',
      says: 'Its mean probability, and how often greedy decoding would write it.',
      ...grid('turns since', distances, chances),
    },
  ];
}

function priorTables({ byPrior }: Stratum): Table[] {
  const lines = byPrior.map(({ band, share, greedy: _, ...cells }): Line => [band, { ...cells, ...share }]);
  const sources = Object.keys(byPrior[0].share).map((source) => column(source, `of ${source}`, 'share'));
  const repeats = byPrior.map((each): [string, Line[1]] => [each.band, each.greedy]);
  return [
    {
      id: 'prior',
      title: 'By prior',
      says: `G by how likely the move was before it failed. ${verdictList(entriesOf(lines, gain), ['made more likely', 'made less likely'])}`,
      ...grid('prior', lines, [gain, gainPerToken, ...sources]),
    },
    {
      id: 'prior-repeats',
      title: 'Greedy repeats by prior',
      says: 'How often greedy decoding would write the failed move, after each trace.',
      ...crossGrid(CONDITION, repeats, 'share'),
    },
  ];
}

function notationTable(fit: Regression, words: 'with' | 'without'): Table {
  const lines = fit.coefficients.map((each): Line => [each.term, { value: each, error: each.standardError }]);
  const coefficient = column('value', 'coefficient', 'nats');
  return {
    id: `notation-${words}-prior`,
    title: `Notation, ${words} the prior`,
    says:
      'A regression of G per token, with errors clustered by position. Length is in tokens, and overlap is the share of them that the context holds. ' +
      verdictList(entriesOf(lines.slice(1), coefficient), ON_GAIN) +
      (fit.dropped.length > 0 ? ` Left out, as constant or determined by the rest: ${fit.dropped.join(', ')}.` : ''),
    ...grid('term', lines, [coefficient, column('error', 'standard error', 'number')]),
  };
}

function ladderTable({ stages, steps }: NonNullable<Stratum['ladder']>, short: (label: string) => string): Table {
  const own = stages.map(({ model, ...cells }): Line => [short(model), cells]);
  const changes = steps.map((step): Line => [`the step to ${short(step.to)}`, step]);
  const lines = [own[0], ...steps.flatMap((step, index): Line[] => [[`  step ${index + 1}`, step], own[index + 1]])];
  return {
    id: 'ladder',
    main: true,
    title: 'The ladder',
    says: `Each stage on the same items, and each step paired by item. ${verdictList(entriesOf(changes, gain), ON_GAIN)}`,
    ...grid('stage', lines, [gain, copy, sem, gainPerToken]),
    figure: {
      caption: 'Each stage of training on the same items, from the top down.',
      chart: intervals(entriesOf(own, gain, copy, sem), 'nats'),
    },
  };
}

/** In a ladder, what each step does to the repeats, and what it costs the correct move. */
function stepsTable({ steps }: NonNullable<Stratum['ladder']>, short: (label: string) => string): Table {
  const lines = steps.map((step): Line => [short(step.to), step]);
  const changes = [headed(gains.greedyAfter, 'greedy repeat'), correctAfter, correctAgain].map(changeIn);
  return {
    id: 'ladder-steps',
    main: true,
    title: 'Repeats and the correct move along the ladder',
    says: "Each stage less the one before it, in percentage points. Training can lower the correct move's probability together with the failed one's.",
    ...grid('the step to', lines, changes),
  };
}

function againTable(byModel: NonNullable<Stratum['correctByModel']>, short: (label: string) => string): Table {
  const lines = Object.entries(byModel).map(([model, cells]): Line => [short(model), cells]);
  return {
    id: 'again',
    main: true,
    title: 'Where the same move is right again',
    says: "The correct move's probability after the failed move's trace, and where it has just been made and is right again: in a game after it went through, and for a call after a temporary error.",
    ...grid('model', lines, [correctAfter, correctAgain, sizeOf(correctAgain, 'items where it is')]),
  };
}

export function probeTables(summary: ProbeSummary, { poolable }: Items): Table[] {
  const tables = summary.strata.flatMap((stratum) => {
    const { format, proposed, byModel, notation, ladder, correctByModel } = stratum;
    const short = shortNames(Object.keys(byModel));
    const own = present([
      ...gainTables(stratum, short),
      ...conditionTables(stratum, where(poolable, { format, proposed })),
      ...curveTables(stratum),
      ...priorTables(stratum),
      notation?.withoutPrior && notationTable(notation.withoutPrior, 'without'),
      notation?.withPrior && notationTable(notation.withPrior, 'with'),
      ladder && ladderTable(ladder, short),
      ladder && stepsTable(ladder, short),
      correctByModel && againTable(correctByModel, short),
    ]);
    const suffix = ` (${format} format${proposed ? ", the models' own proposals" : ''})`;
    return section(`probe-${format}${proposed ? '-proposed' : ''}`, suffix, own);
  });
  return [poolTable(summary), ...tables];
}
