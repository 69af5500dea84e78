/** The engine's process. It answers calls one at a time, and ends when its parent goes. */

import { InputError, messageOf } from '../core/errors.ts';
import { openWeights, withAdapter } from './checkpoint/weights.ts';
import { readArchitecture } from './families/index.ts';
import { Network } from './network.ts';
import { plainPass } from './plain.ts';
import type {
  Distribution,
  EngineCommand,
  EngineSettings,
  FromChild,
  OnProgress,
  Request,
  ToChild,
} from './protocol.ts';
import { Scorer } from './scorer.ts';

/** By now the first reply is out, and more work is likely. It is a count and not a time, so that runs repeat exactly. */
const PASSES_BEFORE_WIDENING = 12;

let network: Network;
/** The settings of a model that is still to be widened. */
let toWiden: EngineSettings | undefined;
let scorer: Scorer;
let queue: Promise<void> = Promise.resolve();
const open = new Set<number>();

function send(message: FromChild): void {
  // The callback swallows the error of a parent that has just gone; "disconnect" follows.
  process.send?.(message, () => {});
}

async function load(settings: EngineSettings, onProgress: OnProgress): Promise<void> {
  onProgress({ stage: 'load', done: 0, total: 1 });
  const { folder, adapter } = settings;
  const weights = await openWeights(folder, adapter);
  network = await Network.open(await withAdapter(readArchitecture(folder), adapter), weights, settings);
  if (settings.onTrial) await (await import('./devices/trial.ts')).checkAgainstCpu(network, weights);
  scorer = new Scorer(network, settings.cacheBytes);
  toWiden = settings.widenLater ? settings : undefined;
}

async function widenIfDue(): Promise<void> {
  if (!toWiden || scorer.counts.passes < PASSES_BEFORE_WIDENING) return;
  const settings = { ...toWiden, widen: true };
  toWiden = undefined;
  await network.close();
  network = await Network.open(network.model, await openWeights(settings.folder, settings.adapter), settings);
  scorer.network = network;
}

async function run(requests: Request[], plain: boolean, onProgress: OnProgress): Promise<Distribution[][]> {
  const onPass = (done: number): void => onProgress({ stage: 'score', done, total: requests.length });
  await widenIfDue();
  if (!plain) return scorer.run(requests, onPass);
  const answers: Distribution[][] = [];
  for (const request of requests) {
    answers.push(await plainPass(network, request));
    onPass(answers.length);
  }
  return answers;
}

async function answer(call: EngineCommand, onProgress: OnProgress): Promise<unknown> {
  switch (call.type) {
    case 'load':
      return load(call.settings, onProgress);
    case 'trial':
      return (await import('./devices/trial.ts')).runTrial(call.device, call.threads);
    case 'run':
      return run(call.requests, call.plain, onProgress);
    case 'usage':
      return { ...scorer.counts, cachedBytes: scorer.cachedBytes, peakBytes: process.resourceUsage().maxRSS * 1024 };
  }
}

async function serve(id: number, call: EngineCommand): Promise<void> {
  const stopIfCancelled = (): void => {
    if (!open.has(id)) throw new Error('Cancelled.');
  };
  try {
    stopIfCancelled();
    const value = await answer(call, (progress) => {
      stopIfCancelled();
      send({ id, type: 'progress', progress });
    });
    send({ id, type: 'result', value });
  } catch (error) {
    send({ id, type: 'error', message: messageOf(error), badInput: error instanceof InputError });
  }
  open.delete(id);
}

process.on('message', (message: ToChild) => {
  if (message.type === 'cancel') open.delete(message.id);
  else {
    open.add(message.id);
    queue = queue.then(() => serve(message.id, message));
  }
});

// Nothing here needs saving, and ONNX Runtime's own teardown can abort on macOS.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
if (!process.connected) process.kill(process.pid, 'SIGKILL');
