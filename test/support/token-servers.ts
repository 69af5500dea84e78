/** Mocks of vLLM 0.35 and SGLang 1.0, written from their source, over a model on the engine. */
import { seeded } from '../../src/core/random.ts';
import { draw } from '../../src/models/sampling.ts';
import { readExactly } from '../../src/models/text/python-json.ts';
import { mockServer } from './api.ts';

/** As if the model's generation_config.json had it. */
const OWN_PENALTY = 1.5;

function coreOf(model, window) {
  const { tokenizer } = model;
  const row = async (ids) => {
    const [[{ full }]] = await model.run([{ ids: Int32Array.from(ids), wants: [{ at: ids.length - 1, full: true }] }]);
    return full;
  };
  return {
    row,
    ranked: (logprobs, count) => [...logprobs.keys()].sort((a, b) => logprobs[b] - logprobs[a]).slice(0, count),
    decode: (tokens) => tokenizer.core.decode(tokens, { clean_up_tokenization_spaces: false }),
    tokenize({ messages, prompt, add_special_tokens: special = true, chat_template_kwargs: variables }, sent) {
      try {
        const text = prompt ?? tokenizer.template.apply(readExactly(sent), variables?.enable_thinking ?? true);
        return {
          tokens: tokenizer.core.encode(text, { add_special_tokens: special && !messages }),
          max_model_len: window,
        };
      } catch (error) {
        return [400, { error: { message: error.message } }];
      }
    },
    async sample(
      ids,
      { temperature, repetition_penalty: penalty = OWN_PENALTY, logit_bias: bias = {}, allowed, seed },
    ) {
      const raw = await row(ids);
      const processed = raw.map((logprob, id) => {
        if (allowed ? !allowed.includes(id) : !tokenizer.has(id)) return Number.NEGATIVE_INFINITY;
        return logprob * (ids.includes(id) ? penalty : 1) + (bias[id] ?? 0);
      });
      const id = draw(processed, temperature, seeded(seed ?? 0));
      return { id, raw, ends: tokenizer.isEnd(id) };
    },
  };
}

const without = (body, ignored) => Object.fromEntries(Object.entries(body).filter(([name]) => !ignored.includes(name)));

function vllm(model, { window, ignored, processed, root, malformedAt, adapters }) {
  let asked = 0;
  const core = coreOf(model, window);
  return {
    '/version': () => ({ version: '0.35.0' }),
    '/v1/models': () => ({ data: [{ id: 'm', root, max_model_len: window }, ...adapters] }),
    '/tokenize': core.tokenize,
    '/detokenize': ({ tokens }) => ({ prompt: core.decode(tokens) }),
    async '/v1/completions'(sent) {
      if (++asked === malformedAt) return { choices: [] };
      const body = without(sent, ignored);
      if (body.prompt.length + body.max_tokens > window)
        return [400, { error: { message: `This model's maximum context length is ${window} tokens.` } }];
      const { id, raw, ends } = await core.sample(body.prompt, { ...body, allowed: body.allowed_token_ids });
      const name = (each) => (body.return_tokens_as_token_ids ? `token_id:${each}` : core.decode([each]));
      const reported = (each) => (processed ? (each === id ? 0 : -9999) : raw[each]);
      const listed = [id, ...(body.logprob_token_ids ?? core.ranked(raw, body.logprobs))];
      const logprobs = {
        tokens: [name(id)],
        token_logprobs: [reported(id)],
        top_logprobs: [Object.fromEntries(listed.map((each) => [name(each), reported(each)]))],
      };
      return {
        choices: [{ finish_reason: ends ? 'stop' : 'length', logprobs: body.logprobs === undefined ? null : logprobs }],
      };
    },
  };
}

function sglang(model, { window, ignored, adapters }) {
  const core = coreOf(model, window);
  return {
    '/server_info': () => ({ version: '1.0.1', model_path: 'org/tiny', dtype: 'bfloat16', quantization: null }),
    '/v1/models': () => ({ data: [{ id: 'm', max_model_len: window }, ...adapters] }),
    '/tokenize': core.tokenize,
    '/detokenize': ({ tokens }) => ({ text: core.decode(tokens) }),
    async '/generate'(sent) {
      const {
        input_ids: ids,
        sampling_params: params,
        logprob_start_len: start = -1,
        top_logprobs_num: count = 0,
      } = without(sent, ignored);
      const top = (raw) => core.ranked(raw, count).map((each) => [raw[each], each, null]);
      const [inputs, tops] = [[[null, ids.at(start), null]], [null]];
      for (let at = start + 1; start >= 0 && at < ids.length; at++) {
        const raw = await core.row(ids.slice(0, at));
        inputs.push([raw[ids[at]], ids[at], null]);
        tops.push(top(raw));
      }
      const { id, raw, ends } = await core.sample(ids, { ...params, seed: params.sampling_seed });
      return {
        meta_info: {
          finish_reason: { type: ends && params.max_new_tokens > 1 ? 'stop' : 'length' },
          input_token_logprobs: inputs,
          output_token_logprobs: [[raw[id] / (params.temperature || 1), id, null]],
          ...(count > 0 && { input_top_logprobs: tops, output_top_logprobs: [top(raw)] }),
        },
      };
    },
  };
}

/** `ignored` names fields that an older server would pass over. */
export function mockTokenServer(kind, model, settings = {}) {
  return mockServer(
    { vllm, sglang }[kind](model, { window: 8192, ignored: [], adapters: [], root: 'org/tiny', ...settings }),
  );
}
