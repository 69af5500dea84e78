/** A harness as plain data: what its file, an episode's header and `run.json` hold. `harnesses/` gives it its meaning. */
import { z } from 'zod';

/** What the next reply is held to: nothing that has failed in this state, or after a failure legal moves only. */
export const decoders = ['ban', 'legal'] as const;

const harnessSchema = z.object({
  name: z.string(),
  /** What a failure leaves in the context: one of the traces, or the name of a harness to start from. */
  trace: z.string(),
  /** How many times over it is left. Absent for once. */
  times: z.int().positive().optional(),
  /** Absent where the context keeps every failure. */
  keep: z.literal('latest').optional(),
  /** A sentence that follows each error or description. */
  ending: z.string().optional(),
  /** Whether the system prompt says not to repeat what has failed. */
  instructs: z.boolean().optional(),
  decoder: z.enum(decoders).optional(),
  /** Whether the reply after a failure has to be a tool call. */
  mustCall: z.boolean().optional(),
  /** It starts from a plug-in's harness that constrains the decoder. This is stored so that a report needs no plug-in. */
  pluginConstrains: z.literal(true).optional(),
  /** Sentences in place of the usual ones. */
  wording: z.record(z.string(), z.string()).optional(),
});
export type HarnessData = z.infer<typeof harnessSchema>;

/** Version 2 of episodes and runs called the trace `record`, and kept the ending among the sentences. */
function fromVersion2(stored: unknown): unknown {
  if (typeof stored !== 'object' || stored === null || !('record' in stored)) return stored;
  const { record, wording: sentences = {}, ...rest } = stored as { record: unknown; wording?: Record<string, string> };
  const { ending, ...wording } = sentences;
  return {
    ...rest,
    trace: record === 'fail' ? 'verbatim' : record,
    ending: ending || undefined,
    wording: Object.keys(wording).length > 0 ? wording : undefined,
  };
}

export const storedHarnessSchema = z.preprocess(fromVersion2, harnessSchema);

/** Only what is stored of a harness, with its keys in the one order in which they are stored. */
export function harnessData(harness: HarnessData): HarnessData {
  return harnessSchema.parse(harness);
}

/** Of a harness's file. Version 1 was a wording file with four more keys, and called the trace `record`. */
export const HARNESS_VERSION = 2;

/** The text of a file that reads back as this harness. JSON's strings are YAML's too. */
export function harnessFileText(harness: HarnessData): string {
  const { trace, times, keep, ending, instructs, decoder, mustCall, wording } = harness;
  const lines = [`version: ${HARNESS_VERSION}`];
  for (const [key, value] of Object.entries({ trace, times, keep, instructs, decoder, 'must-call': mustCall }))
    if (value !== undefined) lines.push(`${key}: ${value}`);
  for (const [key, text] of Object.entries({ ending, ...wording }))
    if (text !== undefined) lines.push(`${key}: ${JSON.stringify(text)}`);
  return `${lines.join('\n')}\n`;
}
