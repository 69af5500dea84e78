import { z } from 'zod';
import type { ServerCall } from '../core/events.ts';
import { sum } from '../core/lists.ts';

/** What a hosted or served model's replies took. */
export const callTotalsSchema = z.object({
  replies: z.int(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** How many replies were sampled at the server's own temperature, and how many may have been reasoned over. */
  defaultTemperature: z.int(),
  defaultReasoning: z.int(),
  /** Replies that show reasoning, and those that do not show whether there was any. */
  reasoned: z.int().default(0),
  unknownReasoning: z.int().default(0),
  /** Replies under the server's own penalties and samplers, since it refused the neutral ones. */
  defaultSampling: z.int().default(0),
  /** Replies whose tokens the server did not count, and which the totals therefore lack. */
  uncounted: z.int().default(0),
});
export type CallTotals = z.infer<typeof callTotalsSchema>;

export function addTotals(totals: CallTotals[]): CallTotals | undefined {
  const fields = callTotalsSchema.keyof().options;
  return totals.length > 0
    ? (Object.fromEntries(fields.map((field) => [field, sum(totals.map((each) => each[field]))])) as CallTotals)
    : undefined;
}

export function totalCalls(calls: ServerCall[]): CallTotals | undefined {
  return addTotals(
    calls.map(({ inputTokens, outputTokens, temperature, reasoning, defaultSampling }) => ({
      replies: 1,
      inputTokens: inputTokens ?? 0,
      outputTokens: outputTokens ?? 0,
      uncounted: Number(inputTokens === undefined || outputTokens === undefined),
      defaultTemperature: Number(temperature === 'server default'),
      reasoned: Number(reasoning === 'on'),
      unknownReasoning: Number(reasoning === 'unknown'),
      defaultSampling: Number(defaultSampling === true),
      defaultReasoning: Number(reasoning === 'server default'),
    })),
  );
}
