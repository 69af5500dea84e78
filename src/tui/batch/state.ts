/** What the live view of a batch command shows, and its pure reducer. */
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

export type BatchAction =
  | { type: 'activity'; text?: string }
  | { type: 'started'; name: string }
  | { type: 'round'; title: string }
  | { type: 'progress'; done: number; total: number; seconds: number }
  | { type: 'estimated'; headline: Headline }
  | { type: 'ended'; status: 'done' | 'stopped' };

const MOST_HEADLINES = 5;

export function waitingParts(parts: Pick<PartProgress, 'name' | 'unit'>[]): BatchState {
  return { parts: parts.map((part) => ({ ...part, status: 'waiting', done: 0, total: 0, seconds: 0 })), headlines: [] };
}

/** An earlier estimate stays only if it rests on clearly less than the next, so the few rows show the interval closing in. */
function withHeadline(headlines: Headline[], latest: Headline): Headline[] {
  const earlier = headlines.filter(({ label, estimate }) => label === latest.label && estimate.method !== 'none');
  const beforeLast = earlier.at(-2);
  const last = earlier.at(-1);
  const isStep = last && last.estimate.n < latest.estimate.n && last.estimate.n >= 1.5 * (beforeLast?.estimate.n ?? 0);
  return [...(isStep ? earlier : earlier.slice(0, -1)), latest].slice(-MOST_HEADLINES);
}

export function reduceBatch(state: BatchState, action: BatchAction): BatchState {
  const withRunning = (changes: Partial<PartProgress>): BatchState => ({
    ...state,
    parts: state.parts.map((part) => (part.status === 'running' ? { ...part, ...changes } : part)),
  });
  switch (action.type) {
    case 'activity':
      return { ...state, activity: action.text };
    case 'started':
      return {
        parts: state.parts.map((part) => (part.name === action.name ? { ...part, status: 'running' } : part)),
        headlines: [],
      };
    case 'round':
      return withRunning({ round: action.title });
    case 'progress':
      return withRunning({ done: action.done, total: action.total, seconds: action.seconds });
    case 'estimated':
      return { ...state, headlines: withHeadline(state.headlines, action.headline) };
    case 'ended':
      return withRunning({ status: action.status, round: undefined });
  }
}
