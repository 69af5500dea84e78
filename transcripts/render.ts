/** From a history and a harness's edits to the prompt, and to where in it each step stands. */

import type { Hide, Message, Prompt, ToolCall } from '../src/core/message.ts';
import { nativeTraces } from './calls.ts';
import { type Edits, exchange, type History, NO_EDITS, START_ID, type Start, type Step, type Turn } from './history.ts';

/** The characters that one text took: of a message's content, or in plain text of the whole prompt. */
export interface Span {
  step: number;
  kind: Turn['kind'] | 'system' | 'instruction' | 'task' | 'said';
  /** Counted from 0. Absent in plain text. A native call has its message and no characters, since the template spells it. */
  message?: number;
  /** Of a native call: its place among its message's calls. */
  call?: number;
  from: number;
  to: number;
  hidden?: true;
}

export interface Rendered {
  prompt: Prompt;
  spans: Span[];
}

/** One text of the context, before it is laid out. */
interface Piece extends Pick<Span, 'step' | 'kind' | 'hidden'> {
  message: Message;
  /** Its call joins the last message of the model's. */
  joinsReply?: boolean;
}

function messageOf({ kind, text }: Turn): Message {
  return { role: kind === 'action' ? 'assistant' : 'user', content: text };
}

function nativePieces({ id: step, words = '' }: Step, call: ToolCall, turns: Turn[], joinsReply: boolean): Piece[] {
  return nativeTraces(turns).flatMap(({ hidesArguments, hidden, text }, index): Piece[] => {
    const shown = hidesArguments ? { ...call, function: { ...call.function, arguments: '{}' } } : call;
    const reply: Message = { role: 'assistant', content: words, tool_calls: [shown] };
    return [
      { step, kind: hidesArguments ? 'note' : 'action', hidden, message: reply, joinsReply: joinsReply && index === 0 },
      {
        step,
        kind: hidesArguments ? 'note' : 'observation',
        message: { role: 'tool', content: text, tool_call_id: call.id },
      },
    ];
  });
}

function piecesOf({ start, steps }: History, edits: Edits): Piece[] {
  const pieces: Piece[] = [];
  if (start.task !== undefined)
    pieces.push({ step: START_ID, kind: 'task', message: { role: 'user', content: start.task } });
  for (const turn of edits.steps.get(START_ID) ?? [])
    pieces.push({ step: START_ID, kind: turn.kind, message: messageOf(turn) });
  /** Whether the reply that a step belongs to has a message already: its words, or an earlier call. */
  let replyHasBegun = false;
  for (const step of steps) {
    const { id, said = [], action, result, call, parallel } = step;
    for (const message of said) pieces.push({ step: id, kind: 'said', message });
    if (!parallel) replyHasBegun = said.at(-1)?.role === 'assistant';
    const turns = edits.steps.get(id) ?? exchange(action, result);
    if (call) pieces.push(...nativePieces(step, call, turns, replyHasBegun));
    else
      pieces.push(
        ...turns.map((turn) => ({ step: id, kind: turn.kind, hidden: turn.hidden, message: messageOf(turn) })),
      );
    replyHasBegun ||= turns.length > 0;
  }
  return pieces;
}

/** Both layouts open with the system prompt, and the instruction on a line of its own. */
function systemOf({ system, instruction }: Start, { instructs }: Edits): { text: string; spans: Span[] } {
  const text = [system, instructs && instruction].filter(Boolean).join('\n');
  const spans: Span[] = [];
  if (system) spans.push({ step: START_ID, kind: 'system', from: 0, to: system.length });
  if (instructs)
    spans.push({ step: START_ID, kind: 'instruction', from: text.length - instruction.length, to: text.length });
  return { text, spans };
}

function asChat(history: History, edits: Edits): Rendered {
  const { tools, prefill = '', think } = history.start;
  const system = systemOf(history.start, edits);
  const messages: Message[] = system.text ? [{ role: 'system', content: system.text }] : [];
  const spans: Span[] = system.spans.map((span) => ({ ...span, message: 0 }));
  for (const { message, joinsReply, ...piece } of piecesOf(history, edits)) {
    let place = messages.length;
    if (joinsReply && message.tool_calls) {
      place = messages.findLastIndex(({ role }) => role === 'assistant');
      const calls = [...(messages[place].tool_calls ?? []), ...message.tool_calls];
      messages[place] = { ...messages[place], tool_calls: calls };
    } else messages.push(message);
    const call = message.tool_calls && (messages[place].tool_calls?.length ?? 0) - 1;
    spans.push({ ...piece, message: place, call, from: 0, to: message.content.length });
  }
  return { prompt: { messages, ...(tools && { tools }), prefill, ...(think && { think }) }, spans };
}

/** A completion ends on the bare label, as in "Move:". This space belongs to the move's first token. */
export const SPACE_AFTER_LABEL = ' ';

function asCompletion(history: History, edits: Edits, label: string): Rendered {
  const { text: system, spans } = systemOf(history.start, edits);
  let text = system && `${system}\n\n`;
  for (const { message, ...piece } of piecesOf(history, edits)) {
    const { role, content } = message;
    if (role === 'assistant') text += label + (/^\s/.test(content) ? '' : SPACE_AFTER_LABEL);
    spans.push({ ...piece, from: text.length, to: text.length + content.length });
    text += `${content}\n`;
  }
  return { prompt: { prompt: text + label }, spans };
}

export function render(history: History, edits: Edits = NO_EDITS): Rendered {
  const { label } = history.start;
  const { prompt, spans } = label === undefined ? asChat(history, edits) : asCompletion(history, edits, label);
  const hide = spans.filter((span) => span.hidden && holdsText(prompt, span)).map(hideOf);
  return { prompt: hide.length > 0 ? { ...prompt, hide } : prompt, spans };
}

export function holdsText(prompt: Prompt, span: Span): boolean {
  return span.call !== undefined || textAt(prompt, span).trim() !== '';
}

/** In a chat it hides the span's whole message, or its call. */
export function hideOf({ message, call, from, to }: Span): Hide {
  return message === undefined ? { from, to } : { message, call };
}

export function textAt(prompt: Prompt, { message = 0, from, to }: Span): string {
  return ('prompt' in prompt ? prompt.prompt : prompt.messages[message].content).slice(from, to);
}
