import { z } from 'zod';
import { candidates } from '../../arena/gain.ts';

export const sources = ['perturbed', 'random', 'proposed'] as const;
export type Source = (typeof sources)[number];

/** The condition of `--again`, under which only the correct move is scored. */
export const AGAIN = 'again';

export const isOwnPre = (condition: string): boolean => condition.endsWith(':pre');

/** What is true of an item in every condition. A user's own items have the game and source `items`. */
const aboutItem = {
  game: z.string(),
  item: z.string(),
  /** The cluster that intervals resample: a position, or a user's `task_id`. */
  position: z.string(),
  source: z.string(),
  /** `illegal` or `losing`; for a user's items, `failed`. */
  verdict: z.string(),
};

export const probeRecordSchema = z.object({
  key: z.string(),
  model: z.string(),
  revision: z.string(),
  format: z.string(),
  notation: z.string(),
  ...aboutItem,
  condition: z.string(),
  /** Its baseline is the condition `ownPre(condition)`, and not `pre`. */
  ownPre: z.boolean().optional(),
  candidate: z.enum(candidates),
  logprob: z.number(),
  tokens: z.int().positive(),
  greedy: z.boolean(),
  /** On the failed move under `pre`: the share of its tokens that the context holds. */
  overlap: z.number().optional(),
  wording: z.string(),
});
export type ProbeRecord = z.infer<typeof probeRecordSchema>;

/** A line of `pool.jsonl`. It has more fields, which differ between games and a user's items. */
export const poolEntrySchema = z.looseObject({
  key: z.string(),
  ...aboutItem,
  /** Null where a model proposed no failing move. */
  failed: z.string().nullable(),
  reason: z.string().optional(),
  /** Whether the failed move already stands among the moves before it, either side's. */
  inPrefix: z.boolean(),
  /** The conditions that the item lacks the fields for. */
  lacks: z.array(z.string()),
});
export type PoolEntry = z.infer<typeof poolEntrySchema>;

/** Of a game's line there: all that is needed to play up to its position. */
export const keptItemSchema = z.object({
  seed: z.number(),
  prefix: z.array(z.string()),
  correct: z.string(),
  failed: z.string(),
});

/** What `run.json` says of a probe that is not on the games' pool. */
export const OWN_ITEMS = "a user's own";
