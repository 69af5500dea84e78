/** An episode as a header and a stream of events. Its lanes play the same seed, a turn each in order. */

import { constrainsDecoder, hidesFromAttention } from '../../harnesses/harness.ts';
import { wordingHash } from '../../transcripts/wording.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { EPISODE_FORMAT, EPISODE_VERSION, type GameEvent, type GameHeader, LANE_LIMIT } from '../core/events.ts';
import { present } from '../core/lists.ts';
import type { Settings } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { checkPrompt, type Model, requireAbility } from '../models/model.ts';
import type { Catalog } from './catalog.ts';
import { verbatimPrompt } from './context.ts';
import { type LaneOptions, LiveLane, type ScriptedReply } from './live-lane.ts';
import { openingMoves, startMatch } from './match.ts';
import { type Player, playerOf, type Setup } from './setup.ts';

export interface EpisodePlan {
  settings: Settings;
  harnesses: string[];
  /** Where the game and the harnesses are looked up. */
  catalog: Catalog;
  /** For a fork: its parent, and the replies that lead to where it starts, in place of the opening. */
  fork?: {
    parent: NonNullable<GameHeader['parent']>;
    scripts: ScriptedReply[];
    /** Where each lane goes on from a past of its own. */
    scriptsByLane?: ScriptedReply[][];
  };
}

export interface Episode {
  kind: 'game';
  header: GameHeader;
  events: AsyncGenerator<GameEvent>;
}

export type LiveOptions = Partial<Pick<LaneOptions, 'probabilities' | 'why' | 'askOpponent' | 'signal'>>;

/** Refuses what no model could play. */
export function checkPlan({ settings, harnesses, catalog }: EpisodePlan, models = 1): Player[] {
  if (harnesses.length < 1 || harnesses.length > LANE_LIMIT)
    throw new InputError(`Name from 1 to ${LANE_LIMIT} harnesses.`);
  if (models * harnesses.length > LANE_LIMIT)
    throw new InputError(
      `Each model plays each harness, which makes ${models * harnesses.length} lanes. There is room for ${LANE_LIMIT}.`,
    );
  return harnesses.map((name) => playerOf(settings, name, catalog));
}

function checkModel(model: Model, lanes: Player[]): void {
  const [{ setup }] = lanes;
  const { info, can } = model;
  const harnesses = lanes.map(({ harness }) => harness);
  const constrained = harnesses.find(constrainsDecoder);
  if (constrained)
    requireAbility('constrain', info.model, can, `The ${constrained.name} harness, which constrains the decoder,`);
  const forcing = harnesses.find(({ mustCall }) => mustCall);
  if (forcing) requireAbility('requireCall', info.model, can, `The ${forcing.name} harness`);
  if (forcing && setup.settings.think && can.requireCallInThought === false)
    throw new InputError(
      `The ${forcing.name} harness cannot run on ${info.model} with --think: its API requires a call only with thinking off.`,
    );
  const hiding = harnesses.find(hidesFromAttention);
  if (hiding) requireAbility('hide', info.model, can, `The ${hiding.name} harness`);
  checkPrompt(model, verbatimPrompt(setup, startMatch(setup)));
}

export function noticesOf({ game, start, settings }: Setup, given: number): string[] {
  if (!game) return [];
  const hopeless =
    settings.level !== undefined && game.safe(start).length === 0 ? 'This level cannot be solved.' : undefined;
  const short = `The opening has ${plural(given, 'move')}, not ${settings.opening}: more would undo a move, or end or lose the game.`;
  return present([game.undecidable?.(start) ?? hopeless, given < settings.opening && short]);
}

type ModelPlayer = Player & { model: Model };

async function* play(options: LiveOptions, players: ModelPlayer[], { fork }: EpisodePlan): AsyncGenerator<GameEvent> {
  const [{ setup }] = players;
  const scripts =
    fork?.scripts ??
    openingMoves(setup).map((move): ScriptedReply => ({ reply: setup.dialect.write(move), actor: 'given' }));
  const { probabilities = true, signal } = options;
  const lanes = players.map((player, index) => new LiveLane({ ...options, ...player, probabilities }, index));
  const notices = noticesOf(setup, scripts.filter(({ actor }) => actor === 'given').length);
  for (const lane of lanes) {
    yield lane.scene(setup.start);
    for (const message of notices) yield { type: 'notice', lane: lane.index, message };
  }
  for (let round = 0; lanes.some(({ outcome }) => !outcome); round++) {
    for (const lane of lanes.filter(({ outcome }) => !outcome)) {
      try {
        yield* lane.turn((fork?.scriptsByLane?.[lane.index] ?? scripts)[round]);
      } catch (error) {
        if (!signal?.aborted) yield { type: 'fault', lane: lane.index, message: messageOf(error) };
        throw error;
      }
    }
  }
}

/**
 * Nothing is played until the events are read. A fault of the back end is the last event, and is then thrown. Several
 * models each play every harness, on the same seed.
 */
export function startEpisode(model: Model | Model[], plan: EpisodePlan, options: LiveOptions = {}): Episode {
  const models = [model].flat();
  const players = checkPlan(plan, models.length);
  for (const each of models) checkModel(each, players);
  const lanes = models.flatMap((each) => players.map((player) => ({ ...player, model: each })));
  // A harness's own sentences stand in the settings. The hash is of the first lane's.
  const [{ setup, harness: first }] = players;
  const header: GameHeader = {
    type: 'header',
    format: EPISODE_FORMAT,
    version: EPISODE_VERSION,
    kind: 'game',
    title: setup.environment.title,
    ...models[0].info,
    wordingHash: wordingHash({ ...setup.wording, ...(first.ending && { ending: first.ending }) }),
    settings: plan.settings,
    lanes: models.flatMap(({ info }) =>
      plan.harnesses.map((harness) => (models.length > 1 ? { harness, model: info } : { harness })),
    ),
    parent: plan.fork?.parent,
  };
  return { kind: 'game', header, events: play(options, lanes, plan) };
}
