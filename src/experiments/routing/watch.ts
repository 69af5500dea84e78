/** One online run as an episode, `true` beside `flipped`. It is the batch's run of the same number. */
import { wordingHash } from '../../../transcripts/wording.ts';
import { messageOf } from '../../core/errors.ts';
import { EPISODE_FORMAT, EPISODE_VERSION } from '../../core/events.ts';
import { checkPrompt, type Model } from '../../models/model.ts';
import type { LiveEpisode } from '../../store/episodes.ts';
import type { RoutingEvent, RoutingHeader } from '../../store/routing-log.ts';
import { ONLINE_TRIALS, onlineRun, promptFor, type RoutingSetup } from './ask.ts';
import { routingSetupOf, type TaskOptions } from './plan.ts';

async function* inStep(
  model: Model,
  setup: RoutingSetup,
  { seed, lanes }: RoutingHeader,
): AsyncGenerator<RoutingEvent> {
  const runs = lanes.map(({ labels }) => onlineRun(model, setup, seed, labels));
  for (let trial = 0; trial < ONLINE_TRIALS; trial++) {
    for (const [lane, run] of runs.entries()) {
      try {
        yield { type: 'trial', lane, ...(await run.next()).value };
      } catch (error) {
        if (!setup.signal?.aborted) yield { type: 'fault', lane, message: messageOf(error) };
        throw error;
      }
    }
  }
}

export function startWatch(model: Model, options: TaskOptions, signal?: AbortSignal): LiveEpisode {
  const setup = { ...routingSetupOf(options), signal };
  checkPrompt(model, promptFor(setup, [], 'true', setup.task.stream(options.seed, ONLINE_TRIALS)[0]));
  const header: RoutingHeader = {
    type: 'header',
    format: EPISODE_FORMAT,
    version: EPISODE_VERSION,
    kind: 'routing',
    title: options.examples ? 'Your task' : 'Routing',
    ...model.info,
    wordingHash: wordingHash(setup.wording),
    seed: options.seed,
    temperature: options.temperature,
    trials: ONLINE_TRIALS,
    choices: setup.task.choices,
    lanes: [{ labels: 'true' }, { labels: 'flipped' }],
  };
  return { kind: 'routing', header, events: inStep(model, setup, header) };
}
