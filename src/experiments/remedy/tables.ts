/** The tables and the figure of a search. */
import { intervals } from '../../report/page/charts.ts';
import type { Figure } from '../../report/page/figure.ts';
import { amountOf, type Table, type Unit } from '../../report/table.ts';
import type { Finalist, ModelRemedies, RemedySummary } from './analysis.ts';

type Column = [heading: string, unit: Unit, measure: string];

function changesTable(ranking: Finalist[], columns: Column[]): Pick<Table, 'columns' | 'rows'> {
  return {
    columns: [['remedy', 'text'], ...columns.map(([heading, unit]): [string, Unit] => [heading, unit])],
    rows: ranking.map(({ name, confirmed }, index) => [
      `${index + 1}. ${name}`,
      ...columns.map(([, , measure]) => confirmed[measure]),
    ]),
  };
}

function rankingTable({ on, ranking, baseline }: ModelRemedies): Table {
  const { greedyRepeat, samePositionRepeat, legalMoves } = baseline;
  const plain = [
    greedyRepeat && `greedy repeats are ${amountOf(greedyRepeat, 'share')} in the probe`,
    samePositionRepeat && `${amountOf(samePositionRepeat, 'share')} of failures in free play are repeats`,
    legalMoves && `an episode has ${amountOf(legalMoves, 'number')} legal moves`,
  ].filter(Boolean);
  const { columns, rows } = changesTable(ranking, [
    ['greedy repeats', 'points', 'greedyRepeat'],
    ...(on === 'items'
      ? [['correct call, nats', 'nats', 'correctLogprob'] satisfies Column]
      : ([
          ['repeats in play', 'points', 'samePositionRepeat'],
          ['legal moves', 'change', 'legalMoves'],
        ] satisfies Column[])),
  ]);
  const tokens = ranking.map(({ own }) => own.recordTokens && Math.round(own.recordTokens.mean));
  const decoders = ranking.some(({ constrainsDecoder }) => constrainsDecoder)
    ? ' A constrained decoder cannot write the failed move, so its greedy repeats are 0 by construction.'
    : '';
  return {
    id: 'ranking',
    main: true,
    title: 'The finalists, in the order chosen',
    says: `Changes against the plain record on fresh ${on === 'items' ? 'items' : 'seeds'}, with repeats in percentage points. Under the plain record, ${plain.join('; ')}.${decoders}`,
    columns: [...columns, ['tokens', 'count']],
    rows: rows.map((row, index) => [...row, tokens[index]]),
  };
}

const KINDS_OF_FAILURE =
  " A slip is a neighbour of the correct move, and the model's own error is a failing move among its three likeliest.";

function tablesOf(found: ModelRemedies): Table[] {
  const { ranking, candidates } = found;
  const progress = Object.keys(found.baseline).filter((name) => name.startsWith('progress.'));
  return [
    rankingTable(found),
    {
      id: 'probe',
      title: 'The finalists in the probe',
      says: `Changes against the plain record.${found.on === 'items' ? '' : KINDS_OF_FAILURE}`,
      ...changesTable(ranking, [
        ['repeats a slip', 'points', 'greedyRepeatOfSlips'],
        ['repeats its own error', 'points', 'greedyRepeatOfOwn'],
        ['failed move, nats', 'nats', 'failedLogprob'],
        ['correct move, nats', 'nats', 'correctLogprob'],
        ['any legal move', 'points', 'legalProbability'],
      ]),
    },
    {
      id: 'play',
      title: 'The finalists in free play',
      says: 'Changes against the plain record, on the same seeds. Each game has its own measure of progress: in Sokoban it is the distance left, so lower is better there.',
      ...changesTable(ranking, [
        ['exact repeats', 'points', 'exactRepeat'],
        ['unreadable', 'points', 'unreadable'],
        ['won or solved', 'points', 'won'],
        ...progress.map((name): Column => [name.replace('.', ' in '), 'change', name]),
        ['tokens in, a reply', 'change', 'inputTokens'],
      ]),
    },
    {
      id: 'candidates',
      title: 'Every candidate',
      says: 'How far each one came. The figures that chose among them are not given, since choosing inflates them.',
      columns: [
        ['candidate', 'text'],
        ['last stage', 'text'],
        ['place', 'count'],
      ],
      rows: candidates.map(({ name, lastStage }, index) => [name, lastStage, index + 1]),
    },
  ];
}

/** With several models, a table's id and title say whose it is. */
const idFor = (id: string, index: number, models: ModelRemedies[]): string =>
  models.length > 1 ? `remedy-${index + 1}-${id}` : `remedy-${id}`;

export function remedyTables({ models }: RemedySummary): Table[] {
  return models.flatMap((found, index) =>
    tablesOf(found).map((table) => ({
      ...table,
      id: idFor(table.id, index, models),
      title: models.length > 1 ? `${table.title}: ${found.model}` : table.title,
    })),
  );
}

export function remedyFigures({ models }: RemedySummary): Figure[] {
  return models.map(({ ranking }, index) => ({
    table: idFor('ranking', index, models),
    caption:
      'The finalists on fresh cases, the first choice at the top. Left of zero, it repeats less than the plain record.',
    chart: intervals(
      ranking.flatMap(({ name, confirmed }) => [
        { label: name, series: 'greedy repeats in the probe', estimate: confirmed.greedyRepeat },
        { label: name, series: 'repeats in free play', estimate: confirmed.samePositionRepeat },
      ]),
      'change against the plain record, percentage points',
      { scale: 100 },
    ),
  }));
}
