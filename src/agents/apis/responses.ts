/** OpenAI's Responses items. */
import { type Api, asText, type Item, notesOf, runsOf, spoken, surviving, textOf } from './api.ts';

const isCall = ({ type }: Item): boolean => type === 'function_call' || type === 'custom_tool_call';
const isOutput = ({ type }: Item): boolean => type === 'function_call_output' || type === 'custom_tool_call_output';
const isModels = (item: Item): boolean => isCall(item) || item.type === 'reasoning' || item.role === 'assistant';

export const openaiResponses: Api = {
  name: 'openai-responses',
  recognizes: (item) => isCall(item) || isOutput(item),
  read(source) {
    const id = `${source.call_id}`;
    if (isCall(source))
      return [
        { kind: 'call', source, id, name: asText(source.name), arguments: asText(source.arguments ?? source.input) },
      ];
    return isOutput(source) ? [{ kind: 'result', source, id, text: textOf(source.output) }] : spoken(source);
  },
  edit: (items, edits) =>
    runsOf(
      items,
      (item, before) => (isOutput(item) && isOutput(before)) || (isModels(item) && isModels(before)),
    ).flatMap((run) => {
      const kept = surviving(run, edits, (result, output) => ({ ...result, output }));
      // The API refuses a reasoning item that has lost what it led to.
      const end = kept.length < run.length ? kept.findLastIndex(({ type }) => type !== 'reasoning') + 1 : kept.length;
      return [...kept.slice(0, end), ...notesOf(run, edits).map((content) => ({ role: 'user', content }))];
    }),
};
