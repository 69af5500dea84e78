/** Anthropic's messages. */
import { type JsonObject, objectsIn } from '../json.ts';
import { notesOf, surviving } from './editing.ts';
import { type AgentFormat, callOf, type Edit, type Piece, readContent, resultTextOf } from './format.ts';

const isThought = ({ type }: JsonObject): boolean => type === 'thinking' || type === 'redacted_thinking';
/** Calls that the server ran itself. */
const isServerCall = ({ type }: JsonObject): boolean => type === 'server_tool_use' || type === 'mcp_tool_use';

function readBlock(source: JsonObject): Piece[] | undefined {
  if (isServerCall(source)) return [{ kind: 'built-in' }];
  if (source.type === 'tool_use') return callOf(source, source.id, source.name, source.input);
  if (`${source.type}`.endsWith('_tool_result')) return [];
  if (source.type !== 'tool_result') return undefined;
  const isError = typeof source.is_error === 'boolean' ? source.is_error : undefined;
  return [{ kind: 'result', source, id: source.tool_use_id, text: resultTextOf(source.content), isError }];
}

/** `entry` is what holds the message, where a log wraps it. */
export function readAnthropicMessage(message: JsonObject, entry: JsonObject = message): Piece[] {
  return readContent(entry, message.role, message.content, readBlock);
}

function edited(message: JsonObject, edits: Map<JsonObject, Edit>): JsonObject[] {
  const blocks = objectsIn(message.content);
  if (!blocks.some((block) => edits.has(block))) return [message];
  // Results must come first in their message, so notes go last.
  const notes = notesOf(blocks, edits).map((text) => ({ type: 'text', text }));
  const content = [...surviving(blocks, edits, (result, text) => ({ ...result, content: text })), ...notes];
  return content.every(isThought) ? [] : [{ ...message, content }];
}

export const anthropic: AgentFormat = {
  name: 'Anthropic messages',
  recognizes: ({ role, content }) =>
    role !== undefined &&
    objectsIn(content).some(
      (block) => ['tool_use', 'tool_result'].includes(`${block.type}`) || isServerCall(block) || isThought(block),
    ),
  read: (messages) => messages.flatMap((message) => readAnthropicMessage(message)),
  edit: (messages, edits) => messages.flatMap((message) => edited(message, edits)),
  isBoundThought: isThought,
};
