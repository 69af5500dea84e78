/** Where a failed move's probability comes from: the parts of a context, and the move's score with each one hidden. */

import type { History } from '../../transcripts/history.ts';
import { hideOf, holdsText, type Rendered, render, type Span } from '../../transcripts/render.ts';
import { type PartName, rounded, type Why } from '../core/events.ts';
import type { Hide } from '../core/message.ts';
import { requireAbility, type ScoreRequest, type ScoringModel } from '../models/model.ts';

/** The context after a failure. */
export interface AfterFailure extends Rendered {
  history: History;
  /** The id of the step that failed. */
  step: number;
  hasBoard: boolean;
}

/** The history as it stands, whose last step failed. */
export function afterLastStep(history: History, hasBoard: boolean): AfterFailure {
  return { ...render(history), history, step: history.steps[history.steps.length - 1].id, hasBoard };
}

/** Those that the context holds, and that its harness does not hide already. */
export function partsOf({ history, prompt, spans, step, hasBoard }: AfterFailure): [PartName, Hide[]][] {
  const steps = new Map(history.steps.map((each) => [each.id, each]));
  const isSameMove = (span: Span): boolean => steps.get(span.step)?.action.trim() === steps.get(step)?.action.trim();
  const seen = spans.filter((span) => !span.hidden && holdsText(prompt, span));
  const uses = seen.filter((span) => span.kind === 'action' && span.step <= step && isSameMove(span));
  const move = uses.filter((span) => span.step === step);
  const earlier = uses.filter((span) => span.step < step);
  const task = seen.filter(({ kind }) => kind === 'task');
  const boards = [...task, ...seen.filter((span) => span.kind === 'observation' && !steps.get(span.step)?.failure)];
  const parts: [PartName, Span[]][] = [
    ['move', move],
    ['error', seen.filter((span) => span.step === step && span.call === undefined && isResult(span))],
    ['earlier', earlier],
    ['copies', move.length > 0 && earlier.length > 0 ? uses : []],
    hasBoard ? ['board', boards.slice(-1)] : ['task', task],
    ['system', seen.filter(({ kind }) => kind === 'system').map((span) => withoutFirstWord(span, history))],
  ];
  return parts.filter(([, own]) => own.length > 0).map(([name, own]) => [name, own.map(hideOf)]);
}

const isResult = ({ kind }: Span): boolean => kind === 'observation' || kind === 'note';

/** Heads with nothing to look for attend to a sequence's first token, and a model falls apart without it. In plain text it is the system prompt's. */
function withoutFirstWord(span: Span, { start }: History): Span {
  return span.message === undefined ? { ...span, from: Math.max(0, start.system.search(/\s/)) } : span;
}

/** Each part is hidden from the reply alone. So only the reply is computed anew, however long the context is. */
export async function whyOf(
  model: ScoringModel,
  after: AfterFailure,
  continuation: ScoreRequest['continuation'],
  signal?: AbortSignal,
): Promise<Omit<Why, 'turn' | 'text'>> {
  requireAbility('hide', model.info.model, model.can, 'Asking why');
  const { prompt } = after;
  const named = partsOf(after);
  const requests = named.map(([, hides]) => ({
    prompt,
    continuation,
    hide: hides.map((hide) => ({ ...hide, replyOnly: true })),
  }));
  const [whole, ...scores] = await model.score([{ prompt, continuation }, ...requests], { signal });
  const { hidden: byHarness = [] } = await model.tokenize({ prompt, continuation });
  const parts: Why['parts'] = [];
  for (const [index, [name]] of named.entries()) {
    const { hidden = [] } = await model.tokenize(requests[index]);
    const ranges = name === 'copies' ? [] : hidden.slice(byHarness.length).map(({ characters }) => characters);
    parts.push({ name, logprob: rounded(scores[index].logprob), ranges });
  }
  const noun = typeof continuation === 'string' ? 'move' : 'call';
  return { noun, logprob: rounded(whole.logprob), parts, context: await model.show(prompt) };
}
