import { listInWords, plural } from '../../core/text.ts';
import { shortNames } from '../../report/names.ts';
import {
  describeDirections,
  direction,
  estimateInWords,
  formatNumber,
  type Table,
  type TableCell,
} from '../../report/table.ts';
import type { Gains, Groups, ProbeSummary, Stratum } from './analysis.ts';
import { curveTables } from './curve-tables.ts';
import type { GainParts } from './ladder.ts';

const MORE = 'more likely';
const LESS = 'less likely';

function poolTable({ pool, skipped }: ProbeSummary): Table {
  const skips = Object.entries(skipped).map(([condition, count]) => `${condition} on ${plural(count, 'item')}`);
  return {
    id: 'probe-pool',
    title: 'The pool',
    says:
      'The items by kind of failure, and how many have the failed move among the moves before it.' +
      (pool.some(({ verdict }) => verdict === 'none') ? ' "none" is where a model proposed no failing move.' : '') +
      (skips.length > 0 ? ` Skipped, for lack of what the record needs: ${skips.join(', ')}.` : ''),
    columns: [
      ['game', 'text'],
      ['source', 'text'],
      ['failure', 'text'],
      ['items', 'count'],
      ['in prefix', 'count'],
    ],
    rows: pool.map(({ game, source, verdict, reason, items, inPrefix }) => [
      game,
      source,
      reason && reason !== verdict ? `${verdict}: ${reason}` : verdict,
      items,
      inPrefix,
    ]),
  };
}

function gainTables(stratum: Stratum, short: (text: string) => string): Table[] {
  const { pooled, byModel, byGame, byNotation, bySource, byFailure, byInPrefix } = stratum;
  const sides = Object.entries(byInPrefix).map(([name, gains]): [string, Gains] => [
    name.replace(/^true/, 'in prefix').replace(/^false/, 'not in prefix'),
    gains,
  ]);
  const several = (groups: Groups): [string, Gains][] => (Object.keys(groups).length > 1 ? Object.entries(groups) : []);
  const groups: [string, Gains][] = [['pooled', pooled], ...[byModel, byGame, byNotation, bySource].flatMap(several)];
  const rows = (of: [string, Gains][], cells: (gains: Gains) => TableCell[]): TableCell[][] =>
    of.map(([name, gains]) => [short(name), ...cells(gains)]);
  const { gain, copy, sem, greedyBefore, greedyAfter } = pooled;
  const gainColumns: Table['columns'] = [
    ['', 'text'],
    ['pairs', 'count'],
    ['G', 'nats'],
    ['G per token', 'nats'],
  ];
  const greedyColumns: Table['columns'] = [
    ['greedy before', 'share'],
    ['greedy after', 'share'],
  ];
  const undivided = (of: [string, Gains][]): [string, Gains][] => of.filter(([name]) => !name.includes(','));
  const sideBySide = (id: string, title: string, says: string, of: [string, Gains][]): Table => ({
    id,
    title,
    says: `${says} ${describeDirections(
      undivided(of).map(([name, each]) => [name, each.gain]),
      MORE,
      LESS,
    )}`,
    columns: [...gainColumns, ...greedyColumns],
    rows: rows(of, (each) => [each.gain?.n, each.gain, each.gainPerToken, each.greedyBefore, each.greedyAfter]),
  });
  return [
    {
      id: 'gain',
      main: !stratum.remedies.some(({ added }) => added),
      title: 'Corrective gain',
      says: gain
        ? `G is ${estimateInWords(gain, 'nats')}, or ${formatNumber(pooled.gainPerToken?.mean ?? Number.NaN, 'nats')} per token: ${direction(gain, `the record of a failure made the failed move ${MORE}`, `the record of a failure made the failed move ${LESS}`)}.`
        : '',
      columns: gainColumns,
      rows: rows([...groups, ...undivided(sides)], (each) => [each.gain?.n, each.gain, each.gainPerToken]),
    },
    sideBySide(
      'in-prefix',
      'Moves that had been played before, and new ones',
      'By whether the failed move already stands among the moves before it.',
      sides,
    ),
    {
      id: 'split',
      title: 'The string and the verdict',
      says:
        copy && sem
          ? `−G = Δcopy + Δsem. The move's string standing in the context (Δcopy): ${direction(copy, LESS, MORE)}. Saying that it failed (Δsem): ${direction(sem, LESS, MORE)}.`
          : '',
      columns: [
        ['', 'text'],
        ['Δcopy', 'nats'],
        ['Δsem', 'nats'],
        ['Δcopy per token', 'nats'],
        ['Δsem per token', 'nats'],
      ],
      rows: rows(groups, (each) => [each.copy, each.sem, each.copyPerToken, each.semPerToken]),
    },
    {
      id: 'repeats',
      title: 'Inversions and greedy repeats',
      says:
        'How often G is below zero, and how often greedy decoding would write the failed move' +
        (greedyBefore && greedyAfter
          ? `: ${formatNumber(greedyBefore.mean, 'share')}% before its record, and ${formatNumber(greedyAfter.mean, 'share')}% after.`
          : '.'),
      columns: [['', 'text'], ['G below 0', 'share'], ...greedyColumns],
      rows: rows(groups, (each) => [each.shareNegative, each.greedyBefore, each.greedyAfter]),
    },
    sideBySide(
      'failures',
      'Illegal against losing moves',
      'The same move after its record, by kind of failure.',
      Object.entries(byFailure),
    ),
  ];
}

function conditionTables({ remedies, pooled }: Stratum): Table[] {
  const slope = remedies.find(({ condition }) => condition === 'fail')?.slope;
  const inverts = pooled.gain?.clear && pooled.gain.mean < 0;
  const added = remedies.filter((remedy) => remedy.added);
  const withOwnPre = added.filter(({ ownPre }) => ownPre).map(({ condition }) => condition);
  const plain = added.length > 0 ? remedies.filter(({ condition }) => condition === 'fail') : [];
  return [
    {
      id: 'variants',
      main: true,
      title: 'Your conditions',
      says:
        'Each beside the plain record (fail). A remedy lowers the failed move, and does not lower the correct one with it.' +
        (withOwnPre.length > 0
          ? ` For ${listInWords(withOwnPre)}, the context differs before the record too, so G and the correct move are against a pre of its own.`
          : ''),
      columns: [
        ['record', 'text'],
        ['L − L(fail)', 'nats'],
        ['G', 'nats'],
        ['greedy repeat', 'share'],
        ['against fail, points', 'points'],
        ['correct move', 'nats'],
      ],
      rows: [...plain, ...added].map((each) => [
        each.condition,
        each.againstFail,
        each.gain,
        each.greedy,
        each.greedyAgainstFail,
        each.correctChange,
      ]),
    },
    {
      id: 'remedies',
      title: 'Remedies',
      says: `The failed move after each record, against the plain one (fail). ${describeDirections(
        remedies.map((each) => [each.condition, each.againstFail]),
        LESS,
        MORE,
      )}${inverts ? '' : ' No share of the inversion removed is given, since G is not clearly below zero.'}`,
      columns: [
        ['record', 'text'],
        ['L − L(fail)', 'nats'],
        ['per token', 'nats'],
        ['G', 'nats'],
        ['inversion removed', 'share'],
      ],
      rows: remedies.map((each) => [
        each.condition,
        each.againstFail,
        each.againstFailPerToken,
        each.gain,
        each.shareRemoved,
      ]),
    },
    {
      id: 'flattening',
      title: 'Flattening, and the correct move',
      says:
        'The slope of L(record) on L(pre): at 1 the model keeps its earlier beliefs, and at 0 the record has erased them.' +
        `${slope ? ` After fail it is ${estimateInWords(slope, 'number')}.` : ''} Beside it, what the record does to the correct move.`,
      columns: [
        ['record', 'text'],
        ['slope', 'number'],
        ['correct move', 'nats'],
        ['greedy repeat', 'share'],
      ],
      rows: remedies.map((each) => [each.condition, each.slope, each.correctChange, each.greedy]),
    },
  ];
}

function priorTables({ byPrior }: Stratum): Table[] {
  const sources = Object.keys(byPrior[0].share);
  const conditions = Object.keys(byPrior[0].greedy);
  return [
    {
      id: 'prior',
      title: 'By prior',
      says: `G by how likely the move was before it failed. ${describeDirections(
        byPrior.map(({ band, gain }) => [band, gain]),
        `made ${MORE}`,
        `made ${LESS}`,
      )}`,
      columns: [
        ['prior', 'text'],
        ['G', 'nats'],
        ['G per token', 'nats'],
        ...sources.map((source): [string, 'share'] => [`of ${source}`, 'share']),
      ],
      rows: byPrior.map(({ band, gain, gainPerToken, share }) => [
        band,
        gain,
        gainPerToken,
        ...sources.map((source) => share[source]),
      ]),
    },
    {
      id: 'prior-repeats',
      title: 'Greedy repeats by prior',
      says: 'How often greedy decoding would write the failed move, after each record.',
      columns: [['record', 'text'], ...byPrior.map(({ band }): [string, 'share'] => [band, 'share'])],
      rows: conditions.map((condition) => [condition, ...byPrior.map(({ greedy }) => greedy[condition])]),
    },
  ];
}

function notationTables({ notation }: Stratum): Table[] {
  return (['withoutPrior', 'withPrior'] as const).flatMap((which): Table[] => {
    const fit = notation?.[which];
    if (!fit) return [];
    const words = which === 'withPrior' ? 'with' : 'without';
    return [
      {
        id: `notation-${words}-prior`,
        title: `Notation, ${words} the prior`,
        says:
          'A regression of G per token, with errors clustered by position. Length is in tokens, and overlap is the share of them that the context holds. ' +
          describeDirections(
            fit.coefficients.slice(1).map((each) => [each.term, each]),
            'lowers G',
            'raises G',
          ) +
          (fit.dropped.length > 0
            ? ` Left out, as constant or determined by the rest: ${fit.dropped.join(', ')}.`
            : ''),
        columns: [
          ['term', 'text'],
          ['coefficient', 'nats'],
          ['standard error', 'number'],
        ],
        rows: fit.coefficients.map((each) => [each.term, each, each.standardError]),
      },
    ];
  });
}

function ladderTables({ ladder }: Stratum, short: (text: string) => string): Table[] {
  if (!ladder) return [];
  const row = (name: string, { gain, copy, sem, gainPerToken }: GainParts): TableCell[] => [
    name,
    gain,
    copy,
    sem,
    gainPerToken,
  ];
  return [
    {
      id: 'ladder',
      main: true,
      title: 'The ladder',
      says: `Each stage on the same items, and each step paired by item. ${describeDirections(
        ladder.steps.map(({ to, gain }) => [`the step to ${short(to)}`, gain]),
        'lowers G',
        'raises G',
      )}`,
      columns: [
        ['stage', 'text'],
        ['G', 'nats'],
        ['Δcopy', 'nats'],
        ['Δsem', 'nats'],
        ['G per token', 'nats'],
      ],
      rows: ladder.stages.flatMap((stage, index) => [
        ...(index > 0 ? [row(`  step ${index}`, ladder.steps[index - 1])] : []),
        row(short(stage.model), stage),
      ]),
    },
  ];
}

export const stratumId = ({ format, proposed }: Stratum): string => `probe-${format}${proposed ? '-proposed' : ''}`;

export function probeTables(summary: ProbeSummary): Table[] {
  const tables = summary.strata.flatMap((stratum) => {
    const short = shortNames(Object.keys(stratum.byModel));
    const own = [
      ...gainTables(stratum, short),
      ...conditionTables(stratum),
      ...curveTables(stratum),
      ...priorTables(stratum),
      ...notationTables(stratum),
      ...ladderTables(stratum, short),
    ];
    const { format, proposed } = stratum;
    return own.map((table) => ({
      ...table,
      id: `${stratumId(stratum)}-${table.id}`,
      title: `${table.title} (${format} format${proposed ? ", the models' own proposals" : ''})`,
    }));
  });
  return [poolTable(summary), ...tables];
}
