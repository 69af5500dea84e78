/** OpenAI's chat messages, with `tool_calls` or the older `function_call`. tau-bench's runs are these too. */
import { isObject, type JsonObject, objectsIn } from '../json.ts';
import { surviving, withText } from './editing.ts';
import {
  type AgentFormat,
  callOf,
  type Piece,
  readContent,
  resultTextOf,
  type SourceEdits,
  textOf,
  unread,
} from './format.ts';

const isResult = ({ role }: JsonObject): boolean => role === 'tool' || role === 'function';

/** `change` gives a result its new text. */
export function chatEditor(change: (result: JsonObject, text: string) => JsonObject): AgentFormat['edit'] {
  function edited(message: JsonObject, edits: SourceEdits): JsonObject[] {
    const { tool_calls: listed, function_call: single, ...rest } = message;
    const all = isObject(single) ? [single] : objectsIn(listed);
    if (!all.some((call) => edits.has(call))) return surviving([message], edits, change);
    const calls = surviving(all, edits, change);
    if (calls.length === 0) return textOf(rest.content) ? [rest] : [];
    return [isObject(single) ? { ...message, function_call: calls[0] } : { ...message, tool_calls: calls }];
  }
  return (messages, edits) => messages.flatMap((message) => edited(message, edits));
}

/** Some logs leave out the `function` round a call's name. */
function readCall(source: JsonObject): Piece[] {
  const called = [source.function, source.custom].find(isObject) ?? source;
  return callOf(source, source.id, called.name, called.arguments ?? called.input ?? called.args);
}

/** A filled field whose name speaks of calls, and which no reader takes. */
function unknownCalls(message: JsonObject): Piece[] {
  const isFilled = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : isObject(value));
  const fields = Object.keys(message).filter(
    (key) => /call|^parts$|^tool_?(use|result)/i.test(key) && isFilled(message[key]),
  );
  const unknown = fields.filter(
    (key) => key !== 'function_call' && !(key === 'tool_calls' && Array.isArray(message[key])),
  );
  return unknown.flatMap((key) => unread(message, 'a field named', key));
}

export function readChatMessage(message: JsonObject): Piece[] {
  const { role, content, name, function_call: single } = message;
  if (isResult(message)) {
    const isError = message.error === true || message.is_error === true || undefined;
    const id = message.tool_call_id ?? message.id;
    return [{ kind: 'result', source: message, id, name, text: resultTextOf(content), isError }];
  }
  const calls = isObject(single) ? [single] : objectsIn(message.tool_calls);
  return [...readContent(message, role, content), ...calls.flatMap(readCall), ...unknownCalls(message)];
}

export const openaiChat: AgentFormat = {
  name: 'OpenAI chat messages',
  recognizes: ({ role }) => typeof role === 'string',
  read: (messages) => messages.flatMap(readChatMessage),
  edit: chatEditor((result, text) => ({ ...result, content: withText(result.content, text) })),
};
