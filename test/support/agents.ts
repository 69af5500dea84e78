import { expect } from 'vitest';
import { conversationsIn } from '../../src/agents/document.ts';
import { parseTranscript } from '../../src/agents/files.ts';
import { auditConversation, countAll } from '../../src/experiments/audit/counts.ts';

/** The audit of one file's text. */
export function audit(text, options = {}) {
  const { conversations, unread } = conversationsIn(parseTranscript(text, 'log'), options);
  return { ...countAll(conversations.map((each) => auditConversation(each, options))), unread };
}

/** A made-up agent run: turns of [name, arguments, result, failed], written in each API's own way. */
const numbered = (turns) =>
  turns.map((calls, turn) =>
    calls.map(([name, input, result, failed], index) => ({ id: `c${turn}_${index}`, name, input, result, failed })),
  );
const TASK = { role: 'user', content: 'Do the task.' };

export const writers = {
  chat: (turns) => [
    TASK,
    ...numbered(turns).flatMap((calls) => [
      {
        role: 'assistant',
        content: null,
        tool_calls: calls.map(({ id, name, input }) => ({
          id,
          type: 'function',
          function: { name, arguments: JSON.stringify(input) },
        })),
      },
      ...calls
        .toReversed()
        .flatMap(({ id, result }) =>
          result === undefined ? [] : [{ role: 'tool', tool_call_id: id, content: [{ type: 'text', text: result }] }],
        ),
    ]),
  ],
  responses: (turns) => [
    TASK,
    ...numbered(turns).flatMap((calls, turn) => [
      { type: 'reasoning', id: `rs${turn}`, summary: [] },
      ...calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `f${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
      ...calls.flatMap(({ id, result }) =>
        result === undefined ? [] : [{ type: 'function_call_output', call_id: id, output: result }],
      ),
    ]),
  ],
  anthropic: (turns) => [
    TASK,
    ...numbered(turns)
      .flatMap((calls, turn) => [
        {
          role: 'assistant',
          content: [
            ...(turn % 3 === 0 ? [{ type: 'thinking', thinking: 'Hm.' }] : []),
            ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input })),
          ],
        },
        {
          role: 'user',
          content: calls.flatMap(({ id, result, failed }) =>
            result === undefined
              ? []
              : [{ type: 'tool_result', tool_use_id: id, content: result, ...(failed && { is_error: true }) }],
          ),
        },
      ])
      .filter(({ content }) => content.length > 0),
  ],
  inspect: (turns) => [
    TASK,
    ...numbered(turns).flatMap((calls) => [
      {
        role: 'assistant',
        content: '',
        tool_calls: calls.map(({ id, name, input }) => ({ id, function: name, arguments: input })),
      },
      ...calls.flatMap(({ id, result, failed }) =>
        result === undefined
          ? []
          : [
              {
                role: 'tool',
                tool_call_id: id,
                content: failed ? '' : result,
                ...(failed && { error: { type: 'unknown', message: result } }),
              },
            ],
      ),
    ]),
  ],
};

const blocks = (message, type) =>
  Array.isArray(message?.content) ? message.content.filter((block) => block.type === type) : [];

function checkChat(messages) {
  const waiting = new Set();
  for (const message of messages) {
    if (message.role === 'tool') expect(waiting.delete(message.tool_call_id)).toBe(true);
    else expect(waiting.size).toBe(0);
    if (message.role === 'assistant')
      expect(message.tool_calls ? message.tool_calls.length : message.content).toBeTruthy();
    for (const { id } of message.tool_calls ?? []) waiting.add(id);
  }
  expect(waiting.size).toBe(0);
}

/** What each API demands of a request, stated apart from the code that rewrites. */
export const validators = {
  chat: checkChat,
  inspect: checkChat,
  responses(items) {
    const ids = (type) => items.filter((item) => item.type === type).map((item) => item.call_id);
    expect(ids('function_call_output').sort()).toEqual(ids('function_call').sort());
    for (const [index, { type, id }] of items.entries())
      if (type === 'reasoning') expect(items[index + 1]?.id).toBe(`fc${id.slice(2)}_0`);
      else if (id) expect(items.map((item) => item.id)).toContain(`rs${id.slice(2, 3)}`);
  },
  anthropic(messages) {
    for (const [index, message] of [...messages, undefined].entries()) {
      const results = blocks(message, 'tool_result');
      expect(results.map((block) => block.tool_use_id).sort()).toEqual(
        blocks(messages[index - 1], 'tool_use')
          .map(({ id }) => id)
          .sort(),
      );
      if (results.length > 0) expect(message.content.slice(0, results.length)).toEqual(results);
      if (message)
        expect([message.role === 'system', message.content.length > blocks(message, 'thinking').length]).toEqual([
          false,
          true,
        ]);
    }
  },
};
