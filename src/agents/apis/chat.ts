/** OpenAI's chat messages, and Inspect's, which have the same outline. */
import {
  type Api,
  asText,
  type Edit,
  type Item,
  isItem,
  itemsIn,
  notesOf,
  type Piece,
  runsOf,
  spoken,
  surviving,
  textOf,
} from './api.ts';

function withoutDropped(message: Item, edits: Map<Item, Edit>): Item[] {
  const { tool_calls: all, ...rest } = message;
  const calls = itemsIn(all).filter((call) => !edits.get(call)?.drop);
  if (calls.length === itemsIn(all).length) return [message];
  if (calls.length > 0) return [{ ...message, tool_calls: calls }];
  return textOf(rest.content) ? [rest] : [];
}

/** Nothing may stand between a turn's calls and their results, so notes follow the last result. */
function editor(change: (result: Item, text: string) => Item): Api['edit'] {
  return (messages, edits) =>
    runsOf(messages, ({ role }, before) => role === 'tool' && before.role === 'tool').flatMap((run) =>
      run[0].role === 'tool'
        ? [...surviving(run, edits, change), ...notesOf(run, edits).map((content) => ({ role: 'user', content }))]
        : withoutDropped(run[0], edits),
    );
}

export const openaiChat: Api = {
  name: 'openai-chat',
  recognizes: ({ role, tool_calls: calls }) => role === 'tool' || itemsIn(calls).length > 0,
  read(message) {
    if (message.role === 'tool')
      return [{ kind: 'result', source: message, id: `${message.tool_call_id}`, text: textOf(message.content) }];
    const calls = itemsIn(message.tool_calls).map((source): Piece => {
      const called = [source.function, source.custom].find(isItem) ?? {};
      return {
        kind: 'call',
        source,
        id: `${source.id}`,
        name: asText(called.name),
        arguments: asText(called.arguments ?? called.input),
      };
    });
    return [...spoken(message), ...calls];
  },
  edit: editor((result, content) => ({ ...result, content })),
};

export const inspect: Api = {
  name: 'inspect',
  recognizes: ({ tool_calls: calls }) => itemsIn(calls).some((call) => typeof call.function === 'string'),
  read(message) {
    const { role, error } = message;
    if (role === 'tool') {
      // No error does not prove success: Inspect's bash tool drops the exit status.
      const text = isItem(error) ? `${asText(error.type)}: ${asText(error.message)}` : textOf(message.content);
      return [
        { kind: 'result', source: message, id: `${message.tool_call_id}`, text, isError: isItem(error) || undefined },
      ];
    }
    const calls = itemsIn(message.tool_calls).map(
      (source): Piece => ({
        kind: 'call',
        source,
        id: `${source.id}`,
        name: asText(source.function),
        arguments: asText(source.arguments),
      }),
    );
    return [...spoken(message), ...calls];
  },
  edit: editor((result, text) =>
    isItem(result.error) ? { ...result, error: { ...result.error, message: text } } : { ...result, content: text },
  ),
};
