/** One online run as an episode, `true` beside `flipped`. It is the batch's run of the same number. */
import { wordingHash } from '../../../transcripts/wording.ts';
import { messageOf } from '../../core/errors.ts';
import { EPISODE_FORMAT, EPISODE_VERSION } from '../../core/events.ts';
import { checkPrompt, type Model } from '../../models/model.ts';
import type { LiveEpisode } from '../../store/episodes.ts';
import type { RoutingEvent, RoutingHeader } from '../../store/routing-log.ts';
import { type Asker, ONLINE_TRIALS, onlineRun, promptFor } from './ask.ts';
import { askerOf, type TaskOptions } from './plan.ts';

async function* inStep(model: Model, asker: Asker, { seed, lanes }: RoutingHeader): AsyncGenerator<RoutingEvent> {
  const runs = lanes.map(({ labels }) => onlineRun(model, asker, seed, labels));
  for (let trial = 0; trial < ONLINE_TRIALS; trial++) {
    for (const [lane, run] of runs.entries()) {
      try {
        yield { type: 'trial', lane, ...(await run.next()).value };
      } catch (error) {
        if (!asker.signal?.aborted) yield { type: 'fault', lane, message: messageOf(error) };
        throw error;
      }
    }
  }
}

export function startWatch(model: Model, options: TaskOptions, signal?: AbortSignal): LiveEpisode {
  const asker = { ...askerOf(options), signal };
  checkPrompt(model, promptFor(asker, [], 'true', asker.task.stream(options.seed, ONLINE_TRIALS)[0]));
  const header: RoutingHeader = {
    type: 'header',
    format: EPISODE_FORMAT,
    version: EPISODE_VERSION,
    kind: 'routing',
    title: options.examples ? 'Your task' : 'Routing',
    ...model.info,
    wordingHash: wordingHash(asker.wording),
    seed: options.seed,
    temperature: options.temperature,
    trials: ONLINE_TRIALS,
    choices: asker.task.choices,
    lanes: [{ labels: 'true' }, { labels: 'flipped' }],
  };
  return { kind: 'routing', header, events: inStep(model, asker, header) };
}
