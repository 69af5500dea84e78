/** What the live view of a batch command shows. */
import type { Headline } from '../../experiments/headline.ts';

export interface PartProgress {
  name: string;
  /** What its records are of, in the plural. */
  unit: string;
  status: 'waiting' | 'running' | 'done' | 'stopped';
  /** Of the round under way. */
  round?: string;
  done: number;
  total: number;
  seconds: number;
}

export interface BatchState {
  parts: PartProgress[];
  /** What goes on between parts, such as loading a model. */
  activity?: string;
  /** The running part's main estimate as it stood at a few moments, the latest last. */
  headlines: Headline[];
}

const MOST_HEADLINES = 5;

/** An earlier estimate stays only if it rests on clearly less than the next, so the few rows show the interval closing in. */
export function withHeadline(headlines: Headline[], latest: Headline): Headline[] {
  const earlier = headlines.filter(({ label, estimate }) => label === latest.label && estimate.method !== 'none');
  const beforeLast = earlier.at(-2);
  const last = earlier.at(-1);
  const isStep = last && last.estimate.n < latest.estimate.n && last.estimate.n >= 1.5 * (beforeLast?.estimate.n ?? 0);
  return [...(isStep ? earlier : earlier.slice(0, -1)), latest].slice(-MOST_HEADLINES);
}
