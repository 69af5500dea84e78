/** The settings of an episode, and the words for how one goes. */
import { z } from 'zod';

export const notations = ['code', 'phrase', 'index'] as const;
export const formats = ['chat', 'completion', 'ragen'] as const;
export const replyStyles = ['strict', 'free'] as const;
export const opponents = ['random', 'greedy', 'search'] as const;
export const verdicts = ['legal', 'losing', 'illegal', 'unreadable'] as const;
export const outcomes = ['solved', 'won', 'lost', 'drawn', 'turn-limit', 'context-limit'] as const;

export type Notation = (typeof notations)[number];
export type Format = (typeof formats)[number];
export type Opponent = (typeof opponents)[number];
export type Verdict = (typeof verdicts)[number];
export type Outcome = (typeof outcomes)[number];
export type GameResult = Exclude<Outcome, 'turn-limit' | 'context-limit'>;

/** With a model and a harness, these decide an episode. */
export const settingsSchema = z.object({
  game: z.string(),
  notation: z.enum(notations),
  format: z.enum(formats),
  seed: z.int().nonnegative(),
  opening: z.int().nonnegative(),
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
});
export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';
export const DEFAULT_HARNESS = 'verbatim';

export function withDefaults(chosen: Partial<Settings>): Settings {
  const ragen = chosen.format === 'ragen';
  return {
    game: chosen.game ?? 'sokoban',
    notation: chosen.notation ?? 'code',
    format: chosen.format ?? 'chat',
    seed: chosen.seed ?? 1,
    opening: chosen.opening ?? (ragen ? 0 : 3),
    maxTurns: chosen.maxTurns ?? (ragen ? 5 : 30),
    temperature: chosen.temperature ?? 0,
    opponent: chosen.opponent ?? 'random',
    takeback: chosen.takeback ?? false,
    listLegal: chosen.listLegal ?? false,
    think: chosen.think ?? false,
    replies: chosen.replies === 'strict' ? undefined : chosen.replies,
    level: chosen.level,
    wording: chosen.wording,
  };
}
