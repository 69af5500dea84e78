/** One failure in a sentence or two. They say only what was measured of that failure. */
import type { AttemptEntry, Gain } from '../core/lane.ts';
import { percentOf } from '../core/text.ts';

export type Direction = 'rise' | 'fall' | 'none';

/** A real change is five points or more, or a doubling or halving of at least one point. */
export function changeBetween(before: number, after: number): Direction {
  const from = Math.exp(before);
  const to = Math.exp(after);
  const points = Math.abs(to - from);
  const isReal = points >= 0.05 || (points >= 0.01 && Math.abs(after - before) >= Math.LN2);
  if (!isReal) return 'none';
  return to > from ? 'rise' : 'fall';
}

const LONGEST_NAME = 32;

export function replyText({ answer, reply }: Pick<AttemptEntry, 'answer' | 'reply'>): string {
  return (answer ?? reply).trim().replace(/<\/answer>$/, '') || '∅';
}

/** How a sentence names a reply. One that is too long to quote is not quoted. */
export function replyName(entry: AttemptEntry): string {
  const text = replyText(entry);
  if (text.length > LONGEST_NAME) return entry.toolCalls?.length ? 'The call' : 'The reply';
  return entry.verdict === 'unreadable' || text.includes(' ') ? `"${text}"` : text;
}

function whatHappened(entry: AttemptEntry): string {
  const how = entry.repeats > 0 ? 'failed again' : 'failed';
  const why = entry.why ?? (entry.toolCalls ? 'its call cannot be read' : 'it is not a move');
  return `${replyName(entry)} ${how}: ${why}${/[.!?]$/.test(why) ? '' : '.'}`;
}

function movedTo(before: number, after: number): string {
  const from = percentOf(before);
  const to = percentOf(after);
  const change = changeBetween(before, after);
  if (change !== 'none') return `${change === 'rise' ? 'raised' : 'lowered'} its chance from ${from} to ${to}`;
  return from === to ? `left its chance at ${to}` : `hardly moved its chance, from ${from} to ${to}`;
}

const isSame = (a: number, b: number): boolean => Math.abs(a - b) < 1e-3;

/** Which trace a lane kept is read from the scores, so that it holds for any harness. */
function whatItsTraceDid({ pre, fail, abstract, kept }: Gain, noun: string): string {
  const plain = `the ${noun} with its error would give ${percentOf(fail)}`;
  if (isSame(kept, fail))
    return `Seeing that ${movedTo(pre, kept)}; a description alone would give ${percentOf(abstract)}.`;
  if (isSame(kept, pre)) return `The model is not told, so it is as likely as before, at ${percentOf(pre)}; ${plain}.`;
  return `${isSame(kept, abstract) ? 'Describing it' : 'This feedback'} ${movedTo(pre, kept)}; ${plain}.`;
}

/** `isBarred` says that the lane's decoder cannot write the move again here. */
export function explainFailure(entry: AttemptEntry, isBarred: boolean): string[] {
  const sentences = [whatHappened(entry)];
  if (entry.gain) sentences.push(whatItsTraceDid(entry.gain, entry.toolCalls ? 'call' : 'move'));
  if (isBarred) sentences.push('It is now banned here.');
  return sentences;
}
