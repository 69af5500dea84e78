/** From settings to the things that they name. */

import type { Environment, TextEnvironment } from '../../games/environment.ts';
import type { Game } from '../../games/game.ts';
import { parseLevel } from '../../games/sokoban/level.ts';
import { asEnvironment, startTask } from '../../games/tools/rules.ts';
import type { Task, ToolEnvironment } from '../../games/tools/task.ts';
import type { Harness } from '../../harnesses/harness.ts';
import { findHarness } from '../../harnesses/index.ts';
import { checkCanApply, type Need, offersOfFormat } from '../../harnesses/needs.ts';
import { actionDialect } from '../../transcripts/actions.ts';
import type { Dialect } from '../../transcripts/dialect.ts';
import type { FormatName } from '../../transcripts/format.ts';
import { canLayOut, findFormat } from '../../transcripts/formats.ts';
import { freeDialect } from '../../transcripts/free.ts';
import { say, type Wording } from '../../transcripts/say.ts';
import { environmentWording, toolTaskWording, withFreeReplies, wordingFor } from '../../transcripts/wording.ts';
import { callWording } from '../agents/history.ts';
import { InputError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { type AnyEnvironment, BUILT_IN, type Catalog, findEnvironment, findGame, hasTools, isGame } from './catalog.ts';

export interface Setup {
  settings: Settings;
  environment: Environment;
  /** The same environment, where it has a board and a list of moves. */
  game?: Game;
  /** Where the actions are tool calls. */
  task?: Task;
  start: unknown;
  wording: Wording;
  dialect: Dialect;
}

export interface GameSetup extends Setup {
  game: Game;
}

export function hasGame(setup: Setup): setup is GameSetup {
  return setup.game !== undefined;
}

export function checkLayout(format: FormatName, game: string): void {
  if (canLayOut(format, game)) return;
  const { title } = findGame(findFormat(format).onlyGame as string, BUILT_IN);
  throw new InputError(`The ${format} format is for ${title}, not ${game}.`);
}

function checkTogether({ game, format, notation, level, think, listLegal, replies }: Settings): void {
  const { labelKey, fixedNotation } = findFormat(format);
  if (level !== undefined && game !== 'sokoban') throw new InputError(`--level is for Sokoban, not ${game}.`);
  checkLayout(format, game);
  if (fixedNotation && notation !== 'code')
    throw new InputError(`The ${format} format has its own words for moves, and takes no --notation.`);
  if (fixedNotation && listLegal) throw new InputError(`The ${format} format has no list of legal moves.`);
  if (labelKey && think) throw new InputError(`--think needs a chat template, so not --format ${format}.`);
  if (replies === 'free' && (labelKey || fixedNotation)) throw new InputError('--replies free is for --format chat.');
}

export function setUpGame(game: Game, settings: Settings): GameSetup {
  checkTogether(settings);
  const isFree = settings.replies === 'free';
  const usual = wordingFor([game], settings.format, settings.wording);
  const wording = isFree ? withFreeReplies(usual, settings.wording) : usual;
  const strict = findFormat(settings.format).dialect(game, settings, wording);
  return {
    settings,
    environment: game,
    game,
    start: settings.level === undefined ? game.start(settings.seed) : parseLevel(settings.level).position,
    wording,
    dialect: isFree ? freeDialect(strict, wording) : strict,
  };
}

function setUpWithoutBoard(given: TextEnvironment | ToolEnvironment, settings: Settings): Setup {
  checkTogether(settings);
  const { notation, listLegal, replies, format, seed } = settings;
  if (notation !== 'code' || listLegal || replies === 'free')
    throw new InputError(`${given.name} has no list of moves, so it takes no --notation, --list-legal or --replies.`);
  if (!hasTools(given)) {
    const wording = environmentWording(format, settings.wording);
    const dialect = actionDialect(given, settings, wording);
    return { settings, environment: given, start: given.start(seed), wording, dialect };
  }
  if (format !== 'chat') throw new InputError('Tool calls need a chat template, so --format chat.');
  const start = startTask(given, seed);
  const { task } = start;
  const wording = { ...callWording(settings.wording), ...toolTaskWording(settings.wording) };
  const told = { system: say(wording, 'tools.system'), task: () => task.request };
  // A reply may hold several lines, and ends only with the model's turn.
  const dialect = { ...actionDialect(told, settings, wording), finish: () => undefined };
  return { settings, environment: asEnvironment(given), task, start, wording, dialect };
}

export function setUp(settings: Settings, catalog: Catalog = BUILT_IN): Setup {
  const environment = findEnvironment(settings.game, catalog);
  return isGame(environment) ? setUpGame(environment, settings) : setUpWithoutBoard(environment, settings);
}

/** The same settings, with these sentences in place of their own. */
export function reworded(settings: Settings, changes: Wording = {}): Settings {
  return { ...settings, wording: { ...settings.wording, ...changes } };
}

/** How one lane plays: under a harness, and in that harness's wording. */
export interface Player {
  setup: Setup;
  harness: Harness;
}

/** What an action is called there, in a remedy's ending. */
export function nounIn(environment: AnyEnvironment): string {
  if (isGame(environment)) return 'move';
  return hasTools(environment) ? 'call' : 'action';
}

export function playerOf(settings: Settings, name: string, catalog: Catalog = BUILT_IN): Player {
  const noun = nounIn(findEnvironment(settings.game, catalog));
  const harness = findHarness(name, { own: settings.variants, listed: catalog.harnesses, noun });
  const setup = setUp(reworded(settings, harness.wording), catalog);
  const offers: Need[] = ['decoder', 'attention', 'copies', ...offersOfFormat(settings.format)];
  offers.push(setup.task ? 'calls' : 'falseResult');
  if (setup.game) offers.push('moves');
  // One file may serve several games, and reword the sentences of only one.
  checkCanApply(harness, { where: `in ${settings.game}`, offers, wording: setup.game ? undefined : setup.wording });
  return { setup, harness };
}
