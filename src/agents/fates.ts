/** A harness gives turns, and a transcript is edited call by call. This finds which turns speak of which attempt. */
import type { Attempt } from '../../harnesses/harness.ts';
import type { Turn } from '../../transcripts/transcript.ts';

/** What became of a failed attempt: whether its action stays, and what is said of it. */
export interface Fate {
  kept: boolean;
  said: string[];
}

/** An action, or the start of the history, with the turns that follow it. */
interface Stretch {
  action?: string;
  after: Turn[];
}

function stretchesOf(turns: Turn[]): Stretch[] {
  const stretches: Stretch[] = [{ after: [] }];
  for (const turn of turns) {
    if (turn.kind === 'action') stretches.push({ action: turn.text, after: [] });
    else stretches[stretches.length - 1].after.push(turn);
  }
  return stretches;
}

/** The latest attempt before `end` that a stretch can be: by action and answer, by action, or else any failure. */
function placeOf({ action, after }: Stretch, attempts: Attempt[], end: number): number {
  const likenesses: ((attempt: Attempt) => boolean)[] = [
    (attempt) => attempt.action === action && [attempt.observation, attempt.failure?.echo].includes(after[0]?.text),
    (attempt) => attempt.action === action,
    (attempt) => attempt.failure !== undefined,
  ];
  if (action === undefined) return -1;
  for (const isLike of likenesses) {
    for (let place = end - 1; place >= 0; place--) if (isLike(attempts[place])) return place;
  }
  return -1;
}

/** One fate for each attempt. The turns are matched from the end, since a harness that forgets keeps the latest. */
export function fatesOf(attempts: Attempt[], turns: Turn[]): Fate[] {
  const fates = attempts.map((): Fate => ({ kept: false, said: [] }));
  let end = attempts.length;
  for (const stretch of stretchesOf(turns).reverse()) {
    const place = placeOf(stretch, attempts, end);
    if (place < 0 && stretch.action !== undefined) continue;
    const texts = stretch.after.map(({ text }) => text);
    if (place >= 0) fates[place] = { kept: true, said: texts.splice(0, 1) };
    // The other turns stand for the failures that were left out here: one each, or all for the last of them.
    const dropped = fates.slice(place + 1, end).filter((_, offset) => attempts[place + 1 + offset].failure);
    const each = dropped.length > 0 && texts.length % dropped.length === 0 ? texts.length / dropped.length : 0;
    for (const fate of dropped) fate.said = texts.splice(0, each);
    (dropped.at(-1) ?? fates[place])?.said.push(...texts);
    end = Math.max(place, 0);
  }
  return fates;
}
