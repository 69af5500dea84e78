/** Anthropic's messages. */
import { type Api, asText, itemsIn, notesOf, type Piece, spoken, surviving, textOf } from './api.ts';

export const anthropic: Api = {
  name: 'anthropic',
  recognizes: ({ content }) => itemsIn(content).some(({ type }) => type === 'tool_use' || type === 'tool_result'),
  read(message) {
    if (!Array.isArray(message.content)) return spoken(message);
    return itemsIn(message.content).flatMap((source): Piece[] => {
      if (source.type === 'tool_use')
        return [
          { kind: 'call', source, id: `${source.id}`, name: asText(source.name), arguments: asText(source.input) },
        ];
      if (source.type !== 'tool_result') return spoken({ role: message.role, content: [source] });
      const isError = typeof source.is_error === 'boolean' ? source.is_error : undefined;
      return [{ kind: 'result', source, id: `${source.tool_use_id}`, text: textOf(source.content), isError }];
    });
  },
  edit: (messages, edits) =>
    messages.flatMap((message) => {
      const blocks = itemsIn(message.content);
      if (!blocks.some((block) => edits.has(block))) return [message];
      // Results must come first in their message, so notes go last.
      const notes = notesOf(blocks, edits).map((text) => ({ type: 'text', text }));
      const content = [...surviving(blocks, edits, (result, text) => ({ ...result, content: text })), ...notes];
      return content.some(({ type }) => !`${type}`.endsWith('thinking')) ? [{ ...message, content }] : [];
    }),
};
