import {
  copyFileSync,
  cpSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readArchitecture } from '../../src/engine/families/index.ts';
import { checkFits } from '../../src/engine/memory.ts';
import { loadLocalModel } from '../../src/models/load.ts';
import { altered, checkpoint, fileWith, REAL_MODEL, readJson, scratch, TINY } from '../support/files.ts';
import { expectPyTorchScores } from '../support/oracle.ts';

const expected = readJson(checkpoint('expected.json'));

describe('against PyTorch transformers', () => {
  it.each(Object.keys(expected))('%s', (name) => expectPyTorchScores(checkpoint(name), expected[name]));

  it.each(Object.keys(expected).filter((name) => existsSync(checkpoint(`${name}/config.v4.json`))))(
    '%s with a transformers 4 config',
    (name) => {
      const folder = altered(name);
      copyFileSync(join(folder, 'config.v4.json'), join(folder, 'config.json'));
      return expectPyTorchScores(folder, expected[name]);
    },
  );

  it("phi3 with a config that names its makers' code", () => {
    const config = {
      auto_map: { AutoModelForCausalLM: 'microsoft/Phi-4-mini-instruct--modeling_phi3.Phi3ForCausalLM' },
    };
    return expectPyTorchScores(altered('phi3', { 'config.json': config }), expected.phi3);
  });

  it.each([
    ['gemma4-text', { per_layer_config: undefined, global_head_dim: 16, num_global_key_value_heads: 1 }],
    ['granite4-mamba', { layer_types: ['mamba', 'attention', 'mamba'], time_step_limit: undefined }],
  ])('%s as its makers spell its config', (name, config) =>
    expectPyTorchScores(altered(name, { 'config.json': config }), expected[name]),
  );

  it('olmo3 with one flat rope', () => {
    const { full_attention: flat } = readJson(checkpoint('olmo3/config.json')).rope_parameters;
    return expectPyTorchScores(altered('olmo3', { 'config.json': { rope_parameters: flat } }), expected.olmo3);
  });

  it("an adapter beside its base's weights, whatever base it names", () => {
    const folder = altered('llama-lora', { 'adapter_config.json': { base_model_name_or_path: null } });
    cpSync(TINY, folder, { recursive: true });
    return expectPyTorchScores(folder, expected['llama-lora']);
  });

  it.each(['added_tokens.json', 'tokenizer_config.json'])(
    'an adapter whose added tokens are only in %s',
    async (file) => {
      const folder = altered('llama-added');
      const { added_tokens: tokens } = readJson(join(folder, 'tokenizer.json'));
      rmSync(join(folder, 'tokenizer.json'));
      await expect(loadLocalModel(folder)).rejects.toThrow('no tokenizer.json that says which');
      const contents = {
        'added_tokens.json': Object.fromEntries(tokens.map(({ content, id }) => [content, id])),
        'tokenizer_config.json': {
          added_tokens_decoder: Object.fromEntries(tokens.map(({ id, ...rest }) => [id, rest])),
        },
      };
      writeFileSync(join(folder, file), JSON.stringify(contents[file]));
      await expectPyTorchScores(folder, expected['llama-added']);
    },
  );

  it('from links into another folder, writing nothing, with a cache that cannot be written', async () => {
    const folder = scratch();
    const blobs = altered('llama3');
    for (const [index, name] of readdirSync(blobs).entries())
      (index % 2 ? symlinkSync : linkSync)(join(blobs, name), join(folder, name));
    vi.stubEnv('BACKFIRE_CACHE', fileWith('no folder can be made here'));
    onTestFinished(vi.unstubAllEnvs);
    await expectPyTorchScores(folder, expected.llama3);
    expect(readdirSync(folder)).toEqual(readdirSync(blobs));
  });

  it(REAL_MODEL, () => expectPyTorchScores(REAL_MODEL, readJson('test/fixtures/real-model.json')[REAL_MODEL]));
});

describe('refuses by name', () => {
  it.each([
    ['llama', { model_type: 'mamba' }, /family "mamba" is not supported.*\n.*server.*\n {2}vllm serve /],
    ['lfm2', { model_type: 'lfm2_moe', num_experts: 32 }, /"lfm2_moe" model is a mixture of experts/],
    ['mistral3', { text_config: { model_type: 'mistral4' } }, /text part is "mistral4"/],
    ['mistral3', { quantization_config: { quant_method: 'fp8' } }, /quantized \(fp8\).*\n.*server/],
    ['gemma4-text', { enable_moe_block: true }, /mixture of experts/],
    ['gemma4-text', { use_bidirectional_attention: 'all' }, /bidirectional/],
    ['gemma4-text', { per_layer_config: { 0: { head_dim: 16 } } }, /"per_layer_config" may only/],
    ['gemma4-text', { per_layer_config: { 1: { intermediate_size: 16 } } }, /per_layer_config.*intermediate_size/],
    ['gemma4-text', { num_kv_shared_layers: 1 }, /no earlier one to share with/],
    ['granite4-mamba', { time_step_limit: [0, 0.1] }, /time_step_limit/],
    ['granite4-mamba', { mamba_n_groups: 3 }, /do not fit together/],
    ['llama', { model_type: 'falcon' }, /family "falcon" is not supported.*\n.*server/],
    ['llama', { auto_map: { AutoModelForCausalLM: 'modeling_own.Own' } }, /its own code/],
    ['granite4', { layer_types: ['mamba', 'mamba'] }, /attention in none of its layers.*\n.*server/],
    ['granite4', { num_local_experts: 8 }, /mixture of experts/],
    [
      'phi3',
      { partial_rotary_factor: 1, rope_scaling: { type: 'su', short_factor: [1], long_factor: [1] } },
      /4 entries/,
    ],
    ['llama', { rope_scaling: { type: 'dynamic', factor: 2 } }, /"dynamic" is not supported/],
    ['llama', { partial_rotary_factor: 0.5 }, /partial_rotary_factor/],
    ['llama', { rope_parameters: { partial_rotary_factor: 0.5 } }, /rope_parameters.partial_rotary_factor/],
    ['qwen2', { rope_parameters: { full_attention: { rope_theta: 5 } } }, /one rope for all its layers/],
    ['llama', { is_causal: false }, /"is_causal": a model that attends to later tokens/],
    ['gemma3-multimodal', { text_config: { is_causal: false } }, /text_config.is_causal/],
    ['llama', { per_layer_config: { 1: { rms_norm_eps: 1 } } }, /per_layer_config/],
    ['llama', { transformers_weights: 'other.safetensors' }, /transformers_weights/],
    ['llama', { hidden_act: 'relu' }, /"relu" is not supported/],
    ['llama', { quantization_config: { bits: 4 } }, /quantized/],
    ['llama', { architectures: ['LlamaForSequenceClassification'] }, /not a causal language model/],
    ['llama', { hidden_size: undefined }, /"hidden_size" is missing/],
    ['llama', { intermediate_size: 41 }, /has shape \[40,24\]/],
    ['llama', { num_hidden_layers: 1 }, /tensors that .* does not use/],
    ['llama', { tie_word_embeddings: false }, /no tensor lm_head.weight/],
    ['gemma3', { attn_logit_softcapping: 50 }, /attn_logit_softcapping/],
    ['gpt2', { scale_attn_by_inverse_layer_idx: true }, /scale_attn_by_inverse_layer_idx/],
  ])('%s with %j', async (name, config, message) => {
    await expect(loadLocalModel(altered(name, { 'config.json': config }))).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  it.each([{ use_dora: true }, { init_lora_weights: 'pissa' }, { peft_type: 'IA3' }, { kasa_config: { beta: 1 } }])(
    'an adapter with %j',
    async (config) => {
      await expect(loadLocalModel(altered('llama-lora', { 'adapter_config.json': config }))).rejects.toThrow(
        Object.keys(config)[0],
      );
    },
  );

  it('a GGUF file, with the command that serves it', async () => {
    await expect(loadLocalModel(fileWith('', 'model.gguf'))).rejects.toThrow('llama-server -m');
  });

  it('a folder that lacks its tokenizer', async () => {
    const folder = altered('llama');
    rmSync(join(folder, 'tokenizer.json'));
    await expect(loadLocalModel(folder)).rejects.toThrow('it has no tokenizer.json');
  });

  it('a model that will not fit in memory', () => {
    const large = {
      hidden_size: 8192,
      intermediate_size: 28_672,
      num_hidden_layers: 80,
      num_attention_heads: 64,
      num_key_value_heads: 8,
      head_dim: 128,
      vocab_size: 128_256,
    };
    expect(() => checkFits(readArchitecture(altered('llama', { 'config.json': large })), 16e9)).toThrow(
      /about 139.5 GB.*has 16.0 GB/,
    );
  });
});

it('reads the keys that transformers lets win', () => {
  const read = (name, config) => readArchitecture(altered(name, { 'config.json': config }));
  expect(read('llama3', { rope_scaling: {} }).rotary).toEqual(read('llama3', {}).rotary);
  expect(read('gpt2', { num_attention_heads: 2 }).heads).toBe(2);
});

it('widens the window by a YaRN factor', () => {
  const scaling = { type: 'yarn', factor: 4, original_max_position_embeddings: 8192 };
  expect(readArchitecture(altered('qwen3', { 'config.json': { rope_scaling: scaling } })).window).toBe(32_768);
});

it("gives a folder a revision that follows its files' contents", async () => {
  const changed = altered('llama');
  const weights = readFileSync(join(changed, 'model.safetensors'));
  weights[weights.length - 2] ^= 1;
  writeFileSync(join(changed, 'model.safetensors'), weights);
  const models = await Promise.all([TINY, altered('llama'), changed].map((name) => loadLocalModel(name)));
  for (const model of models) model.close();
  expect(models.map(({ info }) => info.revision === models[0].info.revision)).toEqual([true, true, false]);
});
