/** Whether a harness makes the model play better: legal moves, outcomes and each game's own progress. */
import { describeDirections, type Table } from '../../report/table.ts';
import type { GameProgress, Measures, RolloutStratum } from './analysis.ts';
import { RANDOM_PLAYOUTS } from './play.ts';

export const RANDOM_PLAYER = 'random player';

function progressTable(
  { game, name, note, lowerIsBetter, randomPlayer, harnesses }: GameProgress,
  baseline: string,
): Table {
  const results = Object.entries(harnesses);
  const [below, above] = lowerIsBetter ? ['better', 'worse'] : ['worse', 'better'];
  return {
    id: `progress-${game}`,
    title: `Progress in ${game}: ${name}`,
    says: `${note ? `${note} ` : ''}${lowerIsBetter ? 'Lower' : 'Higher'} is better, and the differences are on the same seeds. ${describeDirections(
      results.map(([harness, each]) => [harness, each.againstRandom]),
      `${below} than the random player`,
      `${above} than the random player`,
    )}`,
    columns: [
      ['harness', 'text'],
      [name, 'number'],
      [`less ${baseline}`, 'change'],
      ['less the random player', 'change'],
    ],
    rows: [
      ...results.map(([harness, each]) => [harness, each.value, each.againstBaseline, each.againstRandom]),
      [RANDOM_PLAYER, randomPlayer, undefined, undefined],
    ],
  };
}

function contrastTable(id: string, against: string, entries: [string, Measures][]): Table {
  return {
    id,
    title: `Play under each harness, against ${against}`,
    says: `Differences on the same seeds, with outcomes in percentage points. ${describeDirections(
      entries.map(([name, each]) => [name, each.legalMoves]),
      'fewer legal moves',
      'more legal moves',
    )}`,
    columns: [
      ['harness', 'text'],
      ['legal moves', 'change'],
      ['won or solved', 'points'],
      ['lost', 'points'],
      ['unfinished', 'points'],
    ],
    rows: entries.map(([name, each]) => [name, each.legalMoves, each.won, each.lost, each.unfinished]),
  };
}

export function overviewTable({ harnesses, randomPlayer, replies }: RolloutStratum): Table {
  const players: [string, Measures][] = [...Object.entries(harnesses), [RANDOM_PLAYER, randomPlayer]];
  return {
    id: 'play',
    main: true,
    title: 'Free play by harness',
    says: `${replies.mostlyUnreadable ? 'Most replies are unreadable. ' : ''}Legal moves an episode, and the share of episodes won or solved. The random player picks any legal move, ${RANDOM_PLAYOUTS} times from each start.`,
    columns: [
      ['harness', 'text'],
      replies.mostlyUnreadable ? ['unreadable', 'share'] : ['exact repeat', 'share'],
      ['legal moves', 'number'],
      ['won or solved', 'share'],
    ],
    rows: players.map(([name, each]) => [
      name,
      replies.mostlyUnreadable ? each.unreadable : each.exactRepeat,
      each.legalMoves,
      each.won,
    ]),
  };
}

export function playTables({
  harnesses,
  randomPlayer,
  baseline,
  contrasts,
  againstRandom,
  progress,
}: RolloutStratum): Table[] {
  const players: [string, Measures][] = [...Object.entries(harnesses), [RANDOM_PLAYER, randomPlayer]];
  const paired = contrasts.filter(({ against }) => against === baseline);
  return [
    {
      id: 'outcome-rates',
      title: 'Outcomes as shares',
      says: 'An unfinished episode reached the turn limit.',
      columns: [
        ['harness', 'text'],
        ['won or solved', 'share'],
        ['lost', 'share'],
        ['drawn', 'share'],
        ['unfinished', 'share'],
      ],
      rows: players.map(([name, each]) => [name, each.won, each.lost, each.drawn, each.unfinished]),
    },
    contrastTable(
      'play-contrasts',
      baseline,
      paired.map((each) => [each.harness, each]),
    ),
    contrastTable('against-random', 'the random player', Object.entries(againstRandom)),
    ...progress.map((each) => progressTable(each, baseline)),
  ];
}
