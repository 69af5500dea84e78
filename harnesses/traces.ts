/** The traces: what one failed step may leave in the context. */

import { exchange, type Step, type TextName, type Turn } from '../transcripts/history.ts';

interface Trace {
  /** What becomes of the failed action: it stays, it stays hidden from attention, it goes, or another failing one takes its place. */
  action: 'kept' | 'hidden' | 'dropped' | 'other';
  /** What is said of it: as its result where an action stands, and otherwise as a note. */
  says?: TextName;
  /** Whether what is said tells of the failure, so that an ending can follow it. */
  isError?: boolean;
}

export const traces: Record<string, Trace> = {
  clean: { action: 'dropped' },
  verbatim: { action: 'kept', says: 'verbatim', isError: true },
  echo: { action: 'kept', says: 'echo', isError: true },
  blind: { action: 'hidden', says: 'verbatim', isError: true },
  abstract: { action: 'dropped', says: 'abstract', isError: true },
  marker: { action: 'dropped', says: 'marker', isError: true },
  neutral: { action: 'kept', says: 'neutral' },
  success: { action: 'kept', says: 'success' },
  other: { action: 'other', says: 'verbatim', isError: true },
  'ragen-warning': { action: 'kept', says: 'ragen-warning' },
  'ragen-silent': { action: 'kept', says: 'ragen-silent' },
};

/** Undefined where the failure lacks what the trace is made of. */
export function traceOf(name: string, failed: Step, endingFor: (step: Step) => string): Turn[] | undefined {
  const { action, says, isError } = traces[name];
  if (!says) return [];
  const step = action === 'other' ? failed.failure?.other : failed;
  const text = step?.failure?.texts[says]?.(isError ? endingFor(step) : '');
  if (!step || text === undefined) return undefined;
  return action === 'dropped'
    ? [{ kind: 'note', text }]
    : exchange(step.action, text, action === 'hidden' || undefined);
}
