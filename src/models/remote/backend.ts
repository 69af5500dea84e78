/** What an API must do to be a model here. */
import type { Token } from '../../core/events.ts';
import type { Message } from '../../core/message.ts';

/** What is sent wherever it is taken, and left out once a server has refused it. */
export type Optional = 'temperature' | 'reasoning' | 'logprobs' | 'limit';

export interface Ask {
  messages: Message[];
  maxTokens: number;
  temperature: number;
  refused: ReadonlySet<Optional>;
  signal: AbortSignal;
}

export interface Completion {
  text: string;
  /** Where the server gives their probabilities. */
  tokens?: Token[];
  /** It ended at the limit on tokens. */
  cut: boolean;
  inputTokens?: number;
  outputTokens?: number;
  servedBy?: string;
}

export interface Backend {
  /** What its API has no field for at all. */
  lacks: Optional[];
  /** How the server's errors name each parameter that can be left out. */
  parameters: Partial<Record<Optional, RegExp>>;
  /** Makes one request, with no retry. An HTTP error has the `status` and `headers` that both official clients give it. */
  complete(ask: Ask): Promise<Completion>;
}

export interface Connection {
  name: string;
  baseUrl?: string;
  key?: string;
}

/** Retries and time-outs are Backfire's: the clients' own miss a reply that breaks off, and would escape --max-calls. */
export const clientSettings = { maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: 'off' } as const;

/** A server of one's own takes any key, and the clients insist on one. */
export const NO_KEY = 'none';
