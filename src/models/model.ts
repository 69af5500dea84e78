import type { Constraint } from '../core/constraint.ts';
import { InputError } from '../core/errors.ts';
import type { Call, ModelInfo, Token } from '../core/events.ts';
import type { Prompt } from '../core/message.ts';

export interface ScoreRequest {
  prompt: Prompt;
  continuation: string;
}

export interface Score {
  /** In nats, summed over the continuation's tokens. No end-of-turn token is scored. */
  logprob: number;
  tokens: number;
  /** Whether every token is the likeliest. */
  greedy: boolean;
}

export interface ScoreOptions {
  /** False uses the plain pass, which is slow and shares nothing. */
  cache?: boolean;
  signal?: AbortSignal;
  onProgress?(done: number): void;
}

export interface GenerateOptions {
  maxTokens: number;
  /** 0 is greedy. */
  temperature: number;
  /** Names the stream of chance that sampling draws from. */
  seed: (string | number)[];
  /** Gives the reply once the text so far has come to an end. */
  finish?(text: string): string | undefined;
  constraint?: Constraint;
  /** Replies that are likely to come. They can save passes, and change no result. */
  guesses?: string[];
  /** Hears what a server's reply took. */
  onCall?(call: Call): void;
  signal?: AbortSignal;
}

/** What only a model with open weights can do. */
export interface Scoring {
  score(requests: ScoreRequest[], options?: ScoreOptions): Promise<Score[]>;
  /** The ids that `score` would use. It throws for a request that cannot be scored. */
  tokenize(request: ScoreRequest): { context: number[]; continuation: number[] };
}

export interface Model extends Partial<Scoring> {
  info: ModelInfo;
  /** Whether `generate` obeys a constraint. */
  constrains: boolean;
  /** How many replies a server may be asked for at once. */
  concurrency?: number;
  /** The exact text that the model reads. It throws for a prompt of a kind that the model cannot take. */
  show(prompt: Prompt): string;
  /** How the model's template departs from the prompt as given, in sentences. */
  noticesOn?(prompt: Prompt): string[];
  /** What there is to say of how the model was loaded, and of every prompt so far. */
  notices?: ReadonlySet<string>;
  /** Yields each token, and returns the reply. */
  generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token, string>;
  close(): void;
}

export type ScoringModel = Model & Scoring;

export function canScore(model: Model): model is ScoringModel {
  return model.score !== undefined;
}

/** Why the model cannot score this request, if it cannot. */
export function refusalOf(model: ScoringModel, request: ScoreRequest): InputError | undefined {
  try {
    model.tokenize(request);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** The same model with some of its members replaced. */
export function modelWith(model: Model, changes: Partial<Model>): Model {
  return {
    info: model.info,
    constrains: model.constrains,
    concurrency: model.concurrency,
    notices: model.notices,
    noticesOn: model.noticesOn?.bind(model),
    score: model.score?.bind(model),
    tokenize: model.tokenize?.bind(model),
    show: model.show.bind(model),
    generate: model.generate.bind(model),
    close: model.close.bind(model),
    ...changes,
  };
}
