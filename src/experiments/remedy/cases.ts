/** What candidates are tried on: the games' positions and starts, or a user's items. */

import type { Game } from '../../../games/game.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { asMessages } from '../../../transcripts/transcript.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { contextOf } from '../../arena/context.ts';
import { submit } from '../../arena/match.ts';
import { playerOf } from '../../arena/player.ts';
import { boardText } from '../../core/board.ts';
import { InputError } from '../../core/errors.ts';
import { groupBy, range } from '../../core/lists.ts';
import type { ChatPrompt, Message } from '../../core/message.ts';
import { seeded } from '../../core/random.ts';
import type { Settings, Variant } from '../../core/settings.ts';
import type { ScoringModel } from '../../models/model.ts';
import { gameScene, type PositionInLayout, playUpTo, textOf } from '../probe/game-scene.ts';
import { propose } from '../probe/games.ts';
import type { Item } from '../probe/item-file.ts';
import { wholeItemScene } from '../probe/item-scene.ts';
import { type Decision, decisions } from '../probe/positions.ts';
import type { Scene } from '../probe/scene.ts';
import type { ScoredFailure } from './records.ts';
import { FRESH_SEEDS_AFTER, type Stage } from './stages.ts';

export interface FailureToScore {
  source: ScoredFailure['source'];
  /** Its `added` conditions are the candidates that it can have. */
  scene: Scene;
  /** The replies that would go through. */
  legal: string[];
}

export type FailuresAt = (
  model: ScoringModel,
  purpose: Stage['purpose'],
  number: number,
  variants: Variant[],
) => Promise<FailureToScore[]>;

/** The games take turns, so any run of cases is spread over them evenly. */
export function startOf(settings: Settings, games: Game[], purpose: Stage['purpose'], number: number): Settings {
  const first = settings.seed + (purpose === 'confirm' ? FRESH_SEEDS_AFTER : 0);
  return { ...settings, game: games[number % games.length].name, seed: first + Math.floor(number / games.length) };
}

/** The probe's pools for the two seeds. A board that was chosen on is left out of the fresh ones. */
function poolsOf(game: Game, seed: number, toChoose: number, toConfirm: number): Record<Stage['purpose'], Decision[]> {
  const choose = decisions(game, seed, toChoose, 'balanced');
  const boardOf = ({ position }: Decision): string => boardText(game.draw(position));
  const seen = new Set(choose.map(boardOf));
  let confirm: Decision[] = [];
  let toDraw = toConfirm;
  while (confirm.length < toConfirm) {
    confirm = decisions(game, seed + FRESH_SEEDS_AFTER, toDraw, 'balanced').filter((each) => !seen.has(boardOf(each)));
    toDraw += toConfirm - confirm.length;
  }
  return { choose, confirm };
}

/** Each position has a slip, and the model's own error where it proposes one. The counts are for each game. */
export function gameFailures(
  settings: Settings,
  games: Game[],
  toChoose: number,
  toConfirm: number,
  catalog: Catalog,
): FailuresAt {
  const { seed, format, notation, wording } = settings;
  const pools = new Map<Game, ReturnType<typeof poolsOf>>();
  return async (model, purpose, number, variants) => {
    const game = games[number % games.length];
    const pool = pools.get(game) ?? poolsOf(game, seed, toChoose, toConfirm);
    pools.set(game, pool);
    const decision = pool[purpose][Math.floor(number / games.length)];
    const view: PositionInLayout = { decision, format, notation };
    const options = { formats: [format], conditions: [], seed, wording, variants, catalog };
    const staged = playUpTo(view, wording);
    const legal = game.safe(decision.position).map((move) => textOf(staged, move));
    const slip = await gameScene(view, 'perturbed', decision.failed.perturbed, options);
    const failures: FailureToScore[] = [{ source: 'slip', scene: slip, legal }];
    const own = await propose(model, view, wording);
    if (own) failures.push({ source: 'own', scene: await gameScene(view, 'proposed', own, options), legal });
    return failures;
  };
}

function messagesText(messages: Message[]): string {
  return messages.map(({ role, content }) => `${role}: ${content}`).join('\n');
}

/** What a candidate keeps of a first failure, on the first position of the game's pool. */
export async function gameExample(settings: Settings, game: Game, variant: Variant, catalog: Catalog): Promise<string> {
  const [decision] = decisions(game, settings.seed, 1, 'balanced');
  const { format, notation, wording } = settings;
  const { setup, match } = playUpTo({ decision, format, notation }, wording, variant.wording);
  const { harness } = playerOf({ ...settings, variants: [variant] }, variant.name, catalog);
  const before = await contextOf(setup, harness, match);
  const after = await contextOf(setup, harness, submit(setup, match, setup.dialect.write(decision.failed.perturbed)));
  return messagesText(asMessages(after.turns.slice(before.turns.length)));
}

/** Half to choose on and half to confirm on must each hold enough tasks for an interval. */
const FEWEST_TASKS = 8;

/** Whole tasks go to one side or the other, by a seeded draw. */
export function splitItems(items: Item[], seed: number): Record<Stage['purpose'], Item[]> {
  const tasks = [...groupBy(items, ({ task_id, item_id }) => task_id ?? item_id).values()];
  if (tasks.length < FEWEST_TASKS) {
    throw new InputError(
      `A remedy is chosen on some tasks and confirmed on others, which takes at least ${FEWEST_TASKS}. These items have ${tasks.length}, counted by task_id. "backfire probe --items" scores any number.`,
    );
  }
  const shuffled = seeded('remedy items', seed).shuffle(tasks);
  const half = Math.floor(tasks.length / 2);
  // The tasks take turns, so that a search that uses only the first items still meets many tasks.
  const inTurns = (some: Item[][]): Item[] =>
    range(Math.max(...some.map(({ length }) => length))).flatMap((index) => some.flatMap((task) => task[index] ?? []));
  return { choose: inTurns(shuffled.slice(0, half)), confirm: inTurns(shuffled.slice(half)) };
}

export function itemFailures(
  items: Record<Stage['purpose'], Item[]>,
  format: FormatName,
  wording: Wording | undefined,
  catalog: Catalog,
): FailuresAt {
  return async (_, purpose, number, variants) => {
    const options = { formats: [format], conditions: [], seed: 0, wording, variants, catalog };
    const scene = await wholeItemScene(items[purpose][number], format, options);
    return [{ source: 'item', scene, legal: scene.correct === undefined ? [] : [scene.correct] }];
  };
}

/** What a candidate adds to the context of the first item that has its record. Undefined where none has. */
export async function itemExample(
  items: Item[],
  wording: Wording | undefined,
  variant: Variant,
  catalog: Catalog,
): Promise<string | undefined> {
  for (const item of items) {
    const scene = await wholeItemScene(item, 'chat', {
      formats: ['chat'],
      conditions: [],
      seed: 0,
      wording,
      variants: [variant],
      catalog,
    });
    const prompt = scene.added?.find(({ condition }) => condition === variant.name)?.prompt as ChatPrompt | undefined;
    const before = scene.render(scene.context) as ChatPrompt;
    if (prompt) return messagesText(prompt.messages.slice(before.messages.length));
  }
  return undefined;
}
