/** The tables and figures of the dose and distance curves. */
import { curves } from '../../report/page/charts.ts';
import type { Figure } from '../../report/page/figure.ts';
import type { Table } from '../../report/table.ts';
import type { Stratum } from './analysis.ts';
import { CURVE_LENGTH } from './curves.ts';

export function curveTables({ dose = [], distance = [] }: Stratum): Table[] {
  const none = dose
    .slice(0, 1)
    .map((first) => ['0', undefined, undefined, first.probabilityWithout, first.greedyWithout]);
  return [
    {
      id: 'dose',
      main: true,
      title: 'Dose',
      says: 'The failed move after 0 to 8 records of it in a row. G is against no record.',
      columns: [
        ['records', 'text'],
        ['G', 'nats'],
        ['less G after one', 'nats'],
        ['probability', 'share'],
        ['greedy repeat', 'share'],
      ],
      rows: [...none, ...dose.map((each) => [`${each.at}`, each.gain, each.gainChange, each.probability, each.greedy])],
    },
    {
      id: 'distance',
      main: true,
      title: 'Distance',
      says: 'G after 0 to 8 legal turns have passed since the record, against the same transcript without it. Each row has the items on which the move still fails, so compare rows by the last column, which is paired.',
      columns: [
        ['turns since', 'text'],
        ['pairs', 'count'],
        ['G', 'nats'],
        ['less G at 0 turns', 'nats'],
      ],
      rows: distance.map((each) => [`${each.at}`, each.gain?.n, each.gain, each.gainChange]),
    },
    {
      id: 'distance-repeats',
      title: 'Distance: the failed move with and without its record',
      says: 'Its mean probability, and how often greedy decoding would write it.',
      columns: [
        ['turns since', 'text'],
        ['probability with', 'share'],
        ['probability without', 'share'],
        ['greedy with', 'share'],
        ['greedy without', 'share'],
      ],
      rows: distance.map((each) => [
        `${each.at}`,
        each.probability,
        each.probabilityWithout,
        each.greedy,
        each.greedyWithout,
      ]),
    },
  ];
}

export function curveFigures({ dose = [], distance = [] }: Stratum): Figure[] {
  const none = dose
    .slice(0, 1)
    .map((first) => ({ at: 0, probability: first.probabilityWithout, greedy: first.greedyWithout }));
  const doses = [...none, ...dose].flatMap(({ at: x, probability, greedy }) => [
    { series: 'mean probability', x, estimate: probability },
    { series: 'greedy repeat', x, estimate: greedy },
  ]);
  return [
    {
      table: 'dose',
      caption: 'The failed move after more and more records of it, with 95% intervals.',
      chart: curves(doses, {
        x: 'records of the failure',
        y: '%',
        xDomain: [0, CURVE_LENGTH],
        yDomain: [0, 100],
        scale: 100,
      }),
    },
    {
      table: 'distance',
      caption:
        'Corrective gain as legal turns pass. Below the dashed line, the record still makes the failed move more likely.',
      chart: curves(
        distance.map(({ at: x, gain }) => ({ series: 'G', x, estimate: gain })),
        { x: 'legal turns since the record', y: 'G, nats', xDomain: [0, CURVE_LENGTH], level: 0 },
      ),
    },
  ];
}
