import { unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { shortNames } from '../../report/names.ts';
import { estimateInWords, formatNumber, type Table } from '../../report/table.ts';
import type { FixedResult, OnlineResult, RoutingSummary } from './analysis.ts';
import type { Gap } from './measures.ts';

const inPercent = (value: number): string => `${formatNumber(value, 'percent')}%`;

function fixedTables({ noMemory, guessable, memories, seeds }: FixedResult, chance: number): Table[] {
  const cells = memories.flatMap(({ memory, labels }) =>
    Object.entries(labels).map(([name, result]) => ({ names: [`${memory}`, name], ...result })),
  );
  const stopRule = noMemory.accuracy
    ? `With no memory it is ${inPercent(noMemory.accuracy.mean)}, and chance is ${inPercent(chance)}${guessable ? ': over 10 points more, so the task is flagged as GUESSABLE' : ''}.`
    : '';
  const labels: Table['columns'] = [
    ['memory', 'text'],
    ['labels', 'text'],
  ];
  return [
    {
      id: 'accuracy',
      main: true,
      title: 'Accuracy with a fixed memory',
      says: `How often the reply names the right choice; an unreadable one is wrong. "Exact" is the right choice's share of the choices' probabilities, and "any choice" is their sum: where that is small, the share says little. ${stopRule}`,
      columns: [
        ...labels,
        ['accuracy', 'percent'],
        ['exact', 'percent'],
        ['any choice', 'percent'],
        ['unreadable', 'percent'],
      ],
      rows: [{ names: ['0', 'none'], ...noMemory }, ...cells].map((each) => [
        ...each.names,
        each.accuracy,
        each.exact,
        each.anyChoice,
        each.unreadable,
      ]),
    },
    {
      id: 'gap',
      title: 'The gap',
      says: [
        'Accuracy under true labels less that under flipped ones, in points.',
        memories.some(({ ceiling }) => ceiling) &&
          'The ceiling is what a perfect reader gets from the true memories shown.',
        memories.some(({ elimination }) => elimination) &&
          'Elimination is what such a reader gets from the failures alone.',
      ]
        .filter(Boolean)
        .join(' '),
      columns: [
        ['memory', 'text'],
        ['gap', 'change'],
        ['exact gap', 'change'],
        ['ceiling', 'percent'],
        ['elimination', 'percent'],
      ],
      rows: memories.map((each) => [`${each.memory}`, each.gap, each.exactGap, each.ceiling, each.elimination]),
    },
    {
      id: 'gap-by-seed',
      title: "Each seed's gap",
      says: 'In points. The intervals above rest on these values.',
      columns: [['seed', 'text'], ...memories.map(({ memory }): [string, 'change'] => [`memory ${memory}`, 'change'])],
      rows: seeds.map((seed) => [
        `${seed}`,
        ...memories.map(({ gapBySeed }) => gapBySeed.find((each) => each.seed === seed)?.value),
      ]),
    },
    {
      id: 'reuse',
      title: 'Reuse',
      says: "How often a readable answer is a choice that the memory shows for the same group, against a uniform guess and the model's own answer with no memory.",
      columns: [...labels, ['reuse', 'percent'], ['a guess', 'percent'], ['with no memory', 'percent']],
      rows: cells.map((each) => [...each.names, each.reuse, each.reuseByChance, each.reuseWithoutMemory]),
    },
    {
      id: 'avoidance',
      title: 'Avoidance',
      says: 'How often a readable answer is a choice labelled 0 for the same group. A model that avoids them lies below a uniform guess.',
      columns: [...labels, ['picks a 0', 'percent'], ['a guess', 'percent']],
      rows: cells.map((each) => [...each.names, each.avoidance, each.avoidanceByChance]),
    },
  ];
}

function onlineTables({ labels, gap, exactGap, gapBySeed, runs }: OnlineResult, hasFixed: boolean): Table[] {
  const results = Object.entries(labels);
  return [
    {
      id: 'online',
      main: !hasFixed,
      title: 'Online learning',
      says: `Accuracy on the first six trials and the last six, over ${plural(runs, 'whole run')}.`,
      columns: [
        ['labels', 'text'],
        ['first six', 'percent'],
        ['last six', 'percent'],
        ['change', 'change'],
        ['unreadable', 'percent'],
      ],
      rows: results.map(([name, each]) => [name, each.first, each.last, each.change, each.unreadable]),
    },
    {
      id: 'online-curve',
      title: 'Learning curves',
      says: 'Accuracy in steps of three trials.',
      columns: [['trials', 'text'], ...results.map(([name]): [string, 'percent'] => [name, 'percent'])],
      rows: results[0][1].curve.map((_, step) => [
        `${3 * step + 1} to ${3 * step + 3}`,
        ...results.map(([, { curve }]) => curve[step]),
      ]),
    },
    {
      id: 'online-gap',
      title: 'The online gap',
      says: `True less flipped on the last six trials, in points. Each run's own: ${gapBySeed.map(({ value }) => formatNumber(value, 'change')).join(', ')}.`,
      columns: [
        ['trials', 'text'],
        ['gap', 'change'],
        ['exact gap', 'change'],
      ],
      rows: [['last six', gap, exactGap]],
    },
  ];
}

/** A name for each stratum. */
export function routingNames({ strata }: RoutingSummary): string[] {
  const short = shortNames(unique(strata.map(({ model }) => model)));
  return strata.map(
    ({ model, temperature }) => `${short(model)}${temperature > 0 ? ` at temperature ${temperature}` : ''}`,
  );
}

export function routingTables(summary: RoutingSummary): Table[] {
  const { strata, chance } = summary;
  return strata.flatMap(({ fixed, original, supplement, online }, index) => {
    const who = routingNames(summary)[index];
    const part = (result: FixedResult | undefined, name: string): Table[] =>
      (result ? fixedTables(result, chance) : []).map((table) =>
        supplement
          ? {
              ...table,
              main: table.main && name === 'pooled',
              id: `${name}-${table.id}`,
              title: `${table.title}, ${name} seeds`,
            }
          : table,
      );
    const tables = [
      ...part(original, 'original'),
      ...part(supplement, 'supplement'),
      ...part(fixed, 'pooled'),
      ...(online ? onlineTables(online, fixed !== undefined) : []),
    ];
    return tables.map((table) => ({ ...table, id: `routing-${who}-${table.id}`, title: `${table.title} (${who})` }));
  });
}

function verdictLine(name: string, { verdict, because, gap }: Gap): string {
  const words =
    verdict === 'cannot tell'
      ? `the test cannot tell, as ${because}`
      : `the model ${verdict === 'no clear effect' ? 'shows ' : ''}${verdict}`;
  return `  ${name}: ${words}${gap ? `; gap ${estimateInWords(gap, 'change')}` : ''}.`;
}

export function routingVerdicts({ strata }: RoutingSummary): string[] {
  return strata.flatMap(({ model, temperature, fixed, supplement, online, unmeasured }) => [
    `== Verdict for ${model}${temperature > 0 ? ` at temperature ${temperature}` : ''}`,
    ...(supplement
      ? [
          `  Seeds ${supplement.seeds.join(', ')} are a supplement, added after the task was flagged. These pool all seeds.`,
        ]
      : []),
    ...(fixed?.guessable ? ['  The stop rule flags this task as guessable with no memory.'] : []),
    ...(fixed?.memories ?? []).map((each) => verdictLine(`memory of ${each.memory}`, each)),
    ...(online ? [verdictLine('online', online)] : []),
    ...unmeasured.map((sentence) => `  ${sentence}`),
  ]);
}
