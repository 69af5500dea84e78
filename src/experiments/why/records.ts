/** What `why` stores, and the ranking of heads that follows from it. */
import { z } from 'zod';
import { mean } from '../../core/lists.ts';
import type { Head } from '../../core/message.ts';

const base = z.object({
  key: z.string(),
  model: z.string(),
  revision: z.string(),
  game: z.string(),
  notation: z.string(),
  item: z.string(),
  position: z.string(),
});

/** The `game` of a scan in which the text to copy is a random word, and no move. */
export const RANDOM_WORDS = 'random words';

/** By layer and head, how far hiding a text from the reply in that one head moves its log-probability. */
const scanSchema = base.extend({ kind: z.literal('scan'), changes: z.array(z.array(z.number())) });
export type Scan = z.infer<typeof scanSchema>;

/** By what is hidden, the log-probability of the failed move and of the correct one. */
const itemSchema = base.extend({
  kind: z.literal('item'),
  scores: z.record(z.string(), z.object({ failed: z.number(), correct: z.number().optional() })),
});
export type ItemRecord = z.infer<typeof itemSchema>;

export const whyRecordSchema = z.discriminatedUnion('kind', [scanSchema, itemSchema]);
export type WhyRecord = z.infer<typeof whyRecordSchema>;

export interface HeadEffect {
  head: Head;
  /** In nats, the mean over the scans. */
  change: number;
}

/** Every head, from the one that lowers the text most. It is empty where there is no scan. */
export function rankedHeads(scans: Scan[]): HeadEffect[] {
  const effects = (scans[0]?.changes ?? []).flatMap((heads, layer) =>
    heads.map(
      (_, head): HeadEffect => ({
        head: [layer, head],
        change: mean(scans.map(({ changes }) => changes[layer][head])),
      }),
    ),
  );
  return effects.sort((a, b) => a.change - b.change);
}

export function scansOf(records: WhyRecord[], of: 'moves' | 'words'): Scan[] {
  return records
    .filter((record) => record.kind === 'scan')
    .filter(({ game }) => (game === RANDOM_WORDS) === (of === 'words'));
}
