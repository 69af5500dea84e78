/** The options that say which episode is played, and the reading of the files that they name. */

import { makeLevel, parseLevel } from '../../games/sokoban/level.ts';
import { readWording } from '../../harnesses/file.ts';
import { findFormat, formatNames, formats } from '../../transcripts/formats.ts';
import { InputError, withPlace } from '../core/errors.ts';
import { readBytes } from '../core/files.ts';
import type { HarnessData } from '../core/harness.ts';
import { choiceOption, fileOption, type OptionValues, option, switchOption, wholeNumber } from '../core/options.ts';
import { notations, opponents, replyStyles, type Settings } from '../core/settings.ts';
import { BUILT_IN, type Catalog, gameNames, harnessNames, knownIn } from './catalog.ts';
import { TOOL_TASK } from './defaults.ts';
import { variantOption } from './harness-options.ts';

export const GAME_NAMES = `${gameNames(BUILT_IN).join(', ')}; or tools, for tool calls`;
export const HARNESS_NAMES = `${harnessNames(BUILT_IN).join(', ')}, blind, must-call, a condition, a remedy or a .yaml file`;

export const seedOption = option('n', 'the seed (default: 1)', wholeNumber(0, 2 ** 32));
export const wordingOption = fileOption('your own sentences, in YAML or JSON (see "backfire wording")');

/** As in "default: 3; ragen: 0". */
function defaultsOf(setting: 'opening' | 'maxTurns'): string {
  const usual = findFormat('chat')[setting];
  const others = formats.filter((format) => format[setting] !== usual);
  return [`default: ${usual}`, ...others.map((format) => `${format.name}: ${format[setting]}`)].join('; ');
}

/** All but the game, the harness and the temperature, which differ from one command to another. */
export const episodeOptions = {
  notation: choiceOption('name', 'how a move is spelled (default: code)', notations),
  format: choiceOption('name', 'how the transcript is laid out (default: chat)', formatNames),
  seed: seedOption,
  opening: option(
    'n',
    `legal moves given as the model's own first turns (${defaultsOf('opening')})`,
    wholeNumber(0, 100),
  ),
  maxTurns: option(
    'n',
    `the model's attempts in an episode (${defaultsOf('maxTurns')}; tools: ${TOOL_TASK.maxTurns})`,
    wholeNumber(1, 10_000),
  ),
  opponent: choiceOption('name', 'the other side (default: random)', opponents),
  takeback: switchOption('undo a losing move, and count it as a failure'),
  listLegal: switchOption('list the legal moves in the prompt'),
  think: switchOption('the model thinks before it answers'),
  replies: choiceOption('style', 'free: it may reason, and marks its final answer (default: strict)', replyStyles),
  level: fileOption('a Sokoban level, XSB, .sok or .slc'),
  levelNumber: option('n', 'which level of that file (default: the first)', wholeNumber(1, 1e6)),
  wording: wordingOption,
  variant: variantOption,
};

export type EpisodeChoices = OptionValues<typeof episodeOptions> & Partial<Pick<Settings, 'game' | 'temperature'>>;

function readLevel(
  { level: path, levelNumber: number }: EpisodeChoices,
  notify: (text: string) => void,
): string | undefined {
  if (path === undefined && number !== undefined) throw new InputError('--level-number goes with --level.');
  if (path === undefined) return undefined;
  // Old collections have their authors' names in Latin-1. A board has no such byte, or is refused for it by name.
  const text = new TextDecoder().decode(readBytes(path, 'level'));
  const { position, levels } = withPlace(path, () => parseLevel(text, number));
  if (levels > 1 && number === undefined)
    notify(`${path} has ${levels} levels. Taking the first; --level-number chooses.`);
  return makeLevel(position);
}

/** The settings that the user chose, with the files that they name read in. `own` is what their harnesses' files hold. */
export function chosenSettings(
  choices: EpisodeChoices,
  own: HarnessData[],
  notify: (text: string) => void,
  catalog: Catalog = BUILT_IN,
): Partial<Settings> {
  return {
    ...choices,
    level: readLevel(choices, notify),
    wording: readWording(choices.wording, knownIn(catalog)),
    variants: own.length > 0 ? own : undefined,
  };
}

/** The one game that these settings allow, if they allow only one. */
export function impliedGame({ level, format = 'chat' }: Partial<Settings>): string | undefined {
  return level === undefined ? findFormat(format).onlyGame : 'sokoban';
}
