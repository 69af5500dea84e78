/** Which lines are kept, and which of them are for the test. */
import { unique } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import { type LeftOut, leftOut } from './example.ts';
import type { Line } from './lines.ts';

export interface Split {
  train: Line[];
  test: Line[];
  leftOut: LeftOut[];
}

/**
 * Lines in which the same action is right again would teach repeating if they outnumbered the rest, so they are at most
 * `percent` of all, rounded up. Those of tool calls are rare, and go last.
 */
export function withFewerAgain(lines: Line[], percent: number, seed: number): (Line | LeftOut)[] {
  if (percent === 100) return lines;
  const again = seeded('again', seed).shuffle(lines.filter(({ kind }) => kind === 'again'));
  again.sort((a, b) => Number(a.board !== undefined) - Number(b.board !== undefined));
  const most = Math.ceil(((lines.length - again.length) * percent) / (100 - percent));
  const surplus = new Set(again.slice(most));
  const reason = `--most-again allows only ${percent}%, rounded up, in which the same action is right again`;
  return lines.map((line) => (surplus.has(line) ? leftOut('example', reason) : line));
}

/** `percent` of the groups are held out, rounded up, and never all. The lines of one group share nearly all their text. */
export function splitLines(lines: Line[], percent: number, seed: number): Split {
  const groups = seeded('split', seed).shuffle(unique(lines.map(({ group }) => group)).sort());
  const count = Math.min(Math.ceil((groups.length * percent) / 100), groups.length - 1);
  const heldOut = new Set(groups.slice(0, count));
  const train = lines.filter(({ group }) => !heldOut.has(group));
  const trainedBoards = new Set(train.map(({ board }) => board));
  const split: Split = { train, test: [], leftOut: [] };
  for (const line of lines.filter(({ group }) => heldOut.has(group))) {
    if (line.board === undefined || !trainedBoards.has(line.board)) split.test.push(line);
    else split.leftOut.push(leftOut('example', 'a board of the training lines cannot be in the test'));
  }
  return split;
}
