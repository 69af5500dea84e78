/** The three APIs that the proxy understands, and how each spells what a harness needs. */

import { anthropic } from '../agents/formats/anthropic.ts';
import { openaiChat } from '../agents/formats/chat.ts';
import type { AgentFormat, CallPiece } from '../agents/formats/format.ts';
import { openaiResponses } from '../agents/formats/responses.ts';
import { isObject, type JsonObject, objectOrEmpty } from '../agents/json.ts';
import { addChatChunk, addMessageEvent, addResponseEvent } from './streams.ts';

export interface Api {
  /** How a request's path ends. */
  path: string;
  /** The field of a request that holds the history. */
  history: 'messages' | 'input';
  format: AgentFormat;
  /** Adds one event of a stream to the reply so far. */
  addEvent(reply: JsonObject, event: JsonObject): void;
  /** The messages that give each call its result. */
  results(answers: { call: CallPiece; text: string }[]): JsonObject[];
  /** The `tool_choice` that requires a call. `own` is the caller's, which leaves the choice to the model. */
  requiringCall(own: unknown): unknown;
}

const chat: Api = {
  path: '/chat/completions',
  history: 'messages',
  format: openaiChat,
  addEvent: addChatChunk,
  results: (answers) =>
    answers.map(({ call: { id, name }, text }) =>
      id === undefined ? { role: 'function', name, content: text } : { role: 'tool', tool_call_id: id, content: text },
    ),
  requiringCall: () => 'required',
};

const responses: Api = {
  path: '/responses',
  history: 'input',
  format: openaiResponses,
  addEvent: addResponseEvent,
  results: (answers) =>
    answers.map(({ call, text }) => ({ type: `${call.source.type}_output`, call_id: call.id, output: text })),
  requiringCall: () => 'required',
};

const messages: Api = {
  path: '/messages',
  history: 'messages',
  format: anthropic,
  addEvent: addMessageEvent,
  results: (answers) => [
    {
      role: 'user',
      content: answers.map(({ call, text }) => ({
        type: 'tool_result',
        tool_use_id: call.id,
        content: text,
        is_error: true,
      })),
    },
  ],
  requiringCall: (own) => ({ ...objectOrEmpty(own), type: 'any' }),
};

export function apiAt(method: string, path: string): Api | undefined {
  return method === 'POST' ? [chat, responses, messages].find((api) => path.endsWith(api.path)) : undefined;
}

/** Anthropic's extended thinking. It cannot go with a required call, and binds a reply to the history that led to it. */
export function thinks(api: Api, { thinking }: JsonObject): boolean {
  return api === messages && isObject(thinking) && thinking.type !== 'disabled';
}
