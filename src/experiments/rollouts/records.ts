import { z } from 'zod';
import { outcomes } from '../../core/settings.ts';
import { callTotalsSchema } from '../calls.ts';
import { playSchema } from './play.ts';

const count = z.int().nonnegative();

export const rolloutRecordSchema = z.object({
  key: z.string(),
  model: z.string(),
  revision: z.string(),
  format: z.string(),
  game: z.string(),
  notation: z.string(),
  harness: z.string(),
  temperature: z.number(),
  seed: z.number(),
  attempts: count,
  failures: count,
  unreadable: count,
  losing: count,
  repeats: count,
  repeatsHere: count,
  outcome: z.enum(outcomes),
  /** A record of version 1 lacks it, and it is then read from the log. */
  play: playSchema.optional(),
  /** Of a tool task. */
  task: z
    .object({
      family: z.string(),
      /** All that was read and written, where every reply says. */
      tokens: count.optional(),
      /** Replies that were required to be a call, and were not. */
      notCalls: count,
    })
    .optional(),
  /** Its log, under the run's `episodes` folder. */
  episode: z.string().regex(/^[\w-]+\.jsonl$/),
  wording: z.string(),
  calls: callTotalsSchema.optional(),
  /** The server's own name for the model. */
  servedBy: z.string().optional(),
});
export type RolloutRecord = z.infer<typeof rolloutRecordSchema>;
