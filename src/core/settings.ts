/** The settings of an episode, and the words for how one goes. */
import { z } from 'zod';

export const notations = ['code', 'phrase', 'index'] as const;
export const replyStyles = ['strict', 'free'] as const;
export const opponents = ['random', 'greedy', 'search'] as const;
export const verdicts = ['legal', 'losing', 'illegal', 'unreadable'] as const;
export const outcomes = ['solved', 'won', 'lost', 'drawn', 'turn-limit', 'context-limit'] as const;

export type Notation = (typeof notations)[number];
export type Opponent = (typeof opponents)[number];
export type Verdict = (typeof verdicts)[number];
export type Outcome = (typeof outcomes)[number];
export type GameResult = Exclude<Outcome, 'turn-limit' | 'context-limit'>;

/** `forward` openings never undo themselves. `classic` ones, which Backfire 0.1.0 gave, may. */
const openingStyles = ['forward', 'classic'] as const;
export type OpeningStyle = (typeof openingStyles)[number];

/** What a decoder may be held to after a failure: no move that failed here, or legal moves only. */
export const decoders = ['ban', 'legal'] as const;
export type Decoder = (typeof decoders)[number];

/** A user's own condition or harness: a record of a failure, under a wording of its own. */
const variantSchema = z.object({
  name: z.string(),
  /** The name of a condition or a harness. */
  record: z.string(),
  /** Absent where the context keeps every failure. */
  keep: z.literal('latest').optional(),
  /** Absent where the decoder is that of the record's harness, or free. */
  decoder: z.enum(decoders).optional(),
  /** Its record is a plug-in's harness that constrains the decoder. This is stored so that a report needs no plug-in. */
  pluginConstrains: z.literal(true).optional(),
  wording: z.record(z.string(), z.string()),
});
export type Variant = z.infer<typeof variantSchema>;

/** With a model and a harness, these decide an episode. */
export const settingsSchema = z.object({
  game: z.string(),
  notation: z.enum(notations),
  format: z.string(),
  seed: z.int().nonnegative(),
  opening: z.int().nonnegative(),
  /** A stored episode that does not say has `classic`. */
  openings: z.enum(openingStyles).optional(),
  maxTurns: z.int().positive(),
  temperature: z.number().nonnegative(),
  opponent: z.enum(opponents),
  takeback: z.boolean(),
  listLegal: z.boolean(),
  think: z.boolean(),
  /** Absent for `strict`. */
  replies: z.enum(replyStyles).optional(),
  /** A user's Sokoban level, in XSB. */
  level: z.string().optional(),
  /** The entries of a user's wording file. */
  wording: z.record(z.string(), z.string()).optional(),
  /** Harnesses that can be named besides the listed ones. */
  variants: z.array(variantSchema).optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';
export const DEFAULT_HARNESS = 'verbatim';
