/** Holds a GPU to the CPU: first on a small random decoder, which also shows its speed, and then on the real model. */

import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RunError } from '../../core/errors.ts';
import { range } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import type { Weights } from '../checkpoint/weights.ts';
import type { Architecture } from '../families/architecture.ts';
import { llama } from '../families/llama.ts';
import { Network } from '../network.ts';
import { plainPass } from '../plain.ts';
import {
  AGREEMENT,
  type Device,
  type DeviceTrial,
  type Distribution,
  type Placement,
  type Request,
} from '../protocol.ts';
import { GPU_PASS_TOKENS } from '../scorer.ts';
import { usualPlacement } from './placement.ts';

const TOKENS = 128;
const COMPARED_TOKENS = 8;

const model = llama.describe({
  num_hidden_layers: 2,
  hidden_size: 512,
  intermediate_size: 1536,
  num_attention_heads: 8,
  num_key_value_heads: 2,
  vocab_size: 512,
});

/** More than any one of the model's tensors holds. */
const NOISE = 2 ** 20;

/** Every tensor is a stretch of one file of noise. Gains near 1 keep the values from dying away. */
function randomWeights(path: string): Weights {
  const random = seeded('trial');
  const gains = new Float32Array(model.hidden).fill(1);
  const noise = Float32Array.from({ length: 2 * NOISE }, () => 0.16 * random.float() - 0.08);
  // Logits spread over tens of nats, so that products rounded as TF32 or float16 rounds them would show.
  const wide = noise.subarray(0, model.vocabulary * model.hidden).map((value) => 6 * value);
  writeFileSync(path, Buffer.concat([gains, wide, noise].map(({ buffer }) => new Uint8Array(buffer))));
  return {
    take(name, shape) {
      let start = gains.length + wide.length + 16 * seeded(name).below(NOISE / 16);
      if (name === 'lm_head.weight') start = gains.length;
      if (shape.length === 1) start = 0;
      return { path, offset: 4 * start, dtype: 'F32', shape };
    },
    lowRank: () => undefined,
    checkAllTaken() {},
  };
}

function countingUp({ vocabulary }: Architecture, tokens: number, scored: number): Request {
  const ids = Int32Array.from(range(tokens), (index) => index % vocabulary);
  return { ids, wants: range(scored).map((at) => ({ at, ids: [at + 1] })) };
}

function largestDifference(rows: Distribution[], others: Distribution[]): number {
  return Math.max(...rows.map(({ logprobs }, index) => Math.abs(logprobs[0] - others[index].logprobs[0])));
}

async function timedPass(weights: Weights, placement: Placement): Promise<{ rows: Distribution[]; ms: number }> {
  const network = await Network.open(model, weights, placement);
  const request = countingUp(model, TOKENS, TOKENS);
  // The first pass compiles shaders and picks kernels.
  await plainPass(network, request);
  const started = performance.now();
  const rows = await plainPass(network, request);
  const ms = performance.now() - started;
  await network.close();
  return { rows, ms };
}

export async function runTrial(device: Device, threads: number): Promise<DeviceTrial> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'backfire-')));
  try {
    const weights = randomWeights(join(folder, 'weights'));
    const tried = await timedPass(weights, usualPlacement(device, threads));
    const cpu = await timedPass(weights, usualPlacement('cpu', threads));
    return { difference: largestDifference(tried.rows, cpu.rows), ms: tried.ms, cpuMs: cpu.ms };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Refuses a GPU on which the real model does not run, or gives other scores than on the CPU. */
export async function checkAgainstCpu(network: Network, weights: Weights): Promise<void> {
  const { model: real, placement } = network;
  // As wide as a real pass, so that a GPU with too little memory fails here. The CPU needs only its first tokens.
  const rows = await plainPass(
    network,
    countingUp(
      real,
      Math.min(GPU_PASS_TOKENS, real.window, real.rotary.global.long?.over ?? real.window),
      COMPARED_TOKENS,
    ),
  );
  const cpu = await Network.open(real, weights, usualPlacement('cpu', placement.threads));
  const expected = await plainPass(cpu, countingUp(real, COMPARED_TOKENS, COMPARED_TOKENS));
  await cpu.close();
  const difference = largestDifference(rows, expected);
  if (!(difference <= AGREEMENT))
    throw new RunError(`Its scores differ from the CPU's by ${difference.toExponential(1)} nats.`);
}
