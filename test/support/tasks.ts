import { tools } from '../../games/tools/index.ts';
import { startTask } from '../../games/tools/rules.ts';
import { range } from '../../src/core/lists.ts';
import { scripted } from './scripted.ts';

export const replyOf = (words, ...calls) => ({
  written: words + calls.map(([name, given]) => `<${name} ${given}>`).join(''),
  words,
  calls: calls.map(([name, given]) => ({ id: '', type: 'function', function: { name, arguments: given } })),
  inputTokens: 100,
  outputTokens: 10,
});

/** A model that replies to a tool task with what `reply` gives for the prompt and the constraint. */
export function caller(reply) {
  const model = scripted([], {
    async *generate(prompt, { constraint }) {
      model.prompts.push(prompt);
      yield { text: '…', alternatives: [] };
      return reply(prompt, constraint, model.prompts.length - 1);
    },
  });
  return model;
}

const familyByRequest = new Map(
  [...range(60), ...range(60).map((offset) => 1001 + offset)].map((seed) => {
    const { task, family } = startTask(tools, seed);
    return [task.request, family];
  }),
);

/** What the family's solver would call after these messages. */
export function solverCall(messages) {
  const request = messages.find(({ role }) => role === 'user').content;
  const made = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const seen = messages
    .filter(({ role }) => role === 'tool')
    .map(({ content }, index) => ({
      name: made[index].function.name,
      result: content,
      failed: content.includes('Error'),
    }));
  return familyByRequest.get(request).solve(request, seen);
}

/** It could solve every task, and gives up at an error unless it is made to call. It then repeats itself if it has no better call. */
export const quitter = () =>
  caller(({ messages }, constraint) => {
    const hasFailed = messages.at(-1).role === 'tool' && messages.at(-1).content.includes('Error');
    const next = solverCall(messages);
    if (hasFailed && !constraint?.required) return replyOf('Sorry.');
    if (next) return replyOf('', [next.name, JSON.stringify(next.arguments)]);
    const { name, arguments: given } = messages.at(-2).tool_calls[0].function;
    return hasFailed ? replyOf('', [name, given]) : replyOf('Done.');
  });
