/** The harnesses that have a name of their own. Any command takes any of them, and each has its own defaults here. */

import type { Harness } from './harness.ts';

export const verbatim: Harness = { name: 'verbatim', summary: 'keeps the move and its error', trace: 'verbatim' };

/** Those that `rollouts` plays by default, and that the arena's menu offers. */
export const harnesses: readonly Harness[] = [
  { name: 'clean', summary: 'erases the failure', trace: 'clean' },
  verbatim,
  { name: 'instruction', summary: 'keeps it, and says not to repeat', trace: 'verbatim', instructs: true },
  { name: 'abstract', summary: 'describes it without the move', trace: 'abstract' },
  { name: 'ban', summary: 'keeps it, and bans the move', trace: 'verbatim', decoder: 'ban' },
  { name: 'abstract-ban', summary: 'describes it, and bans the move', trace: 'abstract', decoder: 'ban' },
  { name: 'echo', summary: 'keeps it; the error quotes it too', trace: 'echo' },
  { name: 'legal', summary: 'describes it; forces a legal move', trace: 'abstract', decoder: 'legal' },
];

/** Only a local model can play it, so nothing does by default. */
export const blind: Harness = { name: 'blind', summary: 'keeps it, but hides the move', trace: 'blind' };

/** For tool tasks. Alone it is `verbatim`, and before another name, as in `must-call-ban`, it is that harness. */
export const MUST_CALL = 'must-call';

/** Those that the probe scores by default, under the games study's names: `pre` is `clean`, and `fail` is `verbatim`. */
export const conditions: readonly Harness[] = [
  { name: 'pre', summary: 'no trace', trace: 'clean' },
  { name: 'fail', summary: 'move, error', trace: 'verbatim' },
  { name: 'neutral', summary: 'move, no verdict', trace: 'neutral' },
  { name: 'success', summary: 'move, as a success', trace: 'success' },
  { name: 'abstract', summary: 'description only', trace: 'abstract' },
  { name: 'marker', summary: '"attempt failed"', trace: 'marker' },
  { name: 'instruction', summary: 'fail + do not repeat', trace: 'verbatim', instructs: true },
  { name: 'echo', summary: 'error quotes the move', trace: 'echo' },
  { name: 'twice', summary: 'fail, two times', trace: 'verbatim', times: 2 },
  { name: 'other', summary: 'another failed move', trace: 'other' },
  { name: 'ragen-warning', summary: "RAGEN's warning", trace: 'ragen-warning' },
  { name: 'ragen-silent', summary: 'no message', trace: 'ragen-silent' },
];

export const conditionNames: string[] = conditions.map(({ name }) => name);

export function conditionsNamed(names: readonly string[]): Harness[] {
  return names.flatMap((name) => conditions.filter((condition) => condition.name === name));
}
