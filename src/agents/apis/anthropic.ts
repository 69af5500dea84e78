/** Anthropic's messages. */
import {
  type Api,
  asText,
  type Edit,
  type Item,
  itemsIn,
  notesOf,
  type Piece,
  spoken,
  surviving,
  textOf,
} from './api.ts';

const isThought = ({ type }: Item): boolean => type === 'thinking' || type === 'redacted_thinking';
const holdsResult = ({ content }: Item): boolean => itemsIn(content).some(({ type }) => type === 'tool_result');
/** Calls that the server ran itself. */
const isServers = ({ type }: Item): boolean => type === 'server_tool_use' || type === 'mcp_tool_use';

function edited(message: Item, edits: Map<Item, Edit>): Item | undefined {
  const blocks = itemsIn(message.content);
  if (!blocks.some((block) => edits.has(block))) return message;
  // Results must come first in their message, so notes go last.
  const notes = notesOf(blocks, edits).map((text) => ({ type: 'text', text }));
  const content = [...surviving(blocks, edits, (result, text) => ({ ...result, content: text })), ...notes];
  return content.every(isThought) ? undefined : { ...message, content };
}

/**
 * With thinking on, the API wants a loop of calls to open with a thought, and the model may have written just one, before
 * its first call. So a message that an edit leaves at the head of a loop is given the loop's latest thought.
 */
function edit(messages: Item[], edits: Map<Item, Edit>): Item[] {
  const kept: Item[] = [];
  let thought: Item[] = [];
  let opens = true;
  for (const original of messages) {
    const own = itemsIn(original.content).filter(isThought);
    const isModels = original.role === 'assistant';
    if (isModels ? own.length > 0 : !holdsResult(original)) thought = own;
    const message = edited(original, edits);
    if (!message) continue;
    const lacks = isModels && opens && own.length === 0 && thought.length > 0 && Array.isArray(message.content);
    // The API joins neighbouring messages of one role.
    opens = !isModels && !holdsResult(message) && (opens || kept.at(-1)?.role === 'assistant');
    kept.push(lacks ? { ...message, content: [...thought, ...itemsIn(message.content)] } : message);
  }
  return kept;
}

export const anthropic: Api = {
  name: 'anthropic',
  recognizes: (message) =>
    holdsResult(message) || itemsIn(message.content).some((block) => block.type === 'tool_use' || isServers(block)),
  read(message) {
    if (!Array.isArray(message.content)) return spoken(message);
    return itemsIn(message.content).flatMap((source): Piece[] => {
      if (isServers(source)) return [{ kind: 'built-in' }];
      if (source.type === 'tool_use')
        return [
          { kind: 'call', source, id: `${source.id}`, name: asText(source.name), arguments: asText(source.input) },
        ];
      if (source.type !== 'tool_result') return spoken({ role: message.role, content: [source] });
      const isError = typeof source.is_error === 'boolean' ? source.is_error : undefined;
      return [{ kind: 'result', source, id: `${source.tool_use_id}`, text: textOf(source.content), isError }];
    });
  },
  edit,
};
