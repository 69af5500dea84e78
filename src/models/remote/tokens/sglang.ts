/** SGLang's server. It divides log-probabilities by the temperature, so they are read from greedy requests only. */
import { z } from 'zod';
import { TOP } from '../../../engine/protocol.ts';
import type { Connection } from '../connection.ts';
import { lookUp, lookUpIfTold } from '../json.ts';
import { ignored, infoOf, listedAs, listModels, NEUTRAL, runModel, type TokenServer, tokenize } from './server.ts';

const BIAS = 100;

const settingsSchema = z.object({
  version: z.string().nullish(),
  model_path: z.string().nullish(),
  revision: z.string().nullish(),
  dtype: z.string().nullish(),
  quantization: z.string().nullish(),
  enable_lora: z.boolean().nullish(),
});

/** A token comes as its log-probability, its id and its text. The first one asked for has no probability. */
const entry = z.tuple([z.number(), z.int()], z.unknown()).transform(([logprob, id]) => ({ id, logprob }));
const inputEntry = z.tuple([z.number().nullable(), z.int()], z.unknown());
const generatedSchema = z.object({
  meta_info: z.object({
    finish_reason: z.object({ type: z.string() }).nullish(),
    input_token_logprobs: z.array(inputEntry).nullish(),
    input_top_logprobs: z.array(z.array(entry).nullable()).nullish(),
    output_token_logprobs: z.array(entry).min(1),
    output_top_logprobs: z.array(z.array(entry)).nullish(),
  }),
});
type Generated = z.infer<typeof generatedSchema>['meta_info'];

export async function connect(connection: Connection): Promise<TokenServer> {
  const model = connection.name;
  const cards = await listModels(connection);
  const told =
    (await lookUpIfTold(connection, '/server_info', settingsSchema)) ??
    (await lookUpIfTold(connection, '/get_server_info', settingsSchema));
  // It answers to any name, so where it has adapters a misspelled one would get the base. BASE:ADAPTER is its own spelling.
  const hasAdapters = told?.enable_lora || cards.length > 1 || model.startsWith(`${cards[0].id}:`);
  const card = listedAs(hasAdapters ? model.replace(`${cards[0].id}:`, '') : cards[0].id, cards);
  const adapter = card.id === cards[0].id ? undefined : card.id;
  const base = told?.model_path ?? cards[0].id;
  const file = adapter ? `${base} + ${card.root ?? adapter}` : base;
  // `auto` means whatever the checkpoint says, which the server does not tell.
  const precision = told?.quantization ?? (told?.dtype === 'auto' ? undefined : (told?.dtype ?? undefined));
  const server = { name: `SGLang ${told?.version ?? ''}`.trim(), file, precision };

  async function generate(ids: number[], sampling: object, fields: object, signal?: AbortSignal): Promise<Generated> {
    const params = { ...NEUTRAL, max_new_tokens: 1, temperature: 0, ...sampling };
    const body = { input_ids: ids, lora_path: adapter, sampling_params: params, return_logprob: true, ...fields };
    const usage = { inputTokens: ids.length, outputTokens: 1 };
    return (await runModel(connection, '/generate', generatedSchema, body, usage, signal)).meta_info;
  }

  async function decode(tokens: number[]): Promise<string> {
    const body = { model, tokens, skip_special_tokens: false };
    return (await lookUp(connection, '/detokenize', z.object({ text: z.string() }), body)).text;
  }

  return {
    info: infoOf(connection, server, [file, told?.revision], NEUTRAL),
    window: card.window,
    decode,
    encode: (prompt, addSpecialTokens) => tokenize(connection, { prompt, add_special_tokens: addSpecialTokens }),

    async applyTemplate(chat, think) {
      const ids = await tokenize(connection, { ...chat, chat_template_kwargs: { enable_thinking: think } });
      return { text: await decode(ids), ids };
    },

    write: async (context) => (await generate(context, {}, {})).output_token_logprobs[0],

    async top(context, signal) {
      const listed = (await generate(context, {}, { top_logprobs_num: TOP }, signal)).output_top_logprobs?.[0];
      if (!listed?.length) throw ignored(connection, 'top_logprobs_num');
      return listed;
    },

    async draw(context, { temperature, random }, banned, signal) {
      const bias = Object.fromEntries(banned.map((id) => [id, -BIAS]));
      const sampling = { temperature, sampling_seed: random.bits() >>> 1, logit_bias: bias };
      return (await generate(context, sampling, {}, signal)).output_token_logprobs[0].id;
    },

    async force(context, tokens, { signal }) {
      const fields = { logprob_start_len: context.length - 1, top_logprobs_num: 1 };
      const answer = await generate([...context, ...tokens], {}, fields, signal);
      return tokens.map((id, step) => {
        const [logprob, listed] = answer.input_token_logprobs?.at(step - tokens.length) ?? [];
        const likeliest = answer.input_top_logprobs?.at(step - tokens.length)?.[0];
        if (typeof logprob !== 'number' || listed !== id || !likeliest) throw ignored(connection, 'logprob_start_len');
        return { logprob, greedy: likeliest.id === id };
      });
    },

    // With room for only one token, it would give the limit as its reason.
    stopsAt: async (context, id) =>
      (await generate(context, { max_new_tokens: 2, logit_bias: { [id]: BIAS } }, {})).finish_reason?.type === 'stop',
  };
}
