import { findFormat } from '../../../transcripts/formats.ts';
import { outcomes } from '../../core/settings.ts';
import { shortNames } from '../../report/names.ts';
import { describeDirections, type Table } from '../../report/table.ts';
import type { RolloutStratum, RolloutSummary } from './analysis.ts';
import { overviewTable, playTables } from './play-tables.ts';

function tablesOf({ replies, harnesses, baseline, contrasts, byGame, byModel }: RolloutStratum): Table[] {
  const results = Object.entries(harnesses);
  const paired = contrasts.filter(({ against }) => against === baseline);
  const short = shortNames(Object.keys(byModel));
  const unreadable = `Most replies are unreadable (${replies.unreadable} of ${replies.attempts}), so these are repeats of text and not of moves.`;
  const split = (by: string, groups: RolloutStratum['byGame']): Table => ({
    id: `by-${by}`,
    title: `Free play by ${by}`,
    says: `Exact repeats and rejected moves, for each ${by} apart.`,
    columns: [
      [by, 'text'],
      ['harness', 'text'],
      ['exact repeat', 'share'],
      ['illegal', 'share'],
    ],
    rows:
      Object.keys(groups).length < 2
        ? []
        : Object.entries(groups).flatMap(([name, own]) =>
            Object.entries(own).map(([harness, each]) => [short(name), harness, each.exactRepeat, each.illegal]),
          ),
  });
  return [
    {
      id: 'repeats',
      title: 'Repeats by harness',
      says: replies.mostlyUnreadable
        ? unreadable
        : 'The share of failed replies that equal an earlier failed one, anywhere and at the same position, over the episodes ' +
          'with a failure; and the share of episodes that loop: they reach the turn limit with a repeat.',
      columns: [
        ['harness', 'text'],
        ['exact repeat', 'share'],
        ['same position', 'share'],
        ['loop', 'share'],
      ],
      rows: results.map(([name, each]) => [name, each.exactRepeat, each.samePositionRepeat, each.loop]),
    },
    {
      id: 'failures',
      title: 'Rejected moves by harness',
      says: 'The share of all replies that were rejected, the part of that which was unreadable, and rejected replies an episode.',
      columns: [
        ['harness', 'text'],
        ['illegal', 'share'],
        ['unreadable', 'share'],
        ['wasted', 'number'],
      ],
      rows: results.map(([name, each]) => [name, each.illegal, each.unreadable, each.wasted]),
    },
    {
      id: 'outcomes',
      title: 'Outcomes',
      says: 'How the episodes ended, for the model.',
      columns: [
        ['harness', 'text'],
        ['episodes', 'count'],
        ...outcomes.map((name): [string, 'count'] => [name, 'count']),
      ],
      rows: results.map(([name, each]) => [name, each.episodes, ...outcomes.map((outcome) => each.outcomes[outcome])]),
    },
    {
      id: 'contrasts',
      title: `Each harness against ${baseline}`,
      says: `Differences on the same seeds, with rates in percentage points. ${
        replies.mostlyUnreadable
          ? unreadable
          : describeDirections(
              paired.map((each) => [each.harness, each.exactRepeat]),
              'fewer repeats',
              'more repeats',
            )
      }`,
      columns: [
        ['harness', 'text'],
        ['exact repeat', 'points'],
        ['illegal', 'points'],
        ['wasted', 'change'],
        ['loop', 'points'],
      ],
      rows: paired.map((each) => [each.harness, each.exactRepeat, each.illegal, each.wasted, each.loop]),
    },
    split('game', byGame),
    split('model', byModel),
  ];
}

export const rolloutId = ({ format, notation, temperature }: RolloutStratum): string =>
  `rollouts-${format}-${notation}${temperature > 0 ? `-t${temperature}` : ''}`;

export function describeStratum({ format, notation, temperature }: RolloutStratum): string {
  const layout = findFormat(format).fixedNotation ? `${format} format` : `${format} format, ${notation} notation`;
  return `${layout}, ${temperature > 0 ? `temperature ${temperature}` : 'greedy'}`;
}

export function rolloutTables({ strata }: RolloutSummary): Table[] {
  return strata.flatMap((stratum) =>
    [overviewTable(stratum), ...tablesOf(stratum), ...playTables(stratum)].map((table) => ({
      ...table,
      id: `${rolloutId(stratum)}-${table.id}`,
      title: `${table.title} (${describeStratum(stratum)})`,
    })),
  );
}
