/** An agent's conversation, whatever its API: what was said, and each tool call joined to its result. */
import { InputError } from '../core/errors.ts';
import { anthropic } from './apis/anthropic.ts';
import type { Api, Item, Piece } from './apis/api.ts';
import { inspect, openaiChat } from './apis/chat.ts';
import { openaiResponses } from './apis/responses.ts';
import { looksLikeError } from './failure.ts';

const apis = [anthropic, openaiResponses, inspect, openaiChat];

type Result = Extract<Piece, { kind: 'result' }>;

export interface ToolCall extends Extract<Piece, { kind: 'call' }> {
  result?: Result;
  /** `flagged` by the format, `inferred` from the result's text, or `unknown` for lack of a result. */
  outcome: 'flagged' | 'inferred' | 'succeeded' | 'unknown';
}

export interface Conversation {
  api: Api;
  steps: (Extract<Piece, { kind: 'text' }> | ToolCall)[];
  calls: ToolCall[];
  /** How many results answer no call. */
  strays: number;
  /** How many calls went to a vendor's built-in or server-side tools, which are not read. */
  builtIn: number;
}

export interface ReadOptions {
  /** A result that matches has failed. It replaces the default, which looks at how a result begins. */
  errorPattern?: RegExp;
  /** Inspect's long texts, by the names that stand in for them. */
  attachments?: Record<string, unknown>;
}

export const hasFailed = ({ outcome }: ToolCall): boolean => outcome === 'flagged' || outcome === 'inferred';

function outcomeOf({ isError, text }: Result, pattern?: RegExp): ToolCall['outcome'] {
  if (isError) return 'flagged';
  // `search` has no memory, as `test` has on a global pattern.
  return (pattern ? text.search(pattern) >= 0 : isError === undefined && looksLikeError(text))
    ? 'inferred'
    : 'succeeded';
}

const withinJson = (text: string): string => JSON.stringify(text).slice(1, -1);

export function readConversation(messages: Item[], { errorPattern, attachments = {} }: ReadOptions = {}): Conversation {
  if (messages.some(({ role, function_call: call }) => role === 'function' || call)) {
    throw new InputError('it uses the retired "function_call" form. Convert it to "tool_calls".');
  }
  const api = apis.find(({ recognizes }) => messages.some(recognizes)) ?? openaiChat;
  const resolved = (text: string, spell = (attached: string): string => attached): string =>
    text.replace(/attachment:\/\/(\w+)/g, (whole, name) =>
      typeof attachments[name] === 'string' ? spell(attachments[name]) : whole,
    );
  const conversation: Conversation = { api, steps: [], calls: [], strays: 0, builtIn: 0 };
  // Some servers use one id again and again, so a result answers the oldest call of its turn that still waits.
  const waiting = new Map<string, ToolCall[]>();
  let answering = false;
  for (const piece of messages.flatMap(api.read)) {
    if (piece.kind === 'built-in') conversation.builtIn++;
    else if (piece.kind === 'text') conversation.steps.push({ ...piece, text: resolved(piece.text) });
    else if (piece.kind === 'call') {
      const call: ToolCall = { ...piece, arguments: resolved(piece.arguments, withinJson), outcome: 'unknown' };
      waiting.set(piece.id, [...(answering ? [] : (waiting.get(piece.id) ?? [])), call]);
      conversation.steps.push(call);
      conversation.calls.push(call);
    } else {
      const result = { ...piece, text: resolved(piece.text) };
      const call = waiting.get(piece.id)?.shift();
      if (call) Object.assign(call, { result, outcome: outcomeOf(result, errorPattern) });
      else conversation.strays++;
    }
    answering = piece.kind !== 'call';
  }
  return conversation;
}
