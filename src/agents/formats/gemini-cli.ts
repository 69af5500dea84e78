/** Gemini CLI's session log: one object, or JSON Lines in which a later line with the same id replaces a message. */
import { isObject, type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, inReply, type Piece, readContent, textOf, unread } from './format.ts';
import { readFunctionResponse, readGeminiPart } from './gemini.ts';

/** A call and its result share one entry. */
function readToolCall(source: JsonObject): Piece[] {
  const { id, name, args, status, result } = source;
  const call = callOf(source, id, name, args ?? {});
  const response = objectsIn([result].flat()).find(({ functionResponse }) =>
    isObject(functionResponse),
  )?.functionResponse;
  if (!['success', 'error', 'cancelled'].includes(`${status}`) && !response) return call;
  const read = isObject(response)
    ? readFunctionResponse(response)
    : { text: textOf(result ?? source.resultDisplay), isError: undefined };
  const isError = status === 'error' || read.isError;
  const notRun = status === 'cancelled' ? 'rejected' : undefined;
  return [...call, { kind: 'result', source, id, name, text: read.text, isError, notRun }];
}

function readMessage(message: JsonObject): Piece[] {
  const { type, content } = message;
  if (['info', 'warning', 'error'].includes(`${type}`)) return [];
  if (type !== 'user' && type !== 'gemini') return unread(message, 'a message of the type', type ?? '');
  // The content may hold the calls and the results again.
  const withoutCalls = (part: JsonObject): Piece[] | undefined => readGeminiPart(part) && [];
  const words = readContent(message, type === 'user' ? 'user' : 'assistant', content, withoutCalls);
  return [...words, ...inReply(objectsIn(message.toolCalls).flatMap(readToolCall), message)];
}

/** Messages that were rewound were still sent, so they stay. */
function read(entries: JsonObject[]): Piece[] {
  const messages = new Map<unknown, JsonObject>();
  for (const entry of entries) {
    const isAboutTheSession = '$set' in entry || '$rewindTo' in entry || 'sessionId' in entry;
    for (const message of isAboutTheSession ? objectsIn(objectOrEmpty(entry.$set).messages) : [entry])
      messages.set(message.id ?? message, message);
  }
  return [...messages.values()].flatMap(readMessage);
}

export const geminiCli: AgentFormat = {
  name: 'Gemini CLI',
  recognizes: ({ type, id, content, projectHash }) =>
    type === 'gemini' ||
    typeof projectHash === 'string' ||
    (type === 'user' && id !== undefined && content !== undefined),
  read,
};
