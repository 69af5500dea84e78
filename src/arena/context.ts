/** What a harness makes of a match: the model's context, and the decoder's constraint. */

import { callInWords } from '../../games/tools/rules.ts';
import { constraintOf, editsOf, type Harness } from '../../harnesses/harness.ts';
import {
  type Edits,
  exchange,
  failedByState,
  type History,
  START_ID,
  type Try,
  type Turn,
} from '../../transcripts/history.ts';
import { type Rendered, render, textAt } from '../../transcripts/render.ts';
import type { Constraint } from '../core/constraint.ts';
import { InputError } from '../core/errors.ts';
import type { Segment } from '../core/events.ts';
import { groupBy } from '../core/lists.ts';
import type { Prompt } from '../core/message.ts';
import { type Match, tryMoves, tryOf } from './judge.ts';
import { historyOf } from './match.ts';
import type { Player, Setup } from './setup.ts';

export interface Context extends Rendered {
  history: History;
  edits: Edits;
}

/** A plug-in's harness may be slow or cost money, so it is asked once for each match. */
const asked = new WeakMap<Match, { harness: Harness; edits: ReturnType<typeof editsOf> }>();

export async function contextOf({ setup, harness }: Player, match: Match): Promise<Context> {
  const history = historyOf(setup, match.steps);
  const known = asked.get(match);
  const pending = known?.harness === harness ? known.edits : editsOf(harness, history);
  asked.set(match, { harness, edits: pending });
  // A played failure has every text that a harness which can be played may keep.
  const edits = (await pending) as Edits;
  return { history, edits, ...render(history, edits) };
}

/** The prompt with every step as it was made. */
export function verbatimPrompt(setup: Setup, match: Match): Prompt {
  return render(historyOf(setup, match.steps)).prompt;
}

export function constraintIn({ setup, harness }: Player, match: Match): Constraint | undefined {
  const { environment, game, task, dialect } = setup;
  const { position } = match;
  const failed = failedByState(match.steps);
  const hasFailed = ({ state, action }: Try): boolean => failed.get(state)?.has(action) ?? false;
  const onText = constraintOf(harness, {
    failedHere: failed.has(environment.key(position)),
    legalReplies: game?.legal(position).map((move) => dialect.write(move)) ?? [],
    repeatsFailure(text, whole) {
      if (whole && hasFailed(tryOf(setup, position, { reply: text }))) return true;
      const { results } = tryMoves(setup, position, dialect.readSoFar(text, whole));
      return results.some((result) => hasFailed(tryOf(setup, result.position, result)));
    },
  });
  if (!task) return onText;
  if (onText?.kind === 'only')
    throw new InputError(`The harness ${harness.name} lists the replies allowed, and tool calls have no list.`);
  const required = Boolean(harness.mustCall && match.hasJustFailed);
  if (onText?.kind !== 'refuse') return required ? { kind: 'calls', required } : undefined;
  return { kind: 'calls', required, refuses: (call) => onText.refuses(callInWords(task, call.function), true) };
}

/** The texts of a context in order, with those that the harness took out where they would have stood. */
function markedTexts({ history, prompt, spans }: Context): Segment[] {
  const spansOf = groupBy(spans, ({ step }) => step);
  const texts: Segment[] = (spansOf.get(START_ID) ?? []).map((span) => ({
    text: textAt(prompt, span),
    mark: span.kind === 'system' || span.kind === 'task' ? undefined : 'added',
  }));
  for (const { id, action, result, call, words = '' } of history.steps) {
    // A native call is spelled by the template, so its span holds only the words beside it.
    const own = exchange(call ? words : action, result);
    const ownSpans = spansOf.get(id) ?? [];
    const sent = ownSpans.map((span) => ({
      kind: span.kind,
      text: textAt(prompt, span),
      hidden: span.hidden && !call,
    }));
    const isKept = ({ kind, text }: Turn, index: number): boolean =>
      sent[index]?.kind === kind && sent[index].text === text;
    const firstChanged = own.findIndex((turn, index) => !isKept(turn, index));
    const kept = firstChanged < 0 ? own.length : firstChanged;
    for (const { text, hidden } of sent.slice(0, kept)) texts.push(hidden ? { text, mark: 'hidden' } : { text });
    for (const { text } of exchange(action, result).slice(kept)) texts.push({ text, mark: 'removed' });
    for (const { text } of sent.slice(kept)) texts.push({ text, mark: 'added' });
  }
  return texts;
}

/** Cuts the exact text of a context at its turns, and marks where it differs from what `verbatim` would keep. */
export function segmentsOf(context: Context, exact: string): Segment[] {
  const segments: Segment[] = [];
  let from = 0;
  for (const { text: whole, mark } of markedTexts(context)) {
    const text = whole.trim();
    const start = mark === 'removed' ? from : exact.indexOf(text, from);
    // A template may rewrite a turn, as Qwen3's drops old thoughts. Its text then goes with the next segment.
    if (!text || start < 0) continue;
    if (mark === 'removed') segments.push({ text, mark });
    else if (mark) segments.push({ text: exact.slice(from, start) }, { text, mark });
    else segments.push({ text: exact.slice(from, start + text.length) });
    if (mark !== 'removed') from = start + text.length;
  }
  return [...segments, { text: exact.slice(from) }];
}
