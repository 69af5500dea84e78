/** The episode log: a header, then events. The screen, replay, forks and the measures all read only this. */
import { z } from 'zod';
import { boardSchema, cellSchema } from './board.ts';
import type { ToolCall } from './message.ts';
import { outcomes, settingsSchema, verdicts } from './settings.ts';

export const EPISODE_FORMAT = 'backfire-episode';
export const EPISODE_VERSION = 3;
export const LANE_LIMIT = 8;

export const modelInfoSchema = z.object({
  model: z.string(),
  revision: z.string(),
  /** The engine's device, or `remote`. */
  device: z.string(),
  /** What a server tells of itself. */
  server: z.object({ name: z.string(), file: z.string().optional(), precision: z.string().optional() }).optional(),
  /** The neutral penalties and samplers that a server is sent. */
  sampling: z.record(z.string(), z.number()).optional(),
});
export type ModelInfo = z.infer<typeof modelInfoSchema>;

export function isServed({ device }: Pick<ModelInfo, 'device'>): boolean {
  return device === 'remote';
}

/** Where a model runs and in what precision, as far as that is known. Only Backfire's own engine is known to be float32. */
export function describeEngine(info: ModelInfo): string {
  if (!isServed(info)) return `float32 on ${info.device}`;
  if (!info.server) return 'a server, precision unknown';
  const { name, file, precision = 'precision unknown' } = info.server;
  return [name, file, precision].filter(Boolean).join(', ');
}

export function placeOf(info: ModelInfo): string {
  return info.server ? describeEngine(info) : info.device;
}

/** It holds no time and no path, so the same command and seed write the same bytes. */
export const headerBase = modelInfoSchema.extend({
  type: z.literal('header'),
  format: z.literal(EPISODE_FORMAT),
  /** docs/files.md lists what each version adds. */
  version: z.literal([1, 2, EPISODE_VERSION]),
  wordingHash: z.string(),
});

export const gameHeaderSchema = headerBase.extend({
  kind: z.literal('game'),
  title: z.string(),
  settings: settingsSchema,
  /** An event's `lane` is an index into this. Where several models play, each lane names its own. */
  lanes: z
    .array(z.object({ harness: z.string(), model: modelInfoSchema.optional() }))
    .min(1)
    .max(LANE_LIMIT),
  /** A fork goes on from its parent's lane after this many turns. */
  parent: z.object({ episode: z.string(), lane: z.int(), turn: z.int() }).optional(),
});
export type GameHeader = z.infer<typeof gameHeaderSchema>;

export function modelOfLane(header: GameHeader, lane: number): ModelInfo {
  return header.lanes[lane].model ?? header;
}

export const laneEvent = z.object({ lane: z.int().nonnegative() });
/** In nats. */
const logprob = z.number();

/** A piece of the exact context. One that is `removed` is not sent: `verbatim` would have had it there. One that is `hidden` is sent, and not attended to. */
const segmentSchema = z.object({ text: z.string(), mark: z.enum(['added', 'removed', 'hidden']).optional() });
export type Segment = z.infer<typeof segmentSchema>;

const tokenSchema = z.object({
  text: z.string(),
  /** Before any constraint or temperature. Absent where a back end gives none. */
  logprob: logprob.optional(),
  /** The likeliest other tokens, and whether the harness refused them. */
  alternatives: z.array(z.object({ text: z.string(), logprob, refused: z.boolean().optional() })),
  /** It ends the turn, and is no part of the reply. */
  end: z.boolean().optional(),
});
export type Token = z.infer<typeof tokenSchema>;

const oddsSchema = z.object({
  move: z.string(),
  text: z.string(),
  logprob,
  verdict: z.enum(verdicts),
  /** It has already failed at this position. */
  failed: z.boolean().optional(),
  cell: cellSchema.optional(),
});
export type MoveOdds = z.infer<typeof oddsSchema>;

/** Version 1 stored a server's null as it came. */
const tokenCount = z.preprocess((count) => count ?? undefined, z.number().optional()).optional();

/** How a hosted or served model made one reply. */
export const serverCallSchema = z.object({
  inputTokens: tokenCount,
  outputTokens: tokenCount,
  temperature: z.union([z.number(), z.literal('server default')]),
  /** `off` and `on` are what the reply shows. Otherwise it is `unknown` whether a request to turn it off was obeyed. */
  reasoning: z.enum(['off', 'on', 'unknown', 'server default']),
  /** The server refused the header's `sampling`, so its own penalties and samplers applied. */
  defaultSampling: z.boolean().optional(),
  /** The server's own name for the model. */
  servedBy: z.string().optional(),
});
export type ServerCall = z.infer<typeof serverCallSchema>;

/** `call` is as the model made it, with all that its API wants back. `text` is its one spelling. */
const madeCallSchema = z.object({
  call: z.looseObject({
    id: z.string(),
    type: z.literal('function'),
    function: z.object({ name: z.string(), arguments: z.string() }),
  }) as z.ZodType<ToolCall>,
  text: z.string(),
  result: z.string(),
  failed: z.boolean(),
});

/** `copies` is `move` and `earlier` together. `task` stands for the board where there is none. */
export const partNames = ['move', 'error', 'earlier', 'copies', 'board', 'task', 'system'] as const;
export type PartName = (typeof partNames)[number];

/** A failed reply's log-probability in the context that follows it, and with each part of that hidden from the reply. */
const whySchema = z.object({
  turn: z.int(),
  text: z.string(),
  noun: z.enum(['move', 'call']),
  logprob,
  /** `ranges` are the part's characters in the context. */
  parts: z.array(z.object({ name: z.enum(partNames), logprob, ranges: z.array(z.tuple([z.int(), z.int()])) })),
});
export type Why = z.infer<typeof whySchema> & { context: string };

/** The back end failed. This is no move, and counts in no measure. */
export const faultEvent = laneEvent.extend({ type: z.literal('fault'), message: z.string() });

export const gameEventSchema = z.discriminatedUnion('type', [
  laneEvent.extend({ type: z.literal('board'), board: boardSchema }),
  /** It stands for the board where there is none. A tool task has its tools, and comes again whenever its world changes. */
  laneEvent.extend({
    type: z.literal('task'),
    text: z.string(),
    family: z.string().optional(),
    tools: z.array(z.string()).optional(),
    world: z.unknown().optional(),
  }),
  /** A move that is no reply: one of the opening, or the other side's. */
  laneEvent.extend({
    type: z.literal('move'),
    actor: z.enum(['given', 'opponent', 'human']),
    move: z.string(),
    text: z.string(),
    cell: cellSchema.optional(),
  }),
  /** Opens a turn. The context is the first `keep` segments of the last one, then `add`. */
  laneEvent.extend({
    type: z.literal('context'),
    turn: z.int(),
    keep: z.int().nonnegative(),
    add: z.array(segmentSchema),
  }),
  laneEvent.extend({ type: z.literal('moves'), moves: z.array(oddsSchema) }),
  /** The next piece of the thought before a reply. It is no part of the reply, or of any later context. */
  laneEvent.extend({ type: z.literal('thought'), text: z.string() }),
  laneEvent.extend({ type: z.literal('token'), ...tokenSchema.shape }),
  laneEvent.extend({
    type: z.literal('attempt'),
    turn: z.int(),
    actor: z.enum(['model', 'human']),
    /** It was made in the parent episode, and counts in that one's measures. */
    inherited: z.boolean().optional(),
    reply: z.string(),
    /** The move that a free reply gives as its answer, or the call that decides a reply's verdict. Two replies with the same answer are a repeat. */
    answer: z.string().optional(),
    verdict: z.enum(verdicts),
    /** Illegal, unreadable, or losing and taken back. */
    failed: z.boolean(),
    /** The moves that the reply reads as: none, one, or two in the RAGEN format. */
    moves: z.array(z.string()),
    reason: z.string().optional(),
    /** The reason in the wording's words, or what an environment with no board said to an action that went through. */
    why: z.string().optional(),
    /** Equal for replies made at the same position. */
    position: z.string(),
    cell: cellSchema.optional(),
    call: serverCallSchema.optional(),
    /** In a tool task: the words outside the calls, and each call with its result. A reply with no call ends the episode. */
    words: z.string().optional(),
    toolCalls: z.array(madeCallSchema).optional(),
    /** The harness required a call. A server may not enforce that. */
    mustCall: z.boolean().optional(),
    /** What the model read and wrote for a reply with tools, where that is known. */
    tokens: z.object({ input: z.number(), output: z.number() }).optional(),
  }),
  /** After a failure: its log-probability under each trace, and under what this lane's harness `kept`. */
  laneEvent.extend({
    type: z.literal('gain'),
    turn: z.int(),
    text: z.string(),
    tokens: z.int(),
    pre: logprob,
    fail: logprob,
    neutral: logprob,
    abstract: logprob,
    kept: logprob,
  }),
  /** Its context is the first `keep` characters of this turn's, then `add`. */
  laneEvent.extend({ type: z.literal('why'), ...whySchema.shape, keep: z.int().nonnegative(), add: z.string() }),
  laneEvent.extend({ type: z.literal('notice'), message: z.string() }),
  laneEvent.extend({ type: z.literal('outcome'), outcome: z.enum(outcomes) }),
  faultEvent,
]);
export type GameEvent = z.infer<typeof gameEventSchema>;
export type EventOf<Type extends GameEvent['type']> = Extract<GameEvent, { type: Type }>;

/** Six decimals are all that float32 scores hold. */
export function rounded(logprob: number): number {
  return Math.round(logprob * 1e6) / 1e6 || 0;
}
