/** On a user's own level a seed chooses only the opening, so greedy episodes with the same opening are copies of one. */
import { BUILT_IN } from '../../arena/catalog.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { openingMoves } from '../../arena/match.ts';
import { setUp } from '../../arena/setup.ts';
import { keyOf } from '../keys.ts';
import type { StoredRun } from '../runs.ts';
import { type RolloutRecord, settingName } from './records.ts';

/** Gives the name that a record shares with all that are no independent draw from it. */
export function clusterNamer(runs: StoredRun[]): (record: RolloutRecord) => string {
  const fixed = Object.assign({}, ...runs.map(({ manifest }) => manifest.fixed));
  const setups = new Map<string, ReturnType<typeof setUp>>();
  return ({ game, seed, temperature, format }) => {
    if (typeof fixed.level !== 'string' || temperature > 0) return keyOf(game, seed);
    const opening = fixed[settingName('opening', format)];
    const setup =
      setups.get(format) ??
      setUp(withDefaults({ level: fixed.level, format, opening, openings: fixed.openings }), BUILT_IN);
    setups.set(format, setup);
    return keyOf(game, 'opening', ...openingMoves({ ...setup, settings: { ...setup.settings, seed } }));
  };
}
