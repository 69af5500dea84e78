/** A real model's speed on one device, and its scores there, to hold against another device's. */
import { range } from '../core/lists.ts';
import { type DeviceChoice, type LoadOptions, loadLocalModel } from '../models/load.ts';
import type { LocalModel } from '../models/local.ts';
import type { ScoreRequest } from '../models/model.ts';

export interface DeviceTimes {
  loadSeconds: number;
  /** Of a prompt of some hundred tokens, and of single tokens after it. */
  promptTokens: number;
  promptSeconds: number;
  tokenSeconds: number;
  peakBytes: number;
  logprobs: number[];
}

const STEPS = 9;

/** Counting, in about half the window and at most some 500 tokens. Each request adds one word to the last one's context. */
function requestsFor(model: LocalModel, opening: string): ScoreRequest[] {
  const prompt = `${opening} ${range(Math.min(120, model.architecture.window >> 4)).join(' ')}`;
  return range(1 + STEPS).map((step) => ({ prompt: { prompt: prompt + ' a'.repeat(step) }, continuation: ',' }));
}

async function timed<T>(work: () => Promise<T>): Promise<{ value: T; seconds: number }> {
  const started = performance.now();
  const value = await work();
  return { value, seconds: (performance.now() - started) / 1000 };
}

export async function timeDevice(name: string, device: DeviceChoice, options: LoadOptions): Promise<DeviceTimes> {
  const { value: model, seconds: loadSeconds } = await timed(() => loadLocalModel(name, { ...options, device }));
  try {
    // The first passes of each shape compile shaders, and read the weights from disk.
    for (const request of requestsFor(model, 'Warm up:').slice(0, 2)) await model.score([request]);
    const requests = requestsFor(model, 'Count:');
    const steps = [];
    for (const request of requests) steps.push(await timed(() => model.score([request])));
    const [prompt, ...tokens] = steps.map(({ seconds }) => seconds);
    return {
      loadSeconds,
      promptTokens: (await model.tokenize(requests[0])).context.length,
      promptSeconds: prompt,
      tokenSeconds: tokens.toSorted((a, b) => a - b)[STEPS >> 1],
      peakBytes: (await model.usage()).peakBytes,
      logprobs: steps.map(({ value: [score] }) => score.logprob),
    };
  } finally {
    model.close();
  }
}
