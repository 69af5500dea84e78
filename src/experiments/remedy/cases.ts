/** What remedies are tried on: the games' positions and starts, or a user's items. */

import type { Game } from '../../../games/game.ts';
import type { Harness } from '../../../harnesses/harness.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { aroundFailure } from '../../arena/gain.ts';
import { boardText } from '../../core/board.ts';
import { InputError } from '../../core/errors.ts';
import { groupBy, inTurns } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import type { Settings } from '../../core/settings.ts';
import type { ScoringModel } from '../../models/model.ts';
import { gameScene, type PositionInLayout, playUpTo, textOf } from '../probe/game-scene.ts';
import { propose } from '../probe/games.ts';
import type { Item } from '../probe/item-file.ts';
import { itemScene } from '../probe/item-scene.ts';
import { type Decision, decisions } from '../probe/positions.ts';
import type { Scene } from '../probe/scene.ts';
import type { ScoredFailure } from './records.ts';
import { casesIn, FRESH_SEEDS_AFTER, type Search, type Stage } from './stages.ts';

export interface FailureToScore {
  source: ScoredFailure['source'];
  scene: Scene;
  /** The replies that would go through. */
  legal: Scene['failed'][];
}

export type FailuresAt = (model: ScoringModel, purpose: Stage['purpose'], number: number) => Promise<FailureToScore[]>;

/** The games take turns, so any run of cases is spread over them evenly. */
export function startOf(settings: Settings, games: Game[], purpose: Stage['purpose'], number: number): Settings {
  const first = settings.seed + (purpose === 'confirm' ? FRESH_SEEDS_AFTER : 0);
  return { ...settings, game: games[number % games.length].name, seed: first + Math.floor(number / games.length) };
}

/** The probe's pools for the two seeds. A board that was chosen on is left out of the fresh ones. */
function poolsOf(game: Game, seed: number, toChoose: number, toConfirm: number): Record<Stage['purpose'], Decision[]> {
  const choose = decisions(game, seed, toChoose);
  const boardOf = ({ position }: Decision): string => boardText(game.draw(position));
  const seen = new Set(choose.map(boardOf));
  let confirm: Decision[] = [];
  let toDraw = toConfirm;
  while (confirm.length < toConfirm) {
    confirm = decisions(game, seed + FRESH_SEEDS_AFTER, toDraw).filter((each) => !seen.has(boardOf(each)));
    toDraw += toConfirm - confirm.length;
  }
  return { choose, confirm };
}

/** Each position has a slip, and the model's own error where it proposes one. */
export function gameFailures(settings: Settings, games: Game[], { stages }: Search): FailuresAt {
  const toChoose = casesIn(stages, 'probe', 'choose') / games.length;
  const toConfirm = casesIn(stages, 'probe', 'confirm') / games.length;
  const { seed, format, notation, wording } = settings;
  const pools = new Map<Game, ReturnType<typeof poolsOf>>();
  return async (model, purpose, number) => {
    const game = games[number % games.length];
    const pool = pools.get(game) ?? poolsOf(game, seed, toChoose, toConfirm);
    pools.set(game, pool);
    const decision = pool[purpose][Math.floor(number / games.length)];
    const view: PositionInLayout = { decision, format, notation };
    const staged = playUpTo(view, wording);
    const legal = game.safe(decision.position).map((move) => textOf(staged, move));
    const slip = await gameScene(view, 'perturbed', decision.failed.perturbed, { wording });
    const failures: FailureToScore[] = [{ source: 'slip', scene: slip, legal }];
    const own = await propose(model, view, wording);
    if (own) failures.push({ source: 'own', scene: await gameScene(view, 'proposed', own, { wording }), legal });
    return failures;
  };
}

/** The first failure of the game's pool. */
export function firstScene({ seed, format, notation, wording }: Settings, game: Game): Promise<Scene> {
  const [decision] = decisions(game, seed, 1);
  return gameScene({ decision, format, notation }, 'perturbed', decision.failed.perturbed, { wording });
}

/** What a remedy leaves in the context, on the first of the scenes that has its trace. Undefined where none has. */
export async function exampleOf(remedy: Harness, scenes: Scene[]): Promise<string | undefined> {
  for (const scene of scenes) {
    const { trace } = (await aroundFailure(scene, remedy)) ?? {};
    const answerer = scene.history.steps.at(-1)?.call ? 'tool' : 'user';
    if (trace)
      return trace.map(({ kind, text }) => `${kind === 'action' ? 'assistant' : answerer}: ${text}`).join('\n');
  }
  return undefined;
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
  return { choose: inTurns(shuffled.slice(0, half)), confirm: inTurns(shuffled.slice(half)) };
}

export function itemFailures(
  items: Record<Stage['purpose'], Item[]>,
  format: FormatName,
  wording: Wording | undefined,
): FailuresAt {
  return async (_, purpose, number) => {
    const scene = itemScene(items[purpose][number], format, wording);
    return [{ source: 'item', scene, legal: scene.correct === undefined ? [] : [scene.correct] }];
  };
}
