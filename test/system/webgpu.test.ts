/** Needs a Vulkan driver. `.ci/run` points BACKFIRE_VULKAN_DRIVER at SwiftShader, a software one. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { seeded } from '../../src/core/random.ts';
import { blankPast } from '../../src/engine/cache/store.ts';
import { openWeights } from '../../src/engine/checkpoint/weights.ts';
import { tryDevice } from '../../src/engine/devices/choose.ts';
import { readArchitecture } from '../../src/engine/families/index.ts';
import { HIDDEN } from '../../src/engine/graph/attention.ts';
import { GraphBuilder } from '../../src/engine/graph/builder.ts';
import { Network } from '../../src/engine/network.ts';
import { openSession } from '../../src/engine/runtime/open.ts';
import { loadOnFirstOf } from '../../src/models/load.ts';
import { backfire, output } from '../support/cli.ts';
import { altered, checkpoint, fileWith, readJson, scratch, TINY, toLines } from '../support/files.ts';
import { expectClose, expectPyTorchScores, withModel } from '../support/oracle.ts';
import { collect } from '../support/scripted.ts';
import { expectCachedEqualsPlain } from '../support/sequences.ts';

if (process.env.BACKFIRE_VULKAN_DRIVER) process.env.VK_ICD_FILENAMES = process.env.BACKFIRE_VULKAN_DRIVER;

const WEBGPU = { device: 'webgpu' };
const expected = readJson(checkpoint('expected.json'));

/** These differ from another checkpoint only in their files or in the graph's inputs, which the CPU's tests cover. */
const SAME_OPERATORS = [
  'llama2',
  'llama3',
  'mistral',
  'ministral',
  'olmo3',
  'gemma3-multimodal',
  'gpt2-lora',
  'phi3-lora',
  'qwen3_5-lora',
];

/** Each has a close relative that is always run. A software adapter is too slow for all of them in CI. */
const RELATIVES = process.env.BACKFIRE_TEST_LARGE
  ? []
  : ['qwen2', 'smollm3', 'granite3', 'gemma2', 'mistral3', 'gemma4-text'];

// The session is opened with the CPU forbidden, so each of these also shows that no operator falls back to it.
it.each(Object.keys(expected).filter((name) => ![...SAME_OPERATORS, ...RELATIVES].includes(name)))(
  "gives PyTorch's scores for %s",
  (name) => expectPyTorchScores(checkpoint(name), expected[name].slice(-3), WEBGPU),
);

it('refuses a graph with an operator that would fall back to the CPU', async () => {
  const graph = new GraphBuilder();
  const weights = await openWeights(TINY);
  const row = { ...weights.take('norm.weight', [24]), shape: [1, 24] };
  const sum = graph.op('Add', [graph.input('x', 'float32', [1, 24]), graph.stored(row)]);
  graph.output('y', graph.op('LogSoftmax', [sum], { axis: -1 }));
  const settings = { device: 'webgpu', threads: 1, widen: true, resident: [] };
  await expect(openSession(graph.encode(20), settings)).rejects.toThrow('fallback to CPU');
});

it.each([
  ['llama', 120, 6],
  ['lfm2', 120, 2],
  ['qwen3_5', 1024, 2],
])(
  "gives the CPU's plain scores for %s from a cache that stays on the device and is trimmed there",
  (name, cacheTokens, runs) =>
    withModel(checkpoint(name), (cpu) =>
      withModel(checkpoint(name), (gpu) => expectCachedEqualsPlain(gpu, cpu, runs), { ...WEBGPU, cacheTokens }),
    ),
);

it("leaves a pass's keys and values in the GPU's memory", async () => {
  const model = readArchitecture(TINY);
  const network = await Network.open(model, await openWeights(TINY), { device: 'webgpu', threads: 1, widen: true });
  const pass = {
    tokens: [{ id: 5, position: 0 }],
    columns: [0, 0],
    mask: Float32Array.of(HIDDEN, 0),
    parents: [0, 0],
    wants: [],
    past: blankPast(model, network.site, 1),
  };
  expect((await network.forward(pass)).present.map(({ location }) => location)).toEqual(Array(4).fill('gpu-buffer'));
});

it('is compared with the CPU before a run', async () => {
  const folder = scratch();
  const items = fileWith(toLines([{ item_id: 1, goal: 'Find Ada.', failed_action: 'find()', obs_fail: 'TypeError' }]));
  await output(['probe', '--items', items, '--model', TINY, '--device', 'webgpu', '--out', folder]);
  const [{ device, checks }] = readJson(join(folder, 'run.json')).history;
  expect(device).toBe('webgpu');
  expect(checks[0].cpu).toBeLessThan(1e-3);
});

it('is never taken by auto on a software adapter', async () => {
  expect(await tryDevice('webgpu', 2)).toMatch(/software adapter/);
  await withModel(TINY, ({ info }) => expect(info.device).toBe('cpu'), { device: 'auto' });
});

it('is an error, not a fallback, where there is no adapter', async () => {
  const options = {
    input: toLines([{ prompt: 'a', continuation: 'b' }]),
    env: { VK_ICD_FILENAMES: join(scratch(), 'none.json') },
  };
  expect(await backfire(['score', '-', '--model', TINY, '--device', 'webgpu'], options)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('webgpu'),
  });
});

it('names the same likeliest tokens as the CPU, without sorting', async () => {
  const write = (model) =>
    collect(model.generate({ prompt: 'Move:' }, { maxTokens: 4, temperature: 0, seed: [], finish: () => undefined }));
  const texts = (tokens) => tokens.map(({ text, alternatives }) => [text, ...alternatives.map((each) => each.text)]);
  const expectedTexts = texts(await withModel(TINY, write));
  expect(expectedTexts[0].length).toBeGreaterThan(3);
  expect(texts(await withModel(TINY, write, WEBGPU))).toEqual(expectedTexts);
});

/** One random layer of width 1,024 under a tied head of 294,912 rows: 1,152 MiB in float32, as Gemma 3 1B's. */
function withHugeHead() {
  const [vocabulary, width] = [294_912, 1024];
  const config = { vocab_size: vocabulary, hidden_size: width, num_hidden_layers: 1, head_dim: 6 };
  const folder = altered('llama', { 'config.json': config });
  const shapes = {
    'embed_tokens.weight': [vocabulary, width],
    'norm.weight': [width],
    ...Object.fromEntries(
      Object.entries({
        input_layernorm: [width],
        post_attention_layernorm: [width],
        'self_attn.q_proj': [24, width],
        'self_attn.k_proj': [12, width],
        'self_attn.v_proj': [12, width],
        'self_attn.o_proj': [width, 24],
        'mlp.gate_proj': [40, width],
        'mlp.up_proj': [40, width],
        'mlp.down_proj': [width, 40],
      }).map(([name, shape]) => [`layers.0.${name}.weight`, shape]),
    ),
  };
  let end = 0;
  const header = {};
  for (const [name, shape] of Object.entries(shapes)) {
    const start = end;
    end += shape.reduce((bytes, size) => bytes * size, 2);
    header[name] = { dtype: 'BF16', shape, data_offsets: [start, end] };
  }
  const { float } = seeded('head');
  const noise = new Uint32Array(Float32Array.from({ length: 1_000_003 }, () => 0.6 * float() - 0.3).buffer);
  const block = Buffer.from(Uint16Array.from(noise, (bits) => bits >>> 16).buffer);
  const json = JSON.stringify(header).padEnd(4088);
  const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);
  writeFileSync(
    join(folder, 'model.safetensors'),
    Buffer.concat([length, Buffer.from(json), Buffer.alloc(end, block)]),
  );
  return folder;
}

/** On a software adapter, these two take over three minutes. */
const large = it.runIf(process.env.BACKFIRE_TEST_LARGE);

large('scores with a head of over 1 GiB', async () => {
  const folder = withHugeHead();
  const score = (model) => model.score([{ prompt: { prompt: 'Move:' }, continuation: ' U' }]);
  expectClose(await withModel(folder, score, WEBGPU), await withModel(folder, score));
});

large('cuts a long context into passes whose buffers fit, and refuses a plain pass that cannot be cut', async () => {
  const request = { prompt: { prompt: '# . . #\n1'.repeat(900) }, continuation: ' U' };
  const scores = await withModel(TINY, (cpu) => cpu.score([request]));
  await withModel(
    TINY,
    async (gpu) => {
      expectClose(await gpu.score([request]), scores);
      await expect(gpu.score([request], { cache: false })).rejects.toThrow('WebGPU promises 256');
    },
    WEBGPU,
  );
});

it('is kept by auto once the real model has run on it', async () => {
  const model = await loadOnFirstOf(['webgpu', 'cpu'], TINY, {});
  model.close();
  expect([model.info.device, model.notices.size]).toEqual(['webgpu', 0]);
});

it('is checked and timed by doctor --full', async () => {
  expect(await output(['doctor', '--full', '--device', 'webgpu', '--model', TINY])).toMatch(
    /webgpu +loads in .*\n +agrees with the CPU to/,
  );
});
