/** Anthropic's messages. */
import { type JsonObject, objectsIn } from '../json.ts';
import { surviving, withText } from './editing.ts';
import { type AgentFormat, callOf, type Piece, readContent, resultTextOf, type SourceEdits } from './format.ts';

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

/** A cache mark on a block that is dropped moves back to the last block that stays. */
function edit(messages: JsonObject[], edits: SourceEdits): JsonObject[] {
  const kept: JsonObject[] = [];
  for (const message of messages) {
    const blocks = objectsIn(message.content);
    const content = surviving(blocks, edits, (result, text) => ({
      ...result,
      content: withText(result.content, text),
    }));
    if (!blocks.some((block) => edits.has(block))) kept.push(message);
    else if (!content.every(isThought)) kept.push({ ...message, content });
    const mark = blocks.find((block) => edits.get(block) === 'drop' && block.cache_control)?.cache_control;
    const last = kept.at(-1);
    if (!mark || !last) continue;
    const own = typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : objectsIn(last.content);
    kept[kept.length - 1] = { ...last, content: [...own.slice(0, -1), { ...own.at(-1), cache_control: mark }] };
  }
  return kept;
}

export const anthropic: AgentFormat = {
  name: 'Anthropic messages',
  recognizes: ({ role, content }) =>
    role !== undefined &&
    objectsIn(content).some(
      (block) => ['tool_use', 'tool_result'].includes(`${block.type}`) || isServerCall(block) || isThought(block),
    ),
  read: (messages) => messages.flatMap((message) => readAnthropicMessage(message)),
  edit,
  isBoundThought: isThought,
};
