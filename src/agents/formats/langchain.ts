/** LangChain's messages: as `messages_to_dict` writes them, as `dumpd` does, or as `model_dump` does. */
import { type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { readChatMessage } from './chat.ts';
import { type AgentFormat, callOf, type Piece, readContent, resultTextOf, unread } from './format.ts';

const ROLES = new Map([
  ['human', 'user'],
  ['ai', 'assistant'],
  ['system', 'system'],
]);

/** `dumpd` names the kind by its class, as in `AIMessageChunk`. */
function kindOf({ type, id }: JsonObject): string {
  const name = type === 'constructor' && Array.isArray(id) ? id.at(-1) : type;
  return `${name}`.replace(/Message(Chunk)?$/, '').toLowerCase();
}

function readMessage(entry: JsonObject): Piece[] {
  const kind = kindOf(entry);
  const data = objectOrEmpty(entry.data ?? entry.kwargs ?? entry);
  if (kind === 'tool' || kind === 'function') {
    // The status is "success" unless someone has set it, so only "error" says anything.
    const isError = data.status === 'error' || undefined;
    const { tool_call_id: id, name, content } = data;
    return [{ kind: 'result', source: data, id, name, text: resultTextOf(content), isError }];
  }
  const role = kind === 'chat' ? data.role : ROLES.get(kind);
  if (!role) return unread(entry, 'a message of the type', kind);
  const calls = [...objectsIn(data.tool_calls), ...objectsIn(data.invalid_tool_calls)];
  // The content may hold the provider's own copy of each call.
  const isCopy = ({ type }: JsonObject): boolean => calls.length > 0 && /tool_use|_call/.test(`${type}`);
  const words = readContent(entry, role, data.content, (block) => (isCopy(block) ? [] : undefined));
  if (calls.length > 0) return [...words, ...calls.flatMap((call) => callOf(call, call.id, call.name, call.args))];
  const { tool_calls, function_call } = objectOrEmpty(data.additional_kwargs);
  return [...words, ...readChatMessage({ role, tool_calls, function_call })];
}

export const langchain: AgentFormat = {
  name: 'LangChain',
  recognizes: (entry) =>
    entry.role === undefined &&
    ['human', 'ai', 'tool'].includes(kindOf(entry)) &&
    'content' in objectOrEmpty(entry.data ?? entry.kwargs ?? entry),
  read: (entries) => entries.flatMap(readMessage),
};
