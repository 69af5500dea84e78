/** The Vercel AI SDK's `UIMessage` list, as `useChat` saves it. One part holds a call and its result. */
import { asText, type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, inReply, type Piece, type ResultPiece, readContent } from './format.ts';

const isToolPart = ({ type, toolCallId }: JsonObject): boolean =>
  toolCallId !== undefined && (type === 'dynamic-tool' || `${type}`.startsWith('tool-'));

function resultOf(part: JsonObject): ResultPiece[] {
  const result = { kind: 'result', source: part, id: part.toolCallId } as const;
  if (part.state === 'output-available') return [{ ...result, text: asText(part.output) }];
  if (part.state === 'output-error') return [{ ...result, text: asText(part.errorText), isError: true }];
  if (part.state === 'output-denied')
    return [{ ...result, text: asText(objectOrEmpty(part.approval).reason ?? ''), notRun: 'rejected' }];
  return [];
}

function readPart(part: JsonObject): Piece[] | undefined {
  if (!isToolPart(part)) return /^(step-start$|source-|data-)/.test(`${part.type}`) ? [] : undefined;
  if (part.providerExecuted) return [{ kind: 'built-in' }];
  const name = part.toolName ?? `${part.type}`.slice('tool-'.length);
  return [...callOf(part, part.toolCallId, name, part.input ?? part.rawInput), ...resultOf(part)];
}

/** One message holds many replies, each of which begins with a `step-start`. */
function readMessage(message: JsonObject): Piece[] {
  let reply: JsonObject | undefined;
  return readContent(message, message.role, message.parts, (part) => {
    if (part.type === 'step-start') reply = part;
    const pieces = readPart(part);
    return pieces && inReply(pieces, reply);
  });
}

export const vercelUi: AgentFormat = {
  name: 'Vercel AI SDK UI messages',
  recognizes: ({ role, parts }) => role !== undefined && objectsIn(parts).some(isToolPart),
  read: (messages) => messages.flatMap(readMessage),
};
