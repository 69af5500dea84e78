/**
 * What the three studies reported, for a page to set beside our own figures. None of it is a target, and no analysis
 * reads it. A figure whose unit the study does not state (its remedies, ladder, proposals and RAGEN format) is left out.
 */
import { signed } from '../core/text.ts';
import type { Column } from '../report/lines.ts';
import { estimateInWords } from '../report/table.ts';
import type { Estimate } from '../stats/estimate.ts';

/** A row of a figure's `beside`. */
export function beside({ heading, unit }: Column, ours: Estimate | undefined, published: string | number): string[] {
  const theirs = typeof published === 'number' ? signed(published) : published;
  return [heading, ours ? estimateInWords(ours, unit) : 'not measured', theirs];
}

/** "Feedback That Backfires in Games". Gains are in nats per token, in the chat format, and rates are in percent. */
export const gamesStudy = {
  gainPerToken: -1.38,
  gainRestsOn: 'over eight models, of which four invert',
  shareNegative: '61% of 840 pairs',
  copyPerToken: 1.34,
  semPerToken: 0.04,
  gainPerTokenOfIllegal: -1.61,
  gainPerTokenOfLosing: -0.39,
  /** Of L(trace) on L(pre), by format and then by condition. */
  slopes: {
    chat: { fail: '+0.18', abstract: '+0.75' },
    completion: { fail: '+0.45 (OLMo 2 base)' },
    ragen: { fail: '+0.09' },
  } as Record<string, Record<string, string | undefined> | undefined>,
  /** In free play, by harness. */
  exactRepeats: { clean: 94, verbatim: 72, instruction: 71, abstract: 75 } as Record<string, number | undefined>,
  exactRepeatsUnderBans: '3% and 0% for its two bans',
  illegal: { verbatim: 81, ban: 79 } as Record<string, number | undefined>,
};

/** "Feedback That Backfires", on tool calls. In nats for the whole call. */
export const toolCallStudy = {
  gain: -23.92,
  gainRestsOn: '(SmolLM2-135M-Instruct, its 100 items)',
  copy: 21.69,
  sem: 2.23,
};

/** Abdullahi Dattijo's routing experiments. Gaps are in percentage points, and accuracies in percent. */
export const routingStudy = {
  gapAtEight: '41.1 (GPT-6 Sol), 24.4 (Claude Haiku 5.5), 3.1 (Qwen3-4B)',
  onlineGap: '86.7, 12.2 and 17.2 for the same three',
  trueLabelsFirstSix: '32.2 (GPT-6 Sol), 21.1 (Claude Haiku 5.5), 30.6 (Qwen3-4B)',
  trueLabelsLastSix: '94.4, 37.2 and 32.8 for the same three',
};
