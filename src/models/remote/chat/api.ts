/** What an API that takes messages must do to be a model here. */
import { type ModelInfo, rounded, type Token } from '../../../core/events.ts';
import type { ChatPrompt, ToolCall } from '../../../core/message.ts';
import { fetchPlainly } from '../failures.ts';
import type { Usage } from '../meter.ts';

/** What is sent wherever it is taken, and left out once a server has refused it. Each sampler goes by its own name. */
export type OptionalParameter = 'temperature' | 'reasoning' | 'adaptive' | 'logprobs' | 'limit' | 'template' | Sampler;
type Sampler = `${string}_${string}`;

export interface ChatRequest extends ChatPrompt {
  mustCall: boolean;
  maxTokens: number;
  temperature: number;
  think: boolean;
  refused: ReadonlySet<OptionalParameter>;
  signal: AbortSignal;
}

export interface Completion extends Usage {
  /** It may still hold a thought, between tags. */
  text?: string;
  /** Each with whatever the API needs back in a later request. */
  calls?: ToolCall[];
  /** One that the server has set apart. */
  thought?: string;
  /** Where the server gives their probabilities. They may cover the thought too. */
  tokens?: Token[];
  /** The model's own words, where it would not reply. */
  declined?: string;
  /** The server's word for why the reply ended. */
  finishReason: unknown;
  /** Of the output tokens, those that the server says were spent on reasoning. */
  reasoningTokens?: number;
  servedBy?: string;
}

export interface ChatApi extends Pick<ModelInfo, 'server' | 'sampling'> {
  /** What its API has no field for at all. */
  lacks: OptionalParameter[];
  /** How the server's errors name each parameter that can be left out. */
  refusalPatterns: Partial<Record<OptionalParameter, RegExp>>;
  /** Makes one request, with no retry. It throws for a malformed reply, which is no move. */
  complete(ask: ChatRequest): Promise<Completion>;
}

/** Retries and time-outs are Backfire's: the clients' own miss a reply that breaks off, and would escape --max-calls. */
export const clientSettings = { maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: 'off', fetch: fetchPlainly } as const;

/** A server of one's own takes any key, and the clients insist on one. */
export const NO_KEY = 'none';

export const ALTERNATIVES = 5;

/** OpenAI's stand-in for a token whose probability it does not give. */
const UNKNOWN = -9999;

export interface ListedToken {
  token: string;
  logprob: number;
  top_logprobs?: { token: string; logprob: number }[] | null;
}

export function tokenOf({ token, logprob, top_logprobs: top }: ListedToken): Token {
  const known = (value: number | null): boolean => typeof value === 'number' && value > UNKNOWN;
  return {
    text: token,
    logprob: known(logprob) ? rounded(logprob) : undefined,
    alternatives: (top ?? [])
      .filter((other) => other.token !== token && known(other.logprob))
      .map((other) => ({ text: other.token, logprob: rounded(other.logprob) })),
  };
}
