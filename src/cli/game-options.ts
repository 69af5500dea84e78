/** The options that say which episode is played. */
import { type Command, Option } from 'commander';
import { games } from '../../games/index.ts';
import { makeLevel, parseLevel } from '../../games/sokoban/level.ts';
import { harnesses } from '../../harnesses/index.ts';
import { defaultWording, parseWording, type Wording } from '../../transcripts/wording.ts';
import { at, InputError } from '../core/errors.ts';
import { readBytes } from '../core/files.ts';
import { formats, notations, opponents, replyStyles, type Settings } from '../core/settings.ts';
import { tell } from './output.ts';
import { amount, whole } from './values.ts';

export type GameOptions = Partial<Omit<Settings, 'wording'>> & { wording?: string; levelNumber?: number };

const namesOf = (entries: { name: string }[]): string => entries.map(({ name }) => name).join(', ');
export const GAME_NAMES = namesOf(games);
export const HARNESS_NAMES = namesOf(harnesses);

export function seedOption(): Option {
  return new Option('--seed <n>', 'the seed (default: 1)').argParser(whole(0, 2 ** 32));
}

export function temperatureOption(): Option {
  return new Option('--temperature <t>', 'sample at this temperature, seeded (default: 0, greedy)').argParser(amount);
}

export function wordingOption(): Option {
  return new Option('--wording <file>', 'your own sentences, in YAML or JSON (see "backfire wording")');
}

/** All but the game and the harness, which some commands take as lists. */
export function withGameOptions(command: Command): Command {
  return command
    .addOption(new Option('--notation <name>', 'how a move is spelled (default: code)').choices(notations))
    .addOption(new Option('--format <name>', 'how the transcript is laid out (default: chat)').choices(formats))
    .addOption(seedOption())
    .option('--opening <n>', "legal moves given as the model's own first turns (default: 3; ragen: 0)", whole(0, 100))
    .option('--max-turns <n>', "the model's attempts in an episode (default: 30; ragen: 5)", whole(1, 10_000))
    .addOption(new Option('--opponent <name>', 'the other side (default: random)').choices(opponents))
    .option('--takeback', 'undo a losing move, and count it as a failure')
    .option('--list-legal', 'list the legal moves in the prompt')
    .option('--think', 'the model thinks before it answers')
    .option('--no-think', 'it answers at once (the default)')
    .addOption(
      new Option('--replies <style>', 'free: it may reason, and marks its final answer (default: strict)').choices(
        replyStyles,
      ),
    )
    .option('--level <file>', 'a Sokoban level, XSB, .sok or .slc')
    .option('--level-number <n>', 'which level of that file (default: the first)', whole(1, 1e6))
    .addOption(wordingOption());
}

export async function readWording(path: string | undefined): Promise<Wording | undefined> {
  if (path === undefined) return undefined;
  const { value } = (await import('../core/yaml.ts')).readYaml(path, 'wording');
  return at(path, () => parseWording(value, defaultWording(games)));
}

function readLevel(path: string | undefined, number: number | undefined): string | undefined {
  if (path === undefined && number !== undefined) throw new InputError('--level-number goes with --level.');
  if (path === undefined) return undefined;
  // Old collections have their authors' names in Latin-1. A board has no such byte, or is refused for it by name.
  const text = new TextDecoder().decode(readBytes(path, 'level'));
  const { position, levels } = at(path, () => parseLevel(text, number));
  if (levels > 1 && number === undefined)
    tell(`${path} has ${levels} levels. Taking the first; --level-number chooses.`);
  return makeLevel(position);
}

/** The settings that the user chose, with the files that they name read in. */
export async function chosenSettings(options: GameOptions): Promise<Partial<Settings>> {
  return {
    ...options,
    level: readLevel(options.level, options.levelNumber),
    wording: await readWording(options.wording),
  };
}
