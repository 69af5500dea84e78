/** Pydantic AI's messages, as `all_messages_json()` writes them. */
import { asText, type JsonObject, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, type Piece, type ResultPiece, said, textOf, unread } from './format.ts';

const ROLES = new Map<unknown, string>([
  ['system-prompt', 'system'],
  ['user-prompt', 'user'],
  ['text', 'assistant'],
]);

/** "success" is the default, whatever the tool gave, so it says nothing. */
const OUTCOMES = new Map<unknown, Partial<ResultPiece>>([
  ['failed', { isError: true }],
  ['retried', { isError: true }],
  ['denied', { notRun: 'rejected' }],
  ['interrupted', { notRun: 'cancelled' }],
  ['skipped', { notRun: 'cancelled' }],
]);

const IGNORED = /^(thinking|file|speech|compaction|builtin-tool-return|retry-\w+|instruction.*|capability.*|.*-delta)$/;

function readPart(message: JsonObject, part: JsonObject): Piece[] {
  const { part_kind: kind, tool_call_id: id, tool_name: name, content } = part;
  if (ROLES.has(kind)) return said(message, ROLES.get(kind), textOf(content));
  if (kind === 'tool-call') return callOf(part, id, name, part.args ?? {});
  if (kind === 'builtin-tool-call') return [{ kind: 'built-in' }];
  const result = { kind: 'result', source: part, id, name, text: asText(content) } as const;
  if (kind === 'tool-return') return [{ ...result, ...OUTCOMES.get(part.outcome) }];
  // With no tool, it refuses the model's final answer.
  if (kind === 'retry-prompt' && name) return [{ ...result, isError: true }];
  return IGNORED.test(`${kind}`) ? [] : unread(message, 'a part of the kind', kind);
}

export const pydanticAi: AgentFormat = {
  name: 'Pydantic AI',
  recognizes: ({ parts }) => objectsIn(parts).some((part) => 'part_kind' in part),
  read: (messages) => [
    // Every request repeats these.
    ...said(messages[0], 'system', textOf(messages[0].instructions ?? '')),
    ...messages.flatMap((message) => objectsIn(message.parts).flatMap((part) => readPart(message, part))),
  ],
};
