/** What the screen opens on when the user has chosen nothing. */
import { episodeOptions } from '../arena/options.ts';
import { DEFAULT_HARNESS } from '../core/settings.ts';
import type { MenuChoice } from '../store/choice.ts';

/** Othello is where the default model repeats most. The seed is the usual one, and docs/arena.md says how others go. */
const OPENING = { game: 'othello', harnesses: [DEFAULT_HARNESS, 'legal'] };

/** With any of these, the opening may not be playable, or not what was asked for. */
const CHOICES = ['game', 'harness', 'harnesses', 'model', 'temperature', ...Object.keys(episodeOptions)].filter(
  (name) => name !== 'seed',
);

export function openingFor(options: object, remembered: MenuChoice): Pick<MenuChoice, 'game' | 'harnesses'> {
  const given = [...Object.entries(options), ...Object.entries(remembered)];
  return given.some(([name, value]) => CHOICES.includes(name) && value !== undefined) ? {} : OPENING;
}
