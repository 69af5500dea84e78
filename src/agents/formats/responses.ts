/** OpenAI's Responses items. */
import { asText, isObject, type JsonObject } from '../json.ts';
import { surviving, withText } from './editing.ts';
import { type AgentFormat, callOf, type Piece, readContent, resultTextOf, type SourceEdits, unread } from './format.ts';

const isCall = ({ type }: JsonObject): boolean =>
  ['function_call', 'custom_tool_call', 'local_shell_call'].includes(`${type}`);
const isOutput = ({ type }: JsonObject): boolean =>
  ['function_call_output', 'custom_tool_call_output', 'local_shell_call_output'].includes(`${type}`);
const isReasoning = ({ type }: JsonObject): boolean => type === 'reasoning';
/** Such as `mcp_call` and `web_search_call`, each of which has a shape of its own. */
const isBuiltIn = (item: JsonObject): boolean => !isCall(item) && asText(item.type).endsWith('_call');

/** A stretch begins at each message of the user's, and wherever reasoning begins. */
function stretchesOf(items: JsonObject[]): JsonObject[][] {
  const stretches: JsonObject[][] = [];
  for (const [index, item] of items.entries()) {
    if (index === 0 || item.role === 'user' || (isReasoning(item) && !isReasoning(items[index - 1])))
      stretches.push([]);
    stretches[stretches.length - 1].push(item);
  }
  return stretches;
}

function edit(items: JsonObject[], edits: SourceEdits): JsonObject[] {
  return stretchesOf(items).flatMap((stretch) => {
    // The API refuses reasoning without the item that followed it, and any item whose id ties it to absent reasoning.
    const cut = isReasoning(stretch[0]) && edits.get(stretch.find((item) => !isReasoning(item)) ?? {}) === 'drop';
    const untied = (item: JsonObject): JsonObject[] => {
      const { id: _, ...rest } = item;
      return isReasoning(item) ? [] : [isCall(item) || item.role === 'assistant' ? rest : item];
    };
    const kept = surviving(stretch, edits, (result, text) => ({ ...result, output: withText(result.output, text) }));
    return cut ? kept.flatMap(untied) : kept;
  });
}

/** Items that hold no call of the agent's own, or that only answer a built-in one. */
const IGNORED = /^(reasoning|item_reference|ghost_snapshot|compaction\w*|mcp_list_tools|mcp_approval_\w+)$|_output$/;

function readOutput(source: JsonObject): Piece {
  const { output } = source;
  const own = isObject(output) ? output : {};
  const text = resultTextOf(own.content ?? output);
  return { kind: 'result', source, id: source.call_id ?? source.id, text, isError: own.success === false || undefined };
}

export function readResponsesItem(item: JsonObject): Piece[] {
  const { type, call_id: id } = item;
  if (isBuiltIn(item)) return [{ kind: 'built-in' }];
  if (type === 'local_shell_call') return callOf(item, id, 'local_shell', item.action);
  if (isCall(item)) return callOf(item, id, item.name, item.arguments ?? item.input);
  if (isOutput(item)) return [readOutput(item)];
  if (item.role !== undefined) return readContent(item, item.role, item.content);
  return IGNORED.test(`${type}`) ? [] : unread(item, 'an item of the type', type ?? '');
}

export const openaiResponses: AgentFormat = {
  name: 'OpenAI Responses',
  recognizes: (item) => isCall(item) || isOutput(item) || isBuiltIn(item) || isReasoning(item),
  read: (items) => items.flatMap(readResponsesItem),
  edit,
};
