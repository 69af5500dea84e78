/** Inspect's messages, which have the outline of OpenAI's. */
import { asText, isObject, type JsonObject, objectsIn } from '../json.ts';
import { chatEditor } from './chat.ts';
import { withText } from './editing.ts';
import { type AgentFormat, callOf, type Piece, readContent, resultTextOf } from './format.ts';

const NOT_RUN = new Map<unknown, 'rejected' | 'cancelled'>([
  ['approval', 'rejected'],
  ['cancelled', 'cancelled'],
]);

function readMessage(message: JsonObject): Piece[] {
  const { role, content, error, tool_call_id: id } = message;
  if (role !== 'tool') {
    const words = readContent(message, role, content, ({ type }) =>
      type === 'tool_use' ? [{ kind: 'built-in' }] : undefined,
    );
    return [
      ...words,
      ...objectsIn(message.tool_calls).flatMap((call) => callOf(call, call.id, call.function, call.arguments)),
    ];
  }
  // No error does not prove success: Inspect's bash tool drops the exit status.
  if (!isObject(error)) return [{ kind: 'result', source: message, id, text: resultTextOf(content) }];
  const text = `${asText(error.type)}: ${asText(error.message)}`;
  return [{ kind: 'result', source: message, id, text, isError: true, notRun: NOT_RUN.get(error.type) }];
}

export const inspect: AgentFormat = {
  name: 'Inspect',
  recognizes: ({ tool_calls: calls }) => objectsIn(calls).some((call) => typeof call.function === 'string'),
  read: (messages) => messages.flatMap(readMessage),
  edit: chatEditor((result, text) =>
    isObject(result.error)
      ? { ...result, error: { ...result.error, message: text } }
      : { ...result, content: withText(result.content, text) },
  ),
};
