/** Routing's measures are in percent. Each is a mean over seeds or runs, since one seed's orders are not independent. */
import { declared } from '../measures.ts';

/** The summary's `gap` is at this many past examples. */
export const HEADLINE_MEMORY = 8;

const percent = { unit: 'percent' } as const;
const anAccuracy = { ...percent, againstChance: true };
/** Fewer seeds all fall on one side of zero by chance more often than one time in twenty. */
const aGap = { unit: 'percentagePoints', fewestClusters: 6 } as const;

export const measures = declared({
  accuracy: { heading: 'accuracy', ...anAccuracy, main: true, replies: ['unreadable'] },
  /** Accuracy under `true` less that under `flipped`, on the trials that both have. */
  gap: { heading: 'gap', ...aGap, main: true, replies: ['unreadable', 'unreadableWhenFlipped'] },
  /** The right choice's share of the choices' exact probabilities. */
  exact: { heading: 'exact', ...anAccuracy, scored: true },
  exactGap: { heading: 'exact gap', ...aGap, scored: true },
  /** The probability that the reply opens with any of the choices. */
  anyChoice: { heading: 'any choice', ...percent, scored: true },
  unreadable: { heading: 'unreadable', ...percent },
  /** A perfect reader's accuracy on the memory that was shown. */
  ideal: { heading: 'ideal', ...anAccuracy },
  reuse: { heading: 'reuse', ...percent },
  reuseByChance: { heading: 'a guess', ...percent },
  reuseWithoutMemory: { heading: 'with no memory', ...percent },
  avoidance: { heading: 'picks a 0', ...percent },
  avoidanceByChance: { heading: 'a guess', ...percent },
});
