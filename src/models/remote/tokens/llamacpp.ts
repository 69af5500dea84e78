/**
 * llama.cpp's server. It reports no probability for a token that is part of a character, and a grammar that holds such
 * a token, or one that ends the turn, kills the server. Those are read from a list of the whole vocabulary instead.
 */
import { win32 } from 'node:path';
import { z } from 'zod';
import { sum } from '../../../core/lists.ts';
import { TOP, type TokenOdds } from '../../../engine/protocol.ts';
import type { ScoreOptions } from '../../model.ts';
import { draw } from '../../sampling.ts';
import { TemplateRefusal } from '../../text/arrangements.ts';
import { memoized } from '../../text/memoized.ts';
import type { Templated } from '../../text/prompts.ts';
import { holdsAwkwardNumber } from '../../text/python-json.ts';
import { type Chat, withParsedArguments } from '../../text/tools.ts';
import { type Chance, refusedEveryToken } from '../../token-source.ts';
import type { Connection } from '../connection.ts';
import { expectShape, fetchJson, lookUp, lookUpIfTold } from '../json.ts';
import { type ForcedToken, ignored, infoOf, runModel, type TokenServer, tokenize } from './server.ts';
import { looksSpecial } from './vocabulary.ts';

const NEUTRAL = {
  repeat_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  dry_multiplier: 0,
  top_k: 0,
  top_p: 1,
  min_p: 0,
  typical_p: 1,
  top_n_sigma: -1,
  xtc_probability: 0,
  mirostat: 0,
};

/** A draw looks at so many tokens first, and at the whole vocabulary only when its chance falls past them. */
const LIKELY_TOKENS = 200;
const FORCING_BIAS = 1000;

const ROUNDS_NUMBERS =
  "llama.cpp's templates write the floats of tools and calls to six digits, and 1.0 as 1, where Python's do not.";

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.int().positive() }),
  total_slots: z.int().positive().default(1),
  model_path: z.string().optional(),
  model_ftype: z.string().optional(),
  build_info: z.string().optional(),
});
const metaSchema = z.object({
  n_vocab: z.int().positive(),
  n_params: z.number().optional(),
  size: z.number().optional(),
});
const modelsSchema = z.object({ data: z.array(z.object({ id: z.string(), meta: metaSchema.nullish() })) });

const adaptersSchema = z.array(z.object({ path: z.string(), scale: z.number() }));

/** The server may run on Windows. */
const { basename } = win32;

const oddsSchema = z.object({ id: z.int(), logprob: z.number() });
const stepsSchema = z.object({
  completion_probabilities: z.array(oddsSchema.extend({ top_logprobs: z.array(oddsSchema).min(1) })).min(1),
  stop_type: z.string().optional(),
});
type Steps = z.infer<typeof stepsSchema>;

/** The most that the tokens past `listed` can weigh at a temperature, on the scale on which a token weighs p^(1/T). */
function weightPast(listed: TokenOdds[], vocabulary: number, temperature: number): number {
  const rest = Math.max(0, 1 - sum(listed.map(({ logprob }) => Math.exp(logprob))));
  if (temperature > 1) return vocabulary * (rest / vocabulary) ** (1 / temperature);
  return rest * Math.exp(listed[listed.length - 1].logprob * (1 / temperature - 1));
}

class LlamaCpp implements TokenServer {
  private readonly isWholeText = memoized(async (id: number) => {
    const text = await this.decode([id]);
    return !text.includes('\ufffd') && !looksSpecial(text);
  });
  private readonly letter = memoized(async (text: string) => (await this.encode(text, false)).at(-1));

  constructor(
    private readonly connection: Connection,
    readonly info: TokenServer['info'],
    readonly window: number,
    readonly slots: number,
    private readonly vocabulary: number,
  ) {}

  async applyTemplate(chat: Chat, think: boolean): Promise<Templated> {
    const { connection } = this;
    if (chat.messages.at(-1)?.role === 'assistant')
      throw new TemplateRefusal("llama.cpp takes a last message of the assistant's as the start of the reply.");
    const body = { model: connection.name, ...chat, chat_template_kwargs: { enable_thinking: think } };
    const request = (signal: AbortSignal): Promise<unknown> =>
      fetchJson(connection, '/apply-template', body, signal).catch((error) => {
        // This is how it answers when the template itself refuses the messages.
        throw error.status === 500 ? Object.assign(error, { status: 400 }) : error;
      });
    const answer = await connection.send(request, { free: true });
    const { prompt } = expectShape(connection, '/apply-template', z.object({ prompt: z.string() }), answer);
    const rounds = holdsAwkwardNumber([chat.tools, chat.messages.map(withParsedArguments)]);
    return { text: prompt, lacksOpening: true, notice: rounds ? ROUNDS_NUMBERS : undefined };
  }

  encode(content: string, addSpecialTokens: boolean): Promise<number[]> {
    return tokenize(this.connection, { content, add_special: addSpecialTokens });
  }

  async decode(tokens: number[]): Promise<string> {
    const body = { model: this.connection.name, tokens };
    return (await lookUp(this.connection, '/detokenize', z.object({ content: z.string() }), body)).content;
  }

  async write(context: number[]): Promise<TokenOdds> {
    return (await this.complete(context, 1, {})).completion_probabilities[0];
  }

  top(context: number[], signal?: AbortSignal): Promise<TokenOdds[]> {
    return this.likeliest(context, TOP, signal);
  }

  /** Drawn here, since the server cannot always say which token it drew. */
  async draw(
    context: number[],
    { temperature, random }: Chance,
    banned: number[],
    signal?: AbortSignal,
  ): Promise<number> {
    const allowed = (listed: TokenOdds[]): TokenOdds[] => listed.filter(({ id }) => !banned.includes(id));
    const weightOf = (listed: TokenOdds[]): number => sum(listed.map(({ logprob }) => Math.exp(logprob / temperature)));
    const among = (listed: TokenOdds[]): number => {
      if (listed.length === 0) throw refusedEveryToken();
      const logprobs = Float32Array.from(listed, ({ logprob }) => logprob);
      return listed[draw(logprobs, temperature, random)].id;
    };
    const likely = await this.likeliest(context, LIKELY_TOKENS, signal);
    const first = allowed(likely);
    if (temperature === 0 && first.length > 0) return among(first);
    // Rejection sampling: the point falls on the likely tokens, on the others, or on the slack in the bound for those.
    const point = random.float() * (weightOf(first) + weightPast(likely, this.vocabulary, temperature));
    if (point < weightOf(first)) return among(first);
    const all = allowed(await this.likeliest(context, this.vocabulary, signal));
    return among(point < weightOf(all) && all.length > first.length ? all.slice(first.length) : all);
  }

  async force(context: number[], tokens: number[], options: ScoreOptions): Promise<ForcedToken[]> {
    const whole = await Promise.all(tokens.map((id) => this.isWholeText(id)));
    const forced: ForcedToken[] = [];
    while (forced.length < tokens.length) {
      const start = forced.length;
      const before = [...context, ...tokens.slice(0, start)];
      const end = whole.includes(false, start) ? whole.indexOf(false, start) : tokens.length;
      if (end > start) forced.push(...(await this.forceByGrammar(before, tokens.slice(start, end), options)));
      else forced.push(await this.findInVocabulary(before, tokens[start], options.signal));
    }
    return forced;
  }

  async stopsAt(context: number[], id: number): Promise<boolean> {
    return (await this.complete(context, 1, { logit_bias: [[id, FORCING_BIAS]] })).stop_type === 'eos';
  }

  /** A grammar of ids, since one of text would let the server choose another tokenization. */
  private async forceByGrammar(context: number[], tokens: number[], options: ScoreOptions): Promise<ForcedToken[]> {
    const { signal, cache = true } = options;
    const grammar = `root ::= ${tokens.map((id) => `<[${id}]>`).join(' ')}`;
    const answer = await this.complete(context, tokens.length, { grammar, cache_prompt: cache }, signal);
    return tokens.map((id, step) => {
      const written = answer.completion_probabilities[step];
      if (written?.id !== id) throw ignored(this.connection, 'a grammar of token ids');
      return { logprob: written.logprob, greedy: written.top_logprobs[0].id === id };
    });
  }

  private async findInVocabulary(context: number[], id: number, signal?: AbortSignal): Promise<ForcedToken> {
    const all = await this.likeliest(context, this.vocabulary, signal);
    const found = all.find((each) => each.id === id);
    if (!found) throw ignored(this.connection, 'a request for every probability (n_probs)');
    return { logprob: found.logprob, greedy: all[0].id === id };
  }

  /** It is made to write a letter, so that it reports these whatever it would have written. */
  private async likeliest(context: number[], count: number, signal?: AbortSignal): Promise<TokenOdds[]> {
    const fields = { n_probs: count, logit_bias: [[await this.letter('a'), FORCING_BIAS]] };
    return (await this.complete(context, 1, fields, signal)).completion_probabilities[0].top_logprobs;
  }

  private complete(context: number[], count: number, fields: object, signal?: AbortSignal): Promise<Steps> {
    const body = {
      ...NEUTRAL,
      model: this.connection.name,
      prompt: context,
      n_predict: count,
      n_probs: 1,
      temperature: 0,
      cache_prompt: true,
      post_sampling_probs: false,
      ...fields,
    };
    const usage = { inputTokens: context.length, outputTokens: count };
    return runModel(this.connection, '/completion', stepsSchema, body, usage, signal);
  }
}

export async function connect(connection: Connection): Promise<TokenServer> {
  const props = await lookUp(connection, `/props?model=${encodeURIComponent(connection.name)}`, propsSchema);
  const { data } = await lookUp(connection, '/v1/models', modelsSchema);
  // A server with one model answers to any name.
  const card = data.find(({ id }) => id === connection.name) ?? data[0];
  const meta = expectShape(connection, '/v1/models', metaSchema, card?.meta);
  const { n_vocab: vocabulary, n_params: parameters, size } = meta;
  // It applies the adapters that it was started with to every request.
  const adapters = (await lookUpIfTold(connection, '/lora-adapters', adaptersSchema)) ?? [];
  const applied = adapters.filter(({ scale }) => scale !== 0).map(({ path, scale }) => `${basename(path)} × ${scale}`);
  const file = props.model_path && [basename(props.model_path), ...applied].join(' + ');
  const bits = size && parameters ? `${((8 * size) / parameters).toFixed(1)} bits a weight` : undefined;
  const server = { name: `llama.cpp ${props.build_info ?? ''}`.trim(), file, precision: props.model_ftype ?? bits };
  const info = infoOf(connection, server, [file, size, parameters], NEUTRAL);
  return new LlamaCpp(connection, info, props.default_generation_settings.n_ctx, props.total_slots, vocabulary);
}
