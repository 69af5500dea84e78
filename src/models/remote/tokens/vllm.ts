/** vLLM's server. A text is scored one request a token, because asking for a prompt's probabilities skips its cache. */
import { z } from 'zod';
import { TOP, type TokenOdds } from '../../../engine/protocol.ts';
import type { Connection } from '../connection.ts';
import { lookUp, lookUpIfTold } from '../json.ts';
import { ignored, infoOf, listedAs, listModels, NEUTRAL, runModel, type TokenServer, tokenize } from './server.ts';

/** The largest bias that it takes. */
const BAN = -100;

const tokenId = z
  .string()
  .regex(/^token_id:\d+$/, 'it ignores return_tokens_as_token_ids')
  .transform((name) => Number(name.split(':')[1]));
const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  logprobs: z.object({
    tokens: z.array(tokenId).min(1),
    token_logprobs: z.array(z.number()).min(1),
    top_logprobs: z.array(z.record(z.string(), z.number())).min(1),
  }),
});
const completionSchema = z.object({ choices: z.tuple([choiceSchema]) });
type Choice = z.infer<typeof choiceSchema>;

export async function connect(connection: Connection): Promise<TokenServer> {
  const model = connection.name;
  const card = listedAs(model, await listModels(connection));
  const told = await lookUpIfTold(connection, '/version', z.object({ version: z.string() }));
  const server = { name: `vLLM ${told?.version ?? ''}`.trim(), file: card.root ?? undefined };

  async function complete(context: number[], fields: object, signal?: AbortSignal): Promise<Choice> {
    const body = {
      ...NEUTRAL,
      model,
      prompt: context,
      max_tokens: 1,
      temperature: 0,
      logprobs: 0,
      return_tokens_as_token_ids: true,
      ...fields,
    };
    const usage = { inputTokens: context.length, outputTokens: 1 };
    return (await runModel(connection, '/v1/completions', completionSchema, body, usage, signal)).choices[0];
  }

  async function decode(tokens: number[]): Promise<string> {
    return (await lookUp(connection, '/detokenize', z.object({ prompt: z.string() }), { model, tokens })).prompt;
  }

  return {
    info: infoOf(connection, server, [card.root], NEUTRAL),
    window: card.window,
    decode,
    encode: (prompt, addSpecialTokens) => tokenize(connection, { prompt, add_special_tokens: addSpecialTokens }),

    async applyTemplate(chat, think) {
      const fields = { ...chat, add_generation_prompt: true, chat_template_kwargs: { enable_thinking: think } };
      const ids = await tokenize(connection, fields);
      return { text: await decode(ids), ids };
    },

    async write(context) {
      const { logprobs } = await complete(context, {});
      return { id: logprobs.tokens[0], logprob: logprobs.token_logprobs[0] };
    },

    async top(context, signal) {
      const { logprobs } = await complete(context, { logprobs: TOP }, signal);
      const listed = Object.entries(logprobs.top_logprobs[0]).map(
        ([name, logprob]): TokenOdds => ({ id: tokenId.parse(name), logprob }),
      );
      return listed.sort((a, b) => b.logprob - a.logprob);
    },

    async draw(context, { temperature, random }, banned, signal) {
      const bias = Object.fromEntries(banned.map((id) => [id, BAN]));
      const { logprobs } = await complete(context, { temperature, seed: random.bits(), logit_bias: bias }, signal);
      return logprobs.tokens[0];
    },

    async force(context, tokens, { signal }) {
      const forced = [];
      for (const [step, id] of tokens.entries()) {
        const before = [...context, ...tokens.slice(0, step)];
        const { logprobs } = await complete(before, { logprob_token_ids: [id] }, signal);
        const logprob = logprobs.top_logprobs[0][`token_id:${id}`];
        if (logprob === undefined) throw ignored(connection, 'logprob_token_ids');
        forced.push({ logprob, greedy: logprobs.tokens[0] === id });
      }
      return forced;
    },

    // With room for only one token, it could give the limit as its reason.
    stopsAt: async (context, id) =>
      (await complete(context, { max_tokens: 2, allowed_token_ids: [id] })).finish_reason === 'stop',
  };
}
