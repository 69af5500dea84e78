// Where the engine's time goes, by the runtime's own profile of each operator. Profiling itself slows short passes.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { groupBy, range, sum } from '../dist/src/core/lists.js';
import { resolveCheckpoint } from '../dist/src/engine/checkpoint/resolve.js';
import { openWeights } from '../dist/src/engine/checkpoint/weights.js';
import { gainsFromWidening, usualPlacement } from '../dist/src/engine/devices/placement.js';
import { cacheBytesFor } from '../dist/src/engine/memory.js';
import { Network } from '../dist/src/engine/network.js';
import { Scorer } from '../dist/src/engine/scorer.js';
import { loadLocalModel } from '../dist/src/models/load.js';
import { scoringRequest } from '../dist/src/models/local.js';
import { ENGINE_OPTIONS, text } from './options.mjs';
import { gamesProbe, growingPrompt } from './workloads.mjs';

const { values } = parseArgs({
  options: {
    ...ENGINE_OPTIONS,
    only: text('games,token'),
    scenes: text('3'),
  },
});
const { device } = values;

const model = await loadLocalModel(values.model, { device: 'cpu', threads: 1 });
const { architecture } = model;
const scenes = [];
for (const scene of (await gamesProbe(1)).slice(0, Number(values.scenes))) {
  const tokenized = await Promise.all(scene.map((request) => model.tokenize(request)));
  scenes.push(tokenized.map(scoringRequest));
}
model.close();

/** Each is a list of calls to the scorer, of which the first is a warm-up. */
const work = {
  games: [[{ ids: Int32Array.from(range(8)), wants: [{ at: 7 }] }], ...scenes],
  token: growingPrompt(512, 16).map((ids) => [{ ids: Int32Array.from(ids), wants: [{ at: ids.length - 1 }] }]),
};

async function profile(name, [warmUp, ...calls]) {
  const folder = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
  const placement = { ...usualPlacement(device, Number(values.threads)), profile: join(folder, 'profile') };
  placement.widen ||= gainsFromWidening(placement, architecture);
  const weights = await openWeights((await resolveCheckpoint(values.model)).folder);
  const network = await Network.open(architecture, weights, placement);
  const scorer = new Scorer(network, cacheBytesFor(architecture, 2048));
  await scorer.run(warmUp, () => {});
  const before = { ...scorer.counts };
  const started = performance.now();
  for (const requests of calls) await scorer.run(requests, () => {});
  const total = performance.now() - started;
  await network.close();

  const events = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
  rmSync(folder, { recursive: true });
  const passes = events.filter((event) => event.name === 'model_run').slice(before.passes);
  const operators = events.filter((event) => event.name.endsWith('_kernel_time') && event.ts >= passes[0].ts);
  const milliseconds = (some) => sum(some.map(({ dur }) => dur)) / 1000;
  const shares = [...groupBy(operators, ({ args }) => args.op_name)].map(([type, some]) => [type, milliseconds(some)]);
  shares.push(['between operators', milliseconds(passes) - milliseconds(operators)]);
  shares.push(['outside the runtime', total - milliseconds(passes)]);
  console.log(
    `${name}: ${total.toFixed(0)} ms for ${scorer.counts.tokens - before.tokens} tokens in ${passes.length} passes`,
  );
  for (const [type, ms] of shares.sort((a, b) => b[1] - a[1])) {
    if (ms >= total / 200) console.log(`${((100 * ms) / total).toFixed(1).padStart(7)}%  ${type}`);
  }
}

for (const name of values.only.split(',')) await profile(name, work[name]);
