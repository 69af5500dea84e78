/** The messages of OpenTelemetry's GenAI conventions. `spans.ts` takes them out of their spans. */
import { asText, type JsonObject, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, type Piece, readContent, said, unread } from './format.ts';

function readPart(message: JsonObject, part: JsonObject): Piece[] | undefined {
  const { type, id, name } = part;
  if (type === 'text' && 'content' in part) return said(message, message.role, asText(part.content));
  if (type === 'server_tool_call' || (type === 'tool_call' && part.builtin)) return [{ kind: 'built-in' }];
  if (type === 'tool_call') return callOf(part, id, name, part.arguments ?? {});
  if (part.builtin || /^(server_tool_call_response|blob|uri|binary)$/.test(`${type}`)) return [];
  if (type !== 'tool_call_response') return undefined;
  // The conventions say `response`, and their earlier examples and Pydantic AI say `result`.
  if (!('response' in part || 'result' in part)) return unread(message, 'a result whose content was not captured');
  const isError = part.is_error === true || undefined;
  return [{ kind: 'result', source: part, id, name, text: asText(part.response ?? part.result), isError }];
}

export const openTelemetry: AgentFormat = {
  name: 'OpenTelemetry',
  recognizes: ({ role, parts }) =>
    role !== undefined &&
    objectsIn(parts).some((part) => /^tool_call/.test(`${part.type}`) || (part.type === 'text' && 'content' in part)),
  read: (messages) =>
    messages.flatMap((message) => readContent(message, message.role, message.parts, (part) => readPart(message, part))),
};
