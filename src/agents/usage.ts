/** The tokens that an API says a reply took. */
import { type JsonObject, objectOrEmpty } from './json.ts';

export interface Tokens {
  /** All that the model read, from a cache or not. */
  input: number;
  output: number;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0 };

export function tokensIn(reply: JsonObject): Tokens | undefined {
  const usage = objectOrEmpty(reply.usage);
  const input = usage.prompt_tokens ?? usage.input_tokens;
  const output = usage.completion_tokens ?? usage.output_tokens;
  if (typeof input !== 'number' || typeof output !== 'number') return undefined;
  // Anthropic counts these apart from its input.
  const cached = Number(usage.cache_read_input_tokens ?? 0) + Number(usage.cache_creation_input_tokens ?? 0);
  return { input: input + cached, output };
}

/** A sum with an unknown part is unknown. */
export function added(a: Tokens | undefined, b: Tokens | undefined): Tokens | undefined {
  return a && b && { input: a.input + b.input, output: a.output + b.output };
}
