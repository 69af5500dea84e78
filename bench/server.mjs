// The games probe through a running server: as Backfire sends it, against one plain request for each score.
import { parseArgs } from 'node:util';
import { loadModel } from '../dist/src/models/backends.js';
import { text } from './options.mjs';
import { gamesProbe } from './workloads.mjs';

const { values } = parseArgs({ options: { model: text('llamacpp:local'), 'base-url': text(), scenes: text('3') } });
const batches = (await gamesProbe(1)).slice(0, Number(values.scenes));
const model = await loadModel(values.model, { baseUrl: values['base-url'] });

async function time(name, work) {
  const started = performance.now();
  const scores = await work();
  console.log(`${name.padEnd(46)}${((performance.now() - started) / 1000).toFixed(1).padStart(7)} s`);
  return scores.map(({ logprob }) => logprob);
}

async function oneByOne() {
  const scores = [];
  for (const request of batches.flat()) scores.push(...(await model.score([request], { cache: false })));
  return scores;
}

console.log(`${batches.flat().length} scores on ${Object.values(model.info.server).join(', ')}`);
const ordered = await time('Ordered, and side by side', async () =>
  (await Promise.all(batches.map((batch) => model.score(batch)))).flat(),
);
const plain = await time('One request each, with no cache', oneByOne);
const gap = Math.max(...ordered.map((logprob, index) => Math.abs(logprob - plain[index])));
console.log(`The scores differ by at most ${gap.toExponential(1)} nats.`);
