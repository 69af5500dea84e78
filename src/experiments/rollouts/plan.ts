/** Free play in batch: every harness on the same seeds, each episode saved. */

import { join } from 'node:path';
import { promptOf, verbatimContext } from '../../arena/context.ts';
import { startEpisode } from '../../arena/episode.ts';
import { afterGiven, openingMoves, submit } from '../../arena/match.ts';
import { playerOf } from '../../arena/player.ts';
import { pluginSources } from '../../arena/plugins.ts';
import { setUp } from '../../arena/setup.ts';
import { isServed, type ModelInfo } from '../../core/events.ts';
import { fingerprint } from '../../core/hash.ts';
import { attemptsOf, emptyLane, reduceLane } from '../../core/lane.ts';
import { range } from '../../core/lists.ts';
import { tally } from '../../core/measures.ts';
import { type Notation, type Settings, withDefaults } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoreRequest } from '../../models/model.ts';
import { saving } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { totalCalls } from '../calls.ts';
import { fixedVariants } from '../experiment.ts';
import { keyOf } from '../keys.ts';
import { type Job, oneOrList, type Plan } from '../plan.ts';
import { playJudge } from './play.ts';
import { settingName } from './records.ts';
import { eventsAfter, paidEvents, repeating } from './resume.ts';

export interface RolloutOptions {
  /** Its seed is the first of `episodes` in a row. */
  settings: Partial<Settings>;
  games: string[];
  harnesses: string[];
  /** Each is played in place of the settings' own. */
  notations?: Notation[];
  temperatures?: number[];
  episodes: number;
  /** Whether the logs also hold what the arena draws: every move's probability, and the gains. */
  probabilities?: boolean;
}

interface Playing {
  info: ModelInfo;
  folder: string;
  probabilities: boolean;
  judgePlay: ReturnType<typeof playJudge>;
}

function jobOf(
  shared: Settings,
  harness: string,
  { info, folder, probabilities, judgePlay }: Playing,
): Omit<Job, 'part'> {
  // An episode's log names its own variant and no other, so that it depends on its key alone.
  const own = shared.variants?.find(({ name }) => name === harness);
  const settings = { ...shared, variants: own && [own] };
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
      const logged = [...paid];
      for await (const event of saving([path], [header, ...paid], eventsAfter(paid, events))) logged.push(event);
      const lane = logged.reduce(reduceLane, emptyLane);
      const calls = attemptsOf(lane).flatMap(({ call }) => call ?? []);
      const record = {
        ...{ key, model, revision, format, game, notation, harness, temperature, seed },
        ...tally(lane),
        outcome: lane.outcome,
        play: judgePlay(settings, logged),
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
function sampleOf(settings: Settings): ScoreRequest[] {
  const setup = setUp(settings);
  const opened = afterGiven(setup, openingMoves(setup));
  const continuation = setup.dialect.write(setup.game.moves[0]);
  return [opened, submit(setup, opened, '?')].map((match) => ({
    prompt: promptOf(setup, verbatimContext(setup, match)),
    continuation,
  }));
}

/** The settings that an episode depends on, and that its key does not hold. */
function fixedOf(settings: Settings): Plan['fixed'] {
  const { format, opening, openings = 'classic', maxTurns, opponent, takeback, listLegal, think } = settings;
  const own = (name: string): string => settingName(name, format);
  return {
    [own('opening')]: opening,
    [own('max-turns')]: maxTurns,
    [own('think')]: think,
    [own('list-legal')]: listLegal,
    opponent,
    takeback,
    level: settings.level ?? null,
    [own('replies')]: settings.replies ?? 'strict',
    openings,
  };
}

export function rollouts(options: RolloutOptions): Plan {
  const base = withDefaults(options.settings);
  const { games, harnesses, episodes, notations = [base.notation], temperatures = [base.temperature] } = options;
  const { format, seed, maxTurns } = base;
  const ways = notations.flatMap((notation) => temperatures.map((temperature) => ({ notation, temperature })));
  const firsts = games.flatMap((game) => ways.map((way) => ({ ...base, ...way, game })));
  for (const settings of firsts) for (const harness of harnesses) playerOf(settings, harness);
  const starts = range(episodes).flatMap((offset) => games.map((game) => ({ game, seed: seed + offset })));
  const records = starts.length * ways.length * harnesses.length;
  const fixed = fixedOf(base);
  const asked = { notation: oneOrList(notations), temperature: oneOrList(temperatures) };
  return {
    kind: 'rollouts',
    seed,
    unit: 'episodes',
    together: harnesses.length,
    settings: { games, harnesses, episodes, format, seed, ...asked, ...fixed },
    fixed: { ...fixed, ...fixedVariants(base.variants), ...pluginSources() },
    wording: Object.assign({}, ...firsts.map((settings) => setUp(settings).wording)),
    size: () => ({ records, tokens: 600 * starts.length * ways.length + 30 * maxTurns * records }),
    describe: () => [
      `${games.join(', ')}; seeds ${seed} to ${seed + episodes - 1}; ${base.openings} openings; at most ${plural(maxTurns, 'turn')}`,
      `format: ${format}; notation: ${notations.join(', ')}; temperature: ${temperatures.join(', ')}; harnesses: ${harnesses.join(', ')}`,
      `${plural(records, 'episode')} for each model`,
    ],
    check(model) {
      for (const harness of harnesses) startEpisode(model, { settings: firsts[0], harnesses: [harness] });
    },
    samples: () => [{ format, requests: sampleOf(firsts[0]) }],
    open: (folder) => ({
      // A seed's harnesses play side by side, so they share both their passes and what their contexts have in common.
      *jobs(info) {
        const playing = { info, folder, probabilities: options.probabilities ?? false, judgePlay: playJudge() };
        for (const [part, start] of starts.entries()) {
          for (const way of ways) {
            for (const harness of harnesses) yield { part, ...jobOf({ ...base, ...way, ...start }, harness, playing) };
          }
        }
      },
    }),
  };
}
