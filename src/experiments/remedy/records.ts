import { z } from 'zod';
import type { ModelInfo } from '../../core/events.ts';
import { callTotalsSchema } from '../calls.ts';
import { keyOf } from '../keys.ts';
import { rolloutRecordSchema } from '../rollouts/records.ts';

/** One failed move under one remedy's trace. */
const scoredFailureSchema = z.object({
  /** A `slip` is the probe's perturbed move, and `own` its proposed one. A user's item is an `item`. */
  source: z.enum(['slip', 'own', 'item']),
  failed: z.string(),
  logprob: z.number(),
  greedy: z.boolean(),
  /** These two are absent for an item that has no correct call. */
  correctLogprob: z.number().optional(),
  legalProbability: z.number().optional(),
  /** What the trace adds to the context. */
  recordTokens: z.int(),
});
export type ScoredFailure = z.infer<typeof scoredFailureSchema>;

const headSchema = z.object({
  key: z.string(),
  model: z.string(),
  revision: z.string(),
  stage: z.string(),
  case: z.int(),
  candidate: z.string(),
  /** On the first case of a stage that confirms: the remedy's trace, as the model reads it. */
  example: z.string().optional(),
});
export type RecordHead = z.infer<typeof headSchema>;

const probedSchema = z.object({
  ...headSchema.shape,
  method: z.literal('probe'),
  game: z.string(),
  position: z.string(),
  failures: z.array(scoredFailureSchema),
});

const playedSchema = rolloutRecordSchema.extend({ ...headSchema.shape, method: z.literal('play') });

/** The model's next reply at an item's failure. */
const nextCallSchema = z.object({
  position: z.string(),
  reply: z.string(),
  next: z.enum(['new call', 'repeat', 'no call', 'malformed']),
  /** Whether it holds the item's correct call. Absent where the item has none. */
  isCorrection: z.boolean().optional(),
  calls: callTotalsSchema.optional(),
});
export type NextCall = z.infer<typeof nextCallSchema>;

const repliedSchema = nextCallSchema.extend({ ...headSchema.shape, method: z.literal('reply') });
export type RepliedRecord = z.infer<typeof repliedSchema>;

export const remedyRecordSchema = z.discriminatedUnion('method', [probedSchema, playedSchema, repliedSchema]);
export type RemedyRecord = z.infer<typeof remedyRecordSchema>;
export type PlayedRecord = z.infer<typeof playedSchema>;

export type ModelName = Pick<ModelInfo, 'model' | 'revision'>;

export function remedyKey({ model, revision }: ModelName, stage: string, number: number, candidate: string): string {
  return keyOf(model, revision, stage, number, candidate);
}
