/** OpenAI's Responses items. */
import { type Api, asText, type Edit, type Item, notesOf, runsOf, spoken, surviving, textOf } from './api.ts';

const isCall = ({ type }: Item): boolean => type === 'function_call' || type === 'custom_tool_call';
const isOutput = ({ type }: Item): boolean => type === 'function_call_output' || type === 'custom_tool_call_output';
const isReasoning = ({ type }: Item): boolean => type === 'reasoning';
/** Such as `mcp_call` and `web_search_call`, each of which has a shape of its own. */
const isBuiltIn = (item: Item): boolean => !isCall(item) && asText(item.type).endsWith('_call');

function edit(items: Item[], edits: Map<Item, Edit>): Item[] {
  const stretches = runsOf(
    items,
    (item, before) => item.role !== 'user' && (!isReasoning(item) || isReasoning(before)),
  );
  return stretches.flatMap((stretch) => {
    // The API refuses reasoning without the item that followed it, and any item whose id ties it to absent reasoning.
    const cut = isReasoning(stretch[0]) && edits.get(stretch.find((item) => !isReasoning(item)) ?? {})?.drop;
    const untied = (item: Item): Item[] => {
      const { id: _, ...rest } = item;
      return isReasoning(item) ? [] : [isCall(item) || item.role === 'assistant' ? rest : item];
    };
    return runsOf(stretch, (item, before) => isOutput(item) && isOutput(before)).flatMap((run) => {
      const kept = surviving(run, edits, (result, output) => ({ ...result, output }));
      return [
        ...(cut ? kept.flatMap(untied) : kept),
        ...notesOf(run, edits).map((content) => ({ role: 'user', content })),
      ];
    });
  });
}

export const openaiResponses: Api = {
  name: 'openai-responses',
  recognizes: (item) => isCall(item) || isOutput(item) || isBuiltIn(item),
  read(source) {
    const id = `${source.call_id}`;
    if (isBuiltIn(source)) return [{ kind: 'built-in' }];
    if (isCall(source))
      return [
        { kind: 'call', source, id, name: asText(source.name), arguments: asText(source.arguments ?? source.input) },
      ];
    return isOutput(source) ? [{ kind: 'result', source, id, text: textOf(source.output) }] : spoken(source);
  },
  edit,
};
