/** The settings of an episode, and the words for how one goes. */
import { z } from 'zod';
import { storedHarnessSchema } from './harness.ts';

export const notations = ['code', 'phrase', 'index'] as const;
export const replyStyles = ['strict', 'free'] as const;
export const opponents = ['random', 'greedy', 'search'] as const;
export const verdicts = ['legal', 'losing', 'illegal', 'unreadable'] as const;
export const outcomes = ['solved', 'won', 'lost', 'drawn', 'gave-up', 'turn-limit', 'context-limit'] as const;

export type Notation = (typeof notations)[number];
export type Opponent = (typeof opponents)[number];
export type Verdict = (typeof verdicts)[number];
export type Outcome = (typeof outcomes)[number];
export type GameResult = Exclude<Outcome, 'turn-limit' | 'context-limit'>;

/** With a model and a harness, these decide an episode. */
export const settingsSchema = z.object({
  game: z.string(),
  notation: z.enum(notations),
  format: z.string(),
  seed: z.int().nonnegative(),
  opening: z.int().nonnegative(),
  /** Only version 2 of the episode log says how its opening was drawn. The moves themselves are among the events. */
  openings: z.string().optional(),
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
  /** The harnesses that the user's files gave. */
  variants: z.array(storedHarnessSchema).optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';
export const DEFAULT_HARNESS = 'verbatim';
