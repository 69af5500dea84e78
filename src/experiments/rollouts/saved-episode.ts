/** One episode of a batch: played, logged in the run folder, and summed up as a record. */

import { join } from 'node:path';
import type { Catalog } from '../../arena/catalog.ts';
import { startEpisode } from '../../arena/episode.ts';
import { isServed, type ModelInfo } from '../../core/events.ts';
import { fingerprint } from '../../core/hash.ts';
import { attemptsOf, emptyLane, type Lane, reduceLane } from '../../core/lane.ts';
import { sum } from '../../core/lists.ts';
import { tally } from '../../core/measures.ts';
import type { Outcome, Settings } from '../../core/settings.ts';
import type { Model } from '../../models/model.ts';
import { saveEvents } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { totalCalls } from '../calls.ts';
import { keyOf } from '../keys.ts';
import { playJudge } from './play.ts';
import type { RolloutRecord } from './records.ts';
import { eventsAfter, paidEvents, repeating } from './resume.ts';

export type EpisodePlayer = (player: Model, settings: Settings, harness: string) => Promise<RolloutRecord>;

export function episodeKey({ model, revision }: ModelInfo, settings: Settings, harness: string): string {
  const { format, game, notation, temperature, seed } = settings;
  return keyOf(model, revision, format, game, notation, harness, temperature, seed);
}

function taskIn(lane: Lane): RolloutRecord['task'] {
  if (!lane.task?.family) return undefined;
  const replies = attemptsOf(lane);
  const tokens = sum(replies.map((each) => (each.tokens ? each.tokens.input + each.tokens.output : Number.NaN)));
  return {
    family: lane.task.family,
    tokens: Number.isNaN(tokens) ? undefined : tokens,
    notCalls: replies.filter(({ mustCall, moves, failed }) => mustCall && moves.length === 0 && !failed).length,
  };
}

/** The record follows the whole log. A local model's log that was cut short is simply written again. */
export function episodePlayer(folder: string, catalog: Catalog, probabilities = false): EpisodePlayer {
  const judgePlay = playJudge(catalog);
  return async (player, shared, harness) => {
    // An episode's log names its own harness's file and no other, so that it depends on its key alone.
    const own = shared.variants?.find(({ name }) => name === harness);
    const settings = { ...shared, variants: own && [own] };
    const { format, game, notation, temperature, seed } = settings;
    const { model, revision } = player.info;
    const key = episodeKey(player.info, settings, harness);
    const episode = `${`${game}-${seed}-${harness}`.replace(/[^\w-]/g, '_')}-${fingerprint(key)}.jsonl`;
    const path = join(episodesIn(folder), episode);
    const paid = isServed(player.info) ? paidEvents(path) : [];
    const plan = { settings, harnesses: [harness], catalog };
    const { header, events } = startEpisode(repeating(player, paid), plan, { probabilities });
    const logged = [...paid];
    for await (const event of saveEvents([path], [header, ...paid], eventsAfter(paid, events))) logged.push(event);
    const lane = logged.reduce(reduceLane, emptyLane);
    const calls = attemptsOf(lane).flatMap(({ call }) => call ?? []);
    return {
      key,
      model,
      revision,
      format,
      game,
      notation,
      harness,
      temperature,
      seed,
      ...tally(lane),
      outcome: lane.outcome as Outcome,
      play: judgePlay(settings, logged),
      task: taskIn(lane),
      episode,
      wording: header.wordingHash,
      calls: totalCalls(calls),
      servedBy: calls.find(({ servedBy }) => servedBy)?.servedBy,
    };
  };
}
