/** What a harness needs of the place where it is applied. Each place says what it offers, and one check refuses the rest. */

import { InputError } from '../src/core/errors.ts';
import type { Wording } from '../transcripts/say.ts';
import { constrainsDecoder, type Harness, hidesFromAttention } from './harness.ts';
import { lacksPlugin } from './index.ts';

const NEEDS = {
  decoder: {
    isOf: constrainsDecoder,
    words: 'it constrains the decoder',
  },
  attention: {
    isOf: hidesFromAttention,
    words: "it hides text from the model's attention, which only Backfire's own engine can do",
  },
  moves: {
    isOf: ({ decoder, ending = '' }) => decoder === 'legal' || /\{(moves|illegal|rules|notation)\}/.test(ending),
    words: "it needs a game's legal moves or rules",
  },
  calls: {
    isOf: ({ mustCall }) => mustCall === true,
    words: 'it requires the next reply to be a tool call, which takes --game tools, or tool_choice in your own agent',
  },
  otherAction: {
    isOf: ({ trace, plugin }) => !plugin && trace === 'other',
    words: 'it keeps a move that was never made, so it can only be probed',
  },
  falseResult: {
    isOf: ({ trace, plugin }) => !plugin && ['neutral', 'success'].includes(trace),
    words: 'it hides from the model that the action failed',
  },
  copies: {
    isOf: ({ times = 1 }) => times > 1,
    words: 'it keeps a failure more than once',
  },
  ragen: {
    isOf: ({ trace, plugin }) => !plugin && trace.startsWith('ragen-'),
    words: 'it needs --format ragen',
  },
} satisfies Record<string, { isOf(harness: Harness): boolean; words: string }>;

export type Need = keyof typeof NEEDS;

/** A place that applies harnesses. */
export interface Consumer {
  /** It follows "cannot act", as in "in a rewrite". */
  where: string;
  offers: readonly Need[];
  /** Every sentence that it uses, where a harness that rewords none of them would silently do nothing. */
  wording?: Wording;
}

/** Why the harness cannot act there, if it cannot. */
export function obstacleTo(harness: Harness, { offers, wording }: Omit<Consumer, 'where'>): string | undefined {
  if (lacksPlugin(harness))
    return `it starts from ${harness.trace}, which comes from a plug-in. Name its file: --plugin FILE`;
  for (const [need, { isOf, words }] of Object.entries(NEEDS)) {
    if (isOf(harness) && !offers.includes(need as Need)) return words;
  }
  const reworded = Object.keys(harness.wording ?? {});
  if (wording && reworded.length > 0 && !reworded.some((key) => Object.hasOwn(wording, key)))
    return `it rewords ${reworded.join(', ')}, and no such sentence is used there`;
  return undefined;
}

export function checkCanApply(harness: Harness, consumer: Consumer): void {
  const obstacle = obstacleTo(harness, consumer);
  if (obstacle) throw new InputError(`The harness ${harness.name} cannot act ${consumer.where}: ${obstacle}.`);
}

/** RAGEN's own messages exist only in its format. */
export function offersOfFormat(format: string): Need[] {
  return format === 'ragen' ? ['ragen'] : [];
}

/** Those of the conditions that exist in a format. Elsewhere one is not skipped: it is not asked. */
export function conditionsIn(format: string, conditions: readonly Harness[]): Harness[] {
  return conditions.filter((condition) => offersOfFormat(format).includes('ragen') || !NEEDS.ragen.isOf(condition));
}
