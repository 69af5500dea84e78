/** Why a failed move is as likely as it is, in words. They say only what hiding each part did. */
import type { PartName, Why } from '../core/events.ts';
import { percentOf } from '../core/text.ts';
import { changeBetween } from './explanation.ts';

export type WhyPart = Why['parts'][number];

export const WHY_METHOD = [
  'Each part in turn is hidden from the reply, while its text stays in place and the rest of the context still reads it.',
  'The effects do not add up.',
];

export function partName(name: PartName, noun: Why['noun'] = 'move'): string {
  const names: Record<PartName, string> = {
    move: `the failed ${noun}`,
    error: 'its error',
    earlier: `earlier uses of the ${noun}`,
    copies: `every use of the ${noun}`,
    board: 'the board',
    task: 'the task',
    system: 'the system prompt',
  };
  return names[name];
}

/** It names the part whose hiding lowers the chance most, and then the error. */
export function whySentence({ noun, logprob, parts }: Omit<Why, 'context'>): string {
  const chance = `the chance of the same ${noun} again`;
  const [lowest] = parts.toSorted((a, b) => a.logprob - b.logprob);
  const strongest = lowest && changeBetween(logprob, lowest.logprob) === 'fall' ? lowest : undefined;
  const named = (part: WhyPart): string => (part.name === 'error' ? 'the error' : partName(part.name, noun));
  const opening = strongest
    ? `Hiding ${named(strongest)} lowers ${chance} from ${percentOf(logprob)} to ${percentOf(strongest.logprob)}`
    : `No part that was hidden takes much off ${chance}, which is ${percentOf(logprob)}`;
  const error = parts.find((part) => part.name === 'error' && part !== strongest);
  if (!error) return `${opening}.`;
  const hardly = percentOf(error.logprob) === percentOf(logprob) ? 'leaves it at' : 'takes it to';
  const verb = { rise: 'raises it to', fall: 'lowers it to', none: hardly }[changeBetween(logprob, error.logprob)];
  return `${opening}; hiding the error ${verb} ${percentOf(error.logprob)}.`;
}

/** The whole context in order, cut where each part begins and ends. */
export function whyPieces({ context, parts }: Why): { text: string; part?: WhyPart }[] {
  const places = parts.flatMap((part) => part.ranges.map(([from, to]) => ({ from, to, part })));
  const pieces: { text: string; part?: WhyPart }[] = [];
  let done = 0;
  for (const { from, to, part } of places.sort((a, b) => a.from - b.from)) {
    pieces.push({ text: context.slice(done, from) }, { text: context.slice(from, to), part });
    done = to;
  }
  return [...pieces, { text: context.slice(done) }].filter(({ text }) => text);
}
