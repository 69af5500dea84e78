/** Starting episodes: fresh ones, forks, and the next in turn. */

import { canLayOut } from '../../../transcripts/formats.ts';
import { type Catalog, gameNames } from '../../arena/catalog.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { checkPlan } from '../../arena/episode.ts';
import { type ForkChanges, forkPlan, playOnPlan } from '../../arena/fork.ts';
import { type ModelInfo, modelOfLane } from '../../core/events.ts';
import { unique } from '../../core/lists.ts';
import type { Settings } from '../../core/settings.ts';
import type { MenuChoice } from '../../store/choice.ts';
import { cycle } from './form.ts';
import { isFinished } from './playback.ts';
import { forkPoint, type GameShow } from './show.ts';
import { type NextEpisode, type State, withEffect } from './state.ts';

/** How many turns an episode is given past its limit. */
export const MORE_TURNS = 10;

/** The same settings for another environment, less those that it cannot take. */
export function settingsFor(
  settings: Settings,
  game: string,
  catalog: Catalog,
  seed: number = settings.seed,
): Settings {
  if (game === settings.game) return { ...settings, seed };
  const { temperature, wording, variants } = settings;
  const areGames = [game, settings.game].every((name) => gameNames(catalog).includes(name));
  const kept = areGames && canLayOut(settings.format, game) ? settings : { temperature, wording, variants };
  return withDefaults({ ...kept, game, seed, level: undefined }, catalog);
}

export function playFresh(state: State, changes: Partial<NextEpisode> = {}, remember?: MenuChoice): State {
  const next = { ...state.next, ...changes };
  const plan = { settings: next.settings, harnesses: next.harnesses, catalog: state.catalog };
  checkPlan(plan, next.models.length);
  return withEffect({ ...state, next }, { type: 'play', plan, models: next.models, remember });
}

export function playNextInTurn(state: State): State {
  const { settings } = state.next;
  return playFresh(state, {
    settings: settingsFor(settings, cycle(gameNames(state.catalog), settings.game), state.catalog, settings.seed + 1),
  });
}

/** Whether the next episode is about to start by itself. */
export function isGoingOn({ show, next, overlay }: State): boolean {
  if (show?.kind !== 'game' || !show.playback.live || !next.rotates || show.header.parent || overlay) return false;
  return isFinished(show.playback) && !show.playback.paused && !show.playback.error;
}

/** Each model of an episode once, in the order of its lanes. */
export function modelsIn({ header }: GameShow): ModelInfo[] {
  const harnesses = unique(header.lanes.map(({ harness }) => harness)).length;
  const isFirstOfModel = (lane: number): boolean => header.lanes[lane].model !== undefined && lane % harnesses === 0;
  const own = [...header.lanes.keys()].filter(isFirstOfModel).map((lane) => modelOfLane(header, lane));
  return own.length > 0 ? own : [header];
}

/** By default it goes on with the very model that played the lane in view. */
export function playFork(
  state: State,
  show: GameShow,
  changes: ForkChanges & { turn?: number; models?: (string | ModelInfo)[] },
): State {
  const { turn, models = [modelOfLane(show.header, show.lane)] } = changes;
  const plan = forkPlan(forkPoint(show, turn), changes);
  checkPlan(plan, models.length);
  return withEffect(state, { type: 'play', plan, models });
}

export function playOn(state: State, show: GameShow): State {
  return withEffect(state, { type: 'play', plan: playOnPlan(forkPoint(show), MORE_TURNS), models: modelsIn(show) });
}
