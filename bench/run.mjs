// Backfire and its peers on the same requests, threads and machine. docs/performance.md has the method.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range, sum } from '../dist/src/core/lists.js';
import { hardware } from '../dist/src/experiments/runner.js';
import { AGREEMENT, loadLocalModel } from '../dist/src/models/load.js';
import { bestMatrixProduct, neededFlops } from './flops.mjs';
import { ENGINE_OPTIONS, text } from './options.mjs';
import { startPyTorch, timeFirstToken, timeLlamaCpp } from './peers.mjs';
import { GAME_ROLLOUTS, gamesProbe, growingPrompt, playRollouts, toolProbe } from './workloads.mjs';

const { values } = parseArgs({
  options: {
    ...ENGINE_OPTIONS,
    python: text('python3'),
    only: text('games,tools,rollouts,episode,token,first,memory'),
    items: text(),
    gguf: text(),
    'llama-bench': text('llama-bench'),
    'in-place': { type: 'boolean' },
    scenes: text('9'),
    episodes: text('3'),
    'no-peer': { type: 'boolean' },
  },
});
// PyTorch has no WebGPU, so CUDA is the peer of both GPU devices.
const peerDevice = values.device === 'cpu' ? 'cpu' : 'cuda';
const options = { ...values, llamaBench: values['llama-bench'], peerDevice };
const threads = Number(values.threads);
const [PROMPT, TOKENS, SAMPLE] = [512, 48, 6];

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const row = (name, ours, theirs, ratio = '') =>
  console.log(`${name.padEnd(52)}${ours.padStart(11)}${theirs.padStart(11)}${ratio.padStart(9)}`);
const inSeconds = (seconds) => (seconds < 1 ? `${(1000 * seconds).toFixed(1)} ms` : `${seconds.toFixed(2)} s`);
const inMegabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;
const compare = (name, ours, theirs) =>
  row(name, inSeconds(ours), theirs ? inSeconds(theirs) : '', theirs ? `${(theirs / ours).toFixed(2)}×` : '');

let worst = 0;
function agree(ours, theirs) {
  worst = theirs ? ours.reduce((most, value, index) => Math.max(most, Math.abs(value - theirs[index])), worst) : worst;
  if (!(worst <= AGREEMENT)) throw new Error(`The scores differ by ${worst} nats.`);
}

/** Each measurement has a new engine, so none finds another's work in the cache. */
async function measure(cacheTokens, work, isBatch = true) {
  const longRun = values['in-place'] ? false : isBatch || undefined;
  const model = await loadLocalModel(values.model, { device: values.device, threads, cacheTokens, longRun });
  try {
    await model.score([{ prompt: { prompt: 'Warm up' }, continuation: ' now' }]);
    const started = performance.now();
    const result = await work(model);
    return { result, model, seconds: (performance.now() - started) / 1000, ...(await model.usage()) };
  } finally {
    model.close();
  }
}

const scoreAll = (batches) =>
  measure(2048, async (model) => {
    const scores = [];
    for (const batch of batches) scores.push(...(await model.score(batch)).map(({ logprob }) => logprob));
    return scores;
  });

async function probe(name, batches) {
  const ours = await scoreAll(batches);
  const requests = await Promise.all(batches.flat().map((request) => ours.model.tokenize(request)));
  const reused = await peer?.ask({ do: 'score', requests, reuse: true });
  agree(ours.result, reused?.scores);
  compare(`${name}, ${requests.length} requests: with prefix reuse`, ours.seconds, reused?.seconds);
  const sampled = range(SAMPLE).map((index) => Math.floor(((index + 0.5) * requests.length) / SAMPLE));
  const plain = await peer?.ask({ do: 'score', requests: sampled.map((index) => requests[index]), reuse: false });
  const length = (some) => sum(some.map(({ context, continuation }) => context.length + continuation.length));
  agree(
    sampled.map((index) => ours.result[index]),
    plain?.scores,
  );
  if (plain)
    compare(
      `  without reuse, scaled from ${SAMPLE}`,
      ours.seconds,
      (plain.seconds * length(requests)) / length(sampled.map((index) => requests[index])),
    );
  const rate = neededFlops(ours.model.architecture, requests) / ours.seconds;
  row(
    '  needed GFLOP/s, and the best matrix product',
    (rate / 1e9).toFixed(0),
    (peak / 1e9).toFixed(0),
    `${Math.round((100 * rate) / peak)}%`,
  );
  const bothProcesses = ours.peakBytes + 1024 * process.resourceUsage().maxRSS;
  row('  peak memory of all processes', inMegabytes(bothProcesses), reused ? inMegabytes(reused.peakBytes) : '');
}

async function rollouts(name, choices, together) {
  const ours = await measure(16_384, (model) => playRollouts(model, choices, together));
  const theirs = await peer?.ask({ do: 'decode', steps: ours.result.map(({ ids }) => ids) });
  agree(
    ours.result.map(({ logprob }) => logprob),
    theirs?.scores,
  );
  compare(name, ours.seconds, theirs?.seconds);
  console.log(`  ${ours.result.length} tokens written and ${ours.tokens} computed, in ${ours.passes} passes`);
}

const benchmarks = {
  games: async () => probe('Games probe', (await gamesProbe(1)).slice(0, Number(values.scenes))),
  tools: async () =>
    values.items
      ? probe('Tool-call probe', await toolProbe(values.items, 16))
      : console.log('The tool-call probe needs --items FILE.'),
  rollouts: () => rollouts('Rollouts, 15 episodes', GAME_ROLLOUTS),
  episode: () =>
    rollouts(
      `${values.episodes} tool episodes in turn`,
      { game: ['tools'], harness: ['verbatim'], episodes: Number(values.episodes) },
      1,
    ),
  async token() {
    const steps = growingPrompt(PROMPT, TOKENS);
    const { result } = await measure(
      2048,
      async (model) => {
        const timed = [];
        for (const ids of steps) {
          const started = performance.now();
          const [[{ top }]] = await model.run([{ ids: Int32Array.from(ids), wants: [{ at: ids.length - 1 }] }]);
          timed.push({ seconds: (performance.now() - started) / 1000, logprob: top[0].logprob });
        }
        return timed;
      },
      false,
    );
    const theirs = await peer?.ask({ do: 'decode', steps });
    const ours = median(result.slice(1).map(({ seconds }) => seconds));
    agree(
      result.map(({ logprob }) => logprob),
      theirs?.scores,
    );
    compare(`One token after ${PROMPT}`, ours, theirs && median(theirs.times.slice(1)));
    if (values.gguf)
      compare('  against llama.cpp in float32', ours, timeLlamaCpp(options, values.gguf, PROMPT, TOKENS));
  },
  async first() {
    // Two copies of a large model in PyTorch would not fit in memory. No later row needs the first.
    peer?.close();
    const home = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
    const main = 'dist/src/cli/main.js';
    const { messages } = JSON.parse(execFileSync(process.execPath, [main, 'prompt']));
    const runs = [];
    for (const _ of range(3)) {
      const args = [main, 'play', '--json', '--model', values.model, '--device', values.device, '--threads', threads];
      const ours = await timeFirstToken(process.execPath, args, { BACKFIRE_HOME: home });
      const theirs =
        peer &&
        (await timeFirstToken(values.python, [
          'bench/peer.py',
          'first',
          values.model,
          threads,
          peerDevice,
          JSON.stringify(messages),
        ]));
      agree([ours.logprob], theirs && [theirs.logprob]);
      runs.push([ours.seconds, theirs?.seconds]);
    }
    rmSync(home, { recursive: true });
    compare('From the command to the first token', ...[0, 1].map((side) => median(runs.map((run) => run[side]))));
  },
  async memory() {
    const batches = await gamesProbe(1);
    const [short, long] = [await scoreAll(batches), await scoreAll(await gamesProbe(10))];
    row(
      'Peak memory: the games probe, and ten times as long',
      inMegabytes(short.peakBytes),
      inMegabytes(long.peakBytes),
      `${(long.peakBytes / short.peakBytes).toFixed(2)}×`,
    );
  },
};

// The first load downloads the model, and is not timed.
await measure(0, () => {});
const peer = values['no-peer'] ? undefined : startPyTorch(options, values.model);
const peak = Math.max((await peer?.ask({ do: 'matmul' }))?.flops ?? 0, await bestMatrixProduct(threads));
console.log(`${values.model} on ${values.device}, ${threads} threads; ${hardware()}\n`);
row('', 'Backfire', 'peer', 'ratio');
try {
  for (const [name, run] of Object.entries(benchmarks)) if (values.only.split(',').includes(name)) await run();
} finally {
  peer?.close();
}
if (peer) console.log(`\nAll scores agree to ${worst.toExponential(1)} nats.`);
