/** Free play in batch: every harness on the same seeds, each episode saved. */

import { join } from 'node:path';
import { z } from 'zod';
import { contextOf, promptOf } from '../../arena/context.ts';
import { checkPlan, type EpisodePlan, startEpisode } from '../../arena/episode.ts';
import { afterGiven, openingMoves, submit } from '../../arena/match.ts';
import { pluginSources } from '../../arena/plugins.ts';
import { isServed, type ModelInfo } from '../../core/events.ts';
import { fingerprint } from '../../core/hash.ts';
import { attemptsOf, emptyLane, reduceLane } from '../../core/lane.ts';
import { range } from '../../core/lists.ts';
import { tally } from '../../core/measures.ts';
import { outcomes, type Settings, withDefaults } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoreRequest } from '../../models/model.ts';
import { saving } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { callTotalsSchema, totalCalls } from '../calls.ts';
import { type Experiment, type Job, keyOf } from '../experiment.ts';
import { eventsAfter, paidEvents, repeating } from './resume.ts';

const count = z.int().nonnegative();

export const rolloutRecordSchema = z.object({
  key: z.string(),
  model: z.string(),
  revision: z.string(),
  format: z.string(),
  game: z.string(),
  notation: z.string(),
  harness: z.string(),
  temperature: z.number(),
  seed: z.number(),
  attempts: count,
  failures: count,
  unreadable: count,
  losing: count,
  repeats: count,
  repeatsHere: count,
  outcome: z.enum(outcomes),
  /** Its log, under the run's `episodes` folder. */
  episode: z.string().regex(/^[\w-]+\.jsonl$/),
  wording: z.string(),
  calls: callTotalsSchema.optional(),
  /** The server's own name for the model. */
  servedBy: z.string().optional(),
});
export type RolloutRecord = z.infer<typeof rolloutRecordSchema>;

export interface RolloutOptions {
  /** Its seed is the first of `episodes` in a row. */
  settings: Partial<Settings>;
  games: string[];
  harnesses: string[];
  episodes: number;
  /** Whether the logs also hold what the arena draws: every move's probability, and the gains. */
  probabilities?: boolean;
}

function jobOf(
  settings: Settings,
  harness: string,
  info: ModelInfo,
  folder: string,
  probabilities = false,
): Omit<Job, 'part'> {
  const { format, game, notation, temperature, seed } = settings;
  const { model, revision } = info;
  const key = keyOf(model, revision, format, game, notation, harness, temperature, seed);
  const episode = `${`${game}-${seed}-${harness}`.replace(/[^\w-]/g, '_')}-${fingerprint(key)}.jsonl`;
  return {
    keys: [key],
    // The record follows the whole log. A local model's log that was cut short is simply written again.
    async *run(player) {
      const path = join(episodesIn(folder), episode);
      const paid = isServed(info) ? paidEvents(path) : [];
      const plan = { settings, harnesses: [harness] };
      const { header, events } = startEpisode(repeating(player, paid), plan, { probabilities });
      let lane = paid.reduce(reduceLane, emptyLane);
      for await (const event of saving([path], [header, ...paid], eventsAfter(paid, events)))
        lane = reduceLane(lane, event);
      const calls = attemptsOf(lane).flatMap(({ call }) => call ?? []);
      const record = {
        ...{ key, model, revision, format, game, notation, harness, temperature, seed },
        ...tally(lane),
        outcome: lane.outcome,
        episode,
        wording: header.wordingHash,
        calls: totalCalls(calls),
        servedBy: calls.find(({ servedBy }) => servedBy)?.servedBy,
      };
      yield { records: [record] };
    },
  };
}

/** A move after the opening, and again after an unreadable reply. */
function sampleOf(plan: EpisodePlan): ScoreRequest[] {
  const { setup, lanes } = checkPlan(plan);
  const opened = afterGiven(setup, openingMoves(setup));
  const continuation = setup.dialect.write(setup.game.moves[0]);
  return [opened, submit(setup, opened, '?')].map((match) => ({
    prompt: promptOf(setup, contextOf(setup, lanes[lanes.length - 1], match)),
    continuation,
  }));
}

export function rollouts(options: RolloutOptions): Experiment {
  const { games, harnesses, episodes } = options;
  const base = withDefaults(options.settings);
  const variants = games.map((game) => ({ ...base, game }));
  const setups = variants.flatMap((settings) =>
    harnesses.map((harness) => checkPlan({ settings, harnesses: [harness] }).setup),
  );
  const seeded = range(episodes).flatMap((offset) =>
    variants.map((settings) => ({ ...settings, seed: base.seed + offset })),
  );
  const {
    format,
    opening,
    maxTurns,
    opponent,
    takeback,
    listLegal,
    think,
    level = null,
    replies = 'strict',
    wording,
    game,
    notation,
    ...rest
  } = base;
  // RAGEN has other defaults than the other formats, and may share their folder.
  const own = (name: string): string => (format === 'ragen' ? `${name} (ragen)` : name);
  const fixed = {
    [own('opening')]: opening,
    [own('max-turns')]: maxTurns,
    [own('think')]: think,
    [own('list-legal')]: listLegal,
    opponent,
    takeback,
    level,
    [own('replies')]: replies,
  };
  return {
    kind: 'rollouts',
    seed: base.seed,
    unit: 'episodes',
    together: harnesses.length,
    settings: { games, notation, harnesses, episodes, format, ...rest, ...fixed },
    fixed: { ...fixed, ...pluginSources() },
    wording: Object.assign({}, ...setups.map((setup) => setup.wording)),
    size: () => ({
      records: seeded.length * harnesses.length,
      tokens: seeded.length * (600 + 30 * maxTurns * harnesses.length),
    }),
    describe: () => [
      `${games.join(', ')}; seeds ${base.seed} to ${base.seed + episodes - 1}; at most ${plural(maxTurns, 'turn')}`,
      `format: ${format}; notation: ${notation}; harnesses: ${harnesses.join(', ')}`,
      `${plural(seeded.length * harnesses.length, 'episode')} for each model`,
    ],
    check(model) {
      for (const harness of harnesses) startEpisode(model, { settings: variants[0], harnesses: [harness] });
    },
    samples: () => [{ format, requests: sampleOf({ settings: variants[0], harnesses: harnesses.slice(-1) }) }],
    open: (folder) => ({
      // A seed's harnesses play side by side, so they share both their passes and what their contexts have in common.
      *jobs(info) {
        for (const [part, settings] of seeded.entries())
          for (const harness of harnesses)
            yield { part, ...jobOf(settings, harness, info, folder, options.probabilities) };
      },
    }),
  };
}
