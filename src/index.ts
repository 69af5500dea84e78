/** The library. All that is exported here is a promise, so it is kept small. Importing it loads neither Ink nor ONNX Runtime. */

import { type GivenHarness, type HarnessFile, harnessGiven } from '../harnesses/file.ts';
import type { Harness } from '../harnesses/harness.ts';
import { conditionsNamed } from '../harnesses/listed.ts';
import type { AsyncPluginHarness, PluginHarness } from '../harnesses/plugin.ts';
import { callFailure } from '../transcripts/calls.ts';
import { say } from '../transcripts/say.ts';
import { wordingFor } from '../transcripts/wording.ts';
import { type Guard, type GuardedCall, type GuardOptions, guardOf } from './agents/guard.ts';
import { checkCanRewrite, rewriteList } from './agents/rewrite.ts';
import { BUILT_IN, knownIn } from './arena/catalog.ts';
import { withDefaults } from './arena/defaults.ts';
import { startEpisode } from './arena/episode.ts';
import { scoreFailure } from './arena/gain.ts';
import type { GameEvent, GameHeader, Token } from './core/events.ts';
import { validate } from './core/files.ts';
import { harnessData } from './core/harness.ts';
import { emptyLane, reduceLane } from './core/lane.ts';
import type { MaybeAsync } from './core/maybe-async.ts';
import { splitGain, type Tally, tally } from './core/measures.ts';
import type { Message, Prompt } from './core/message.ts';
import { DEFAULT_HARNESS, type Outcome, type Settings, settingsSchema } from './core/settings.ts';
import { loadModel as loadAny } from './models/backends.ts';
import {
  type Abilities,
  asScoring,
  checkCanHide,
  type GenerateOptions,
  type Score,
  type ScoreRequest,
  type ScoringModel,
  type Thought,
} from './models/model.ts';
import { asFullModel, type Model, type OwnModel } from './models/own.ts';

export type { TextEnvironment } from '../games/environment.ts';
export type { Game, Move } from '../games/game.ts';
export type { Task, TaskFamily, TaskTool, ToolEnvironment } from '../games/tools/task.ts';
export type { GivenHarness, HarnessFile } from '../harnesses/file.ts';
export type {
  AnyPluginHarness as AnyHarness,
  AsyncPluginHarness as AsyncHarness,
  Attempt,
  PluginHarness as Harness,
} from '../harnesses/plugin.ts';
export type { Plugin } from './arena/plugins.ts';
export type {
  Abilities,
  GameEvent,
  GameHeader,
  GenerateOptions,
  Guard,
  GuardedCall,
  GuardOptions,
  Message,
  Model,
  Outcome,
  OwnModel,
  Prompt,
  Score,
  ScoreRequest,
  Settings,
  Tally,
  Thought,
  Token,
};

export interface ModelOptions {
  device?: 'auto' | 'cpu' | 'webgpu' | 'cuda';
  threads?: number;
  /** For a served or hosted model. */
  baseUrl?: string;
  /** Hears where a chat template could not take the messages as given. By default this is a process warning. */
  onNotice?(notice: string): void;
}

/** A Hugging Face id with an optional `@revision`, a folder, or a server's model, such as `llamacpp:NAME` or `openai:NAME`. */
export function loadModel(name: string, options: ModelOptions = {}): Promise<Model> {
  return loadAny(name, { onNotice: (notice) => process.emitWarning(notice, 'BackfireWarning'), ...options });
}

function scoring(model: Model | OwnModel): ScoringModel {
  return asScoring(asFullModel(model), 'Scoring');
}

/** The log-probability of each continuation, in nats. Requests share the work of their common prefixes. */
export async function score(model: Model | OwnModel, requests: ScoreRequest[]): Promise<Score[]> {
  const scorer = scoring(model);
  for (const request of requests) checkCanHide(scorer, request);
  return scorer.score(requests);
}

export interface FailedAction {
  /** The context just before the action. */
  messages: Message[];
  action: string;
  /** What the model was told, as the user's turn. */
  error: string;
  /** An acknowledgement with no verdict. The default is "Call recorded." */
  neutral?: string;
}

/** In nats. `gain` is G: below 0, the trace of the failure made the same action more likely. −gain = copy + sem. */
export type CorrectiveGain = Record<'gain' | 'copy' | 'sem' | 'pre' | 'fail' | 'neutral' | 'tokens', number>;

export async function correctiveGain(
  model: Model | OwnModel,
  { messages, action, error, neutral }: FailedAction,
): Promise<CorrectiveGain> {
  const wording = wordingFor([], 'chat');
  const failure = callFailure(
    { call: action, number: 1, error, neutral: neutral ?? say(wording, 'items.neutral') },
    wording,
  );
  const steps = [{ id: 1, said: messages, action, result: error, failure }];
  const scorable = { history: { start: { system: '', instruction: '' }, steps }, failed: action };
  const [before, failed, noted] = await scoreFailure(
    scoring(model),
    scorable,
    conditionsNamed(['pre', 'fail', 'neutral']),
  );
  const logprobs = { pre: before.score.logprob, fail: failed.score.logprob, neutral: noted.score.logprob };
  return { ...splitGain(logprobs), ...logprobs, tokens: before.score.tokens };
}

export interface EpisodeOptions extends Partial<Settings> {
  harness?: GivenHarness;
  /** Hears each event as it happens. */
  onEvent?(event: GameEvent): void;
}

export interface EpisodeResult {
  header: GameHeader;
  events: GameEvent[];
  outcome: Outcome;
  tally: Tally;
}

/** Plays one episode with `backfire play`'s defaults. It saves nothing. */
export async function runEpisode(
  model: Model | OwnModel,
  { harness = DEFAULT_HARNESS, onEvent, ...chosen }: EpisodeOptions = {},
): Promise<EpisodeResult> {
  const settings = validate(settingsSchema, withDefaults(chosen));
  const given = harnessGiven(harness, { ...knownIn(BUILT_IN), own: settings.variants });
  // The header must say what was played, so whatever is not built in stands among its settings.
  if (!given.plugin && given.name !== harness) settings.variants = [harnessData(given)];
  const catalog = given.plugin ? { ...BUILT_IN, harnesses: [given] } : BUILT_IN;
  const episode = startEpisode(asFullModel(model), { settings, harnesses: [given.name], catalog });
  const events: GameEvent[] = [];
  for await (const event of episode.events) {
    events.push(event);
    onEvent?.(event);
  }
  const lane = events.reduce(reduceLane, emptyLane);
  return { header: episode.header, events, outcome: lane.outcome as Outcome, tally: tally(lane) };
}

function harnessForCalls(given: GivenHarness): Harness {
  return harnessGiven(given, { ...knownIn(BUILT_IN), noun: 'call' });
}

interface RewriteOptions {
  errorPattern?: RegExp;
}

/**
 * OpenAI chat messages or Responses items, or Anthropic's, Inspect's or the Vercel AI SDK's messages, as a harness would keep them. The result is
 * valid for the same API, and `messages` is not changed. Pass the whole, unrewritten history each time. An async harness
 * gives a promise.
 */
export function rewriteTranscript<Entry extends object>(
  messages: readonly Entry[],
  harness: string | HarnessFile | PluginHarness,
  options?: RewriteOptions,
): Entry[];
export function rewriteTranscript<Entry extends object>(
  messages: readonly Entry[],
  harness: AsyncPluginHarness,
  options?: RewriteOptions,
): Promise<Entry[]>;
export function rewriteTranscript<Entry extends object>(
  messages: readonly Entry[],
  harness: GivenHarness,
  options: RewriteOptions = {},
): MaybeAsync<Entry[]> {
  const chosen = harnessForCalls(harness);
  checkCanRewrite(chosen);
  return rewriteList(messages, chosen, options);
}

/** Refuses a tool call that has failed, for as long as nothing has changed. */
export function createGuard(options: GuardOptions = {}): Guard {
  return guardOf(harnessForCalls(options.harness ?? 'ban'), options);
}
