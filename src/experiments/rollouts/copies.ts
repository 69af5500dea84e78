/** On a user's own level a seed chooses only the opening, so greedy episodes with the same opening are copies of one. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readEpisode } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { keyOf } from '../keys.ts';
import type { StoredRun } from '../runs.ts';
import type { RolloutRecord } from './records.ts';

/** Gives the name that a record shares with all that are no independent draw from it. One whose log is gone may be a copy of any other such. */
export function clusterNamer(runs: StoredRun[]): (record: RolloutRecord) => string {
  const hasOwnLevel = runs.some(({ manifest }) => typeof manifest.fixed.level === 'string');
  return ({ game, seed, temperature, episode }) => {
    if (!hasOwnLevel || temperature > 0) return keyOf(game, seed);
    const log = runs.map(({ folder }) => join(episodesIn(folder), episode)).find(existsSync);
    const events = log ? readEpisode(log).events : [];
    const given = events.flatMap((event) => (event.type === 'move' && event.actor === 'given' ? [event.move] : []));
    return keyOf(game, 'opening', ...given);
  };
}
