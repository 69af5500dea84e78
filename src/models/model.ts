import type { Constraint } from '../core/constraint.ts';
import { InputError } from '../core/errors.ts';
import type { ModelInfo, ServerCall, Token } from '../core/events.ts';
import type { MaybeAsync } from '../core/maybe-async.ts';
import { type Hide, isPlainChat, type Prompt, type Reply, type ToolCall } from '../core/message.ts';
import type { HiddenTokens } from '../engine/protocol.ts';
import { callsInText, toolsInText } from './text/tools.ts';

export interface ScoreRequest {
  prompt: Prompt;
  /** A call is scored as the model's next reply, spelled as its template spells it. */
  continuation: string | ToolCall;
  /** Besides what the prompt itself hides. */
  hide?: Hide | Hide[];
}

export function hidesOf({ prompt, hide = [] }: Pick<ScoreRequest, 'prompt' | 'hide'>): Hide[] {
  return [prompt.hide ?? [], hide].flat();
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
  /** Of the reply. A thought before it has room of its own. */
  maxTokens: number;
  /** The reply itself may hold reasoning, so a chat API is asked for it with a thought's room. */
  reasonsAloud?: boolean;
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
  onCall?(call: ServerCall): void;
  signal?: AbortSignal;
}

/** What a back end can do. Nothing else asks what kind it is. */
export interface Abilities {
  /** Give the probability of a text that it did not write: the probe, gains, and the shaded board. */
  score: boolean;
  /** Obey a harness's constraint. */
  constrain: boolean;
  /** Give each written token's probability. */
  tokenProbabilities: boolean;
  /** Take plain text, or a reply that is already begun: the completion and ragen formats. */
  rawPrompts: boolean;
  /** Be told that its reply has to be a tool call. */
  requireCall: boolean;
  /** False where that holds only with thinking off. */
  requireCallInThought?: false;
  /** Hide a part of its context from attention. */
  hide?: boolean;
}

export const EVERY_ABILITY: Abilities = {
  score: true,
  constrain: true,
  tokenProbabilities: true,
  rawPrompts: true,
  requireCall: true,
  hide: true,
};

/** A server that takes token ids keeps its attention mask to itself. */
export const SERVED_ABILITIES: Abilities = { ...EVERY_ABILITY, hide: false };

/** The next piece of the model's thought, which is no part of its reply. */
export interface Thought {
  thought: string;
}

export interface Tokenized {
  context: number[];
  continuation: number[];
  /** Where anything is hidden: the tokens, and their characters in the text that `show` gives. */
  hidden?: (HiddenTokens & { characters: [from: number, to: number] })[];
}

export interface Scoring {
  score(requests: ScoreRequest[], options?: ScoreOptions): Promise<Score[]>;
  /** The ids that `score` would use. It throws for a request that cannot be scored. */
  tokenize(request: ScoreRequest): MaybeAsync<Tokenized>;
}

export interface Model extends Partial<Scoring> {
  info: ModelInfo;
  can: Abilities;
  /** Of a model that can hide. */
  architecture?: { layers: number; heads: number };
  /** How many replies a server may be asked for at once. */
  concurrency?: number;
  /** Throws for a prompt of a kind that this one model cannot take, though its back end can. */
  check?(prompt: Prompt): void;
  /** The exact text that the model reads. */
  show(prompt: Prompt): MaybeAsync<string>;
  /** How the model's template departs from the prompt as given, in sentences. */
  noticesOn?(prompt: Prompt): MaybeAsync<string[]>;
  /** What there is to say of how the model was loaded, and of every prompt so far. */
  notices?: ReadonlySet<string>;
  /** Yields any thought and then each token, and returns the reply: its text, or for a prompt with tools its calls too. */
  generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token | Thought, string | Reply>;
  close(): void;
}

export type ScoringModel = Model & Scoring;

export function canScore(model: Model): model is ScoringModel {
  return model.can.score;
}

const ABLE_BACK_ENDS = 'Use a local model, or a server that takes token ids, such as llamacpp:, vllm: or sglang:.';

const lackOf: Record<Exclude<keyof Abilities, 'tokenProbabilities' | 'requireCallInThought'>, string> = {
  score: 'cannot score a given text',
  constrain: 'allows no constraint on its decoder',
  rawPrompts: 'takes whole chat messages only',
  requireCall: 'cannot be made to call a tool',
  hide: 'cannot hide tokens from attention',
};

/** `purpose` is what the user asked for, as in "The probe". */
export function requireAbility(ability: keyof typeof lackOf, name: string, can: Abilities, purpose: string): void {
  const wayOut = ability === 'hide' ? 'Use a local model with attention in every layer.' : ABLE_BACK_ENDS;
  if (!can[ability]) throw new InputError(`${purpose} cannot run on ${name}, which ${lackOf[ability]}. ${wayOut}`);
}

export function checkCanHide(
  { info, can }: Pick<Model, 'info' | 'can'>,
  request: Pick<ScoreRequest, 'prompt' | 'hide'>,
): void {
  if (hidesOf(request).length > 0) requireAbility('hide', info.model, can, 'A request with "hide"');
}

export function asScoring(model: Model, purpose: string): ScoringModel {
  requireAbility('score', model.info.model, model.can, purpose);
  return model as ScoringModel;
}

/** Refuses, before any work, a prompt of a kind that the model cannot take. */
export function checkPrompt(model: Model, prompt: Prompt): void {
  const purpose = 'A format that is not plain chat, such as completion or ragen,';
  if (!isPlainChat(prompt)) requireAbility('rawPrompts', model.info.model, model.can, purpose);
  checkCanHide(model, { prompt });
  model.check?.(prompt);
}

/** For a model whose own template is not known. */
export function showPlainly(prompt: Prompt): string {
  if ('prompt' in prompt) return prompt.prompt;
  const { messages } = callsInText(toolsInText(prompt));
  return messages.map(({ role, content }) => `[${role}]\n${content}\n`).join('') + (prompt.prefill ?? '');
}

/** Why the model cannot score this request, if it cannot. */
export async function refusalOf(model: ScoringModel, request: ScoreRequest): Promise<InputError | undefined> {
  try {
    await model.tokenize(request);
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
    can: model.can,
    architecture: model.architecture,
    concurrency: model.concurrency,
    notices: model.notices,
    noticesOn: model.noticesOn?.bind(model),
    check: model.check?.bind(model),
    score: model.score?.bind(model),
    tokenize: model.tokenize?.bind(model),
    show: model.show?.bind(model),
    generate: model.generate?.bind(model),
    close: model.close?.bind(model),
    ...changes,
  };
}
