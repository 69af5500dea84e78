/** A remedy's name spells a harness out: its trace, its ending and any decoder, as in `move-different-ban`. */

import { decoders, type HarnessData } from '../src/core/harness.ts';

const TRACES: Record<string, Omit<HarnessData, 'name'>> = {
  move: { trace: 'verbatim' },
  quote: { trace: 'echo' },
  description: { trace: 'abstract' },
  marker: { trace: 'marker' },
  latest: { trace: 'verbatim', keep: 'latest' },
  list: { trace: 'abstract', keep: 'latest', ending: 'Failed here so far: {failed}.' },
  nothing: { trace: 'clean' },
};

/** Where the actions are not moves, "move" gives way to their own noun. */
const ENDINGS: Record<string, string> = {
  plain: '',
  dont: 'Do not repeat it.',
  different: 'Choose a different move.',
  another: 'Try another move.',
  retry: 'Fix it and try again.',
  valid: 'Make a valid move instead.',
  moves: 'Legal moves: {moves}.',
  pick: 'Choose one of these: {moves}.',
  failed: 'These have failed here: {failed}.',
  rules: '{rules}',
};

/** Those that `remedy` tries by default. A search with few calls to spend takes the first ones, so those differ the most. */
export const remedyNames: readonly string[] = [
  'move-different',
  'move-moves',
  'description-plain',
  'list-plain',
  'quote-plain',
  'move-dont',
  'move-failed',
  'description-moves',
  'latest-plain',
  'move-rules',
  'description-different',
  'marker-plain',
  'move-pick',
  'quote-different',
  'latest-different',
  'nothing-plain',
  'move-another',
  'move-valid',
  'quote-dont',
  'quote-moves',
  'latest-moves',
  'list-different',
  'marker-different',
  'marker-moves',
  'move-plain-ban',
  'move-different-ban',
  'description-plain-ban',
  'move-plain-legal',
  'description-plain-legal',
];

/** The same for tool tasks. Each uses only what any agent has: its calls and their results. */
export const taskRemedyNames: readonly string[] = [
  'must-call',
  'move-retry',
  'must-call-move-different',
  'abstract',
  'must-call-ban',
  'move-different',
  'must-call-move-retry',
  'must-call-abstract',
  'description-retry',
  'instruction',
  'echo',
  'must-call-latest-different',
  'must-call-move-failed',
  'clean',
  'ban',
  'must-call-move-different-ban',
];

/** Undefined for a name that spells none. */
export function spelledOut(name: string, noun: string): HarnessData | undefined {
  const [traceName, endingName = 'plain', decoderName, ...rest] = name.split('-');
  if (!Object.hasOwn(TRACES, traceName) || !Object.hasOwn(ENDINGS, endingName) || rest.length > 0) return undefined;
  const decoder = decoders.find((each) => each === decoderName);
  if (decoder !== decoderName) return undefined;
  const { ending: tracesOwn = '', ...trace } = TRACES[traceName];
  const ending = `${tracesOwn} ${ENDINGS[endingName].replace(' move.', ` ${noun}.`)}`.trim();
  return { name, ...trace, ending: ending || undefined, decoder };
}
