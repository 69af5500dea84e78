/** The lines that `score` reads. A field that nothing would use is refused by name. */
import { z } from 'zod';
import { InputError, withPlace } from '../core/errors.ts';
import { parseJsonLines } from '../core/files.ts';
import { type Message, madeUpCallId, type Tool, type ToolCall, toolCall } from '../core/message.ts';
import type { ScoreRequest } from './model.ts';
import { pythonJson, readExactly } from './text/python-json.ts';

const callSchema = z.strictObject({
  id: z.string().optional(),
  type: z.literal('function').optional(),
  function: z.strictObject({
    name: z.string().min(1),
    arguments: z.union([z.string(), z.looseObject({})], 'give JSON text or an object'),
  }),
});
type GivenCall = z.infer<typeof callSchema>;

const messageSchema = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'user']), content: z.string() }),
  z
    .strictObject({
      role: z.literal('assistant'),
      content: z.string().nullish(),
      tool_calls: z.array(callSchema).nullish(),
    })
    .refine((message) => message.content != null || message.tool_calls?.length, 'give "content" or "tool_calls"'),
  z.strictObject({
    role: z.literal('tool'),
    content: z.string(),
    tool_call_id: z.string().optional(),
    name: z.string().optional(),
  }),
]);

/** A template is given the whole of a tool, whatever its fields. */
const toolSchema = z.looseObject({ type: z.literal('function'), function: z.looseObject({ name: z.string().min(1) }) });

const index = z.int().nonnegative();
const hideSchema = z.strictObject({
  message: index.optional(),
  call: index.optional(),
  from: index.optional(),
  to: index.optional(),
  heads: z.array(z.tuple([index, index], 'a head is [layer, head]')).optional(),
  replyOnly: z.boolean().optional(),
});

const lineSchema = z
  .strictObject({
    id: z.unknown().optional(),
    messages: z.array(messageSchema).min(1).optional(),
    tools: z.array(toolSchema).nullish(),
    prefill: z.string().optional(),
    prompt: z.string().optional(),
    hide: z.preprocess((given) => [given].flat(), z.array(hideSchema)).optional(),
    continuation: z.union(
      [z.string().min(1, 'it is empty, so there is nothing to score'), callSchema],
      'give text, or a call: { function: { name, arguments } }',
    ),
  })
  .refine(
    ({ messages, prompt }) => (messages === undefined) !== (prompt === undefined),
    'give either "messages" or "prompt"',
  )
  .refine(({ messages, tools }) => messages || !tools, '"tools" go with "messages", and "prompt" would ignore them')
  .refine(
    ({ messages, prefill, continuation }) => typeof continuation === 'string' || (messages && !prefill),
    'a call is scored as a whole reply, so it goes with "messages" and no "prefill"',
  );
type GivenLine = z.infer<typeof lineSchema>;

function callOf({ id, function: { name, arguments: given } }: GivenCall, count: number): ToolCall {
  return toolCall(name, typeof given === 'string' ? given : pythonJson(given), id ?? madeUpCallId(count));
}

/** A result with no id answers the first call of its turn that has no result yet. */
function messagesOf(given: NonNullable<GivenLine['messages']>): Message[] {
  const messages: Message[] = [];
  let count = 0;
  let unanswered: ToolCall[] = [];
  for (const [index, message] of given.entries()) {
    if (message.role === 'tool') {
      const { content, tool_call_id: id, name } = message;
      const call = unanswered.find(
        (each) => (id ?? each.id) === each.id && (name ?? each.function.name) === each.function.name,
      );
      if (name !== undefined && !call)
        throw new InputError(`"messages.${index}.name": this result answers no call of "${name}".`);
      unanswered = unanswered.filter((each) => each !== call);
      messages.push({ role: 'tool', content, tool_call_id: id ?? call?.id, ...(name && { name }) });
    } else if (message.role === 'assistant' && message.tool_calls?.length) {
      unanswered = message.tool_calls.map((call) => callOf(call, ++count));
      messages.push({ role: 'assistant', content: message.content ?? '', tool_calls: unanswered });
    } else messages.push({ role: message.role, content: message.content ?? '' });
  }
  return messages;
}

function requestOf({ messages, tools, prefill = '', prompt, continuation: given }: GivenLine): ScoreRequest {
  const continuation = typeof given === 'string' ? given : callOf(given, 0);
  if (!messages) return { prompt: { prompt: prompt + prefill }, continuation };
  return {
    prompt: { messages: messagesOf(messages), tools: (tools ?? undefined) as Tool[] | undefined, prefill },
    continuation,
  };
}

export function readScoreLines(text: string, name: string): { place: string; id: unknown; request: ScoreRequest }[] {
  return parseJsonLines(text, name, lineSchema).map(({ place, value, text: line }) => {
    // The line is known to be valid, and is read again so that its numbers and keys stay as they were written.
    const request = withPlace(place, () => requestOf(readExactly(line) as GivenLine));
    return { place, id: value.id, request: { ...request, hide: value.hide } };
  });
}
