/** Runs a small random decoder on a device and on the CPU, to see that they agree and which is faster. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import { elementCount } from '../checkpoint/tensor.ts';
import { llama } from '../families/llama.ts';
import { Network } from '../network.ts';
import { plainPass } from '../plain.ts';
import type { Device, Trial } from '../protocol.ts';
import { planWeights } from '../weights/plan.ts';

const TOKENS = 128;

const model = llama.describe({
  num_hidden_layers: 2,
  hidden_size: 512,
  intermediate_size: 1536,
  num_attention_heads: 8,
  num_key_value_heads: 2,
  vocab_size: 512,
});

/** Logits spread over tens of nats, so that products rounded as TF32 or float16 rounds them would show. */
function randomWeights(): Float32Array {
  const random = seeded('trial');
  const noise = Float32Array.from({ length: 65_521 }, () => 2 * random.float() - 1);
  const plan = [...planWeights(model).values()];
  const last = plan[plan.length - 1];
  const values = new Float32Array(last.offset / 4 + elementCount(last.shape));
  for (const weight of plan) {
    const [start, scale] = [weight.offset / 4, weight === last ? 0.5 : 0.08];
    for (let index = start, end = start + elementCount(weight.shape); index < end; index++) {
      values[index] = weight.kind === 'gain' ? 1 : scale * noise[index % noise.length];
    }
  }
  return values;
}

export async function runTrial(device: Device, threads: number): Promise<Trial> {
  const request = { ids: Int32Array.from(range(TOKENS)), wants: range(TOKENS).map((at) => ({ at, ids: [at + 1] })) };
  const folder = mkdtempSync(join(tmpdir(), 'backfire-'));
  const networks: Network[] = [];
  try {
    writeFileSync(join(folder, 'weights'), randomWeights());
    for (const on of [device, 'cpu'] as const)
      networks.push(await Network.open(model, join(folder, 'weights'), on, threads));
  } finally {
    // Windows cannot remove a mapped file, and clears its temporary folder itself.
    if (process.platform !== 'win32') rmSync(folder, { recursive: true });
  }
  const results: { logprobs: number[]; ms: number }[] = [];
  for (const network of networks) {
    // The first pass compiles shaders and picks kernels.
    await plainPass(network, request);
    const started = performance.now();
    const rows = await plainPass(network, request);
    results.push({ logprobs: rows.map(({ logprobs }) => logprobs[0]), ms: performance.now() - started });
  }
  const [tried, cpu] = results;
  const difference = Math.max(...tried.logprobs.map((logprob, index) => Math.abs(logprob - cpu.logprobs[index])));
  return { difference, ms: tried.ms, cpuMs: cpu.ms };
}
