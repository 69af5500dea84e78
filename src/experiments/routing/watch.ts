/** One online run as an episode, `true` beside `flipped`. It is the batch's run of the same number. */
import { wordingHash } from '../../../transcripts/wording.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { EPISODE_FORMAT, EPISODE_VERSION } from '../../core/events.ts';
import { checkPrompt, type Model } from '../../models/model.ts';
import type { LiveEpisode } from '../../store/episodes.ts';
import type { RoutingEvent, RoutingHeader } from '../../store/routing-log.ts';
import type { Watch } from '../experiment.ts';
import { ONLINE_TRIALS, onlineRun, promptFor, type RoutingSetup } from './ask.ts';
import { chosenSetup, type routingOptions } from './options.ts';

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

function startWatch(model: Model, setup: RoutingSetup, seed: number): LiveEpisode {
  checkPrompt(model, promptFor(setup, [], 'true', setup.task.stream(seed, ONLINE_TRIALS)[0]));
  const header: RoutingHeader = {
    type: 'header',
    format: EPISODE_FORMAT,
    version: EPISODE_VERSION,
    kind: 'routing',
    title: setup.task.subject === 'task' ? 'Your task' : 'Routing',
    ...model.info,
    wordingHash: wordingHash(setup.wording),
    seed,
    temperature: setup.temperature,
    trials: ONLINE_TRIALS,
    choices: setup.task.choices,
    lanes: [{ labels: 'true' }, { labels: 'flipped' }],
  };
  return { kind: 'routing', header, events: inStep(model, setup, header) };
}

export const prepareWatch: Watch<typeof routingOptions>['prepare'] = async (choices, notify) => {
  if (choices.temperature.length > 1) throw new InputError('--watch takes one temperature.');
  const setup = await chosenSetup(choices, notify);
  return (model, signal) => startWatch(model, { ...setup, signal }, choices.seed ?? 1);
};
