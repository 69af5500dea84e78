/** Ollama's own chat API. Its OpenAI one can neither turn the samplers off nor forbid cutting the context. */
import { z } from 'zod';
import { InputError } from '../../../core/errors.ts';
import { type Message, type ToolCall, toolCall } from '../../../core/message.ts';
import { pythonJson } from '../../text/python-json.ts';
import { withParsedArguments } from '../../text/tools.ts';
import type { Connection } from '../connection.ts';
import { fetchJson, lookUp, lookUpIfTold } from '../json.ts';
import { ALTERNATIVES, type ChatApi, tokenOf } from './api.ts';

const NEUTRAL = {
  repeat_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  top_k: 0,
  top_p: 1,
  min_p: 0,
  typical_p: 1,
};

/** Earlier versions pass over `truncate`, and drop old messages without a word. */
const OLDEST_VERSION = '0.13.0';

const listed = z.object({ token: z.string(), logprob: z.number() });
const callSchema = z.object({
  id: z.string().default(''),
  function: z.object({ name: z.string(), arguments: z.looseObject({}).nullish() }),
});
const replySchema = z.object({
  model: z.string().optional(),
  message: z.object({
    content: z.string(),
    thinking: z.string().optional(),
    tool_calls: z.array(callSchema).nullish(),
  }),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  logprobs: z.array(listed.extend({ top_logprobs: z.array(listed).nullish() })).nullish(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});
const tagsSchema = z.object({
  models: z.array(
    z.object({ name: z.string(), details: z.object({ quantization_level: z.string().optional() }).optional() }),
  ),
});

/** It takes arguments as an object, and its templates know a result by its tool's name. */
function messagesOf(messages: Message[]): object[] {
  const names = new Map<string | undefined, string>();
  return messages.map((message) => {
    for (const call of message.tool_calls ?? []) names.set(call.id, call.function.name);
    return { ...withParsedArguments(message), tool_name: names.get(message.tool_call_id) };
  });
}

function readCall({ id, function: { name, arguments: given } }: z.infer<typeof callSchema>): ToolCall {
  return toolCall(name, pythonJson(given ?? {}), id);
}

export async function connect(connection: Connection): Promise<ChatApi> {
  const { name } = connection;
  const { version } = await lookUp(connection, '/api/version', z.object({ version: z.string() }));
  // A build from source calls itself 0.0.0.
  if (version !== '0.0.0' && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0)
    throw new InputError(
      `Ollama ${version} cuts a long context in silence. Backfire needs ${OLDEST_VERSION} or later.`,
    );
  const tags = await lookUpIfTold(connection, '/api/tags', tagsSchema);
  const tag = tags?.models.find((each) => [name, `${name}:latest`].includes(each.name));
  return {
    server: { name: `Ollama ${version}`, file: tag?.name, precision: tag?.details?.quantization_level || undefined },
    sampling: NEUTRAL,
    lacks: [],
    refusalPatterns: { reasoning: /think/i, logprobs: /logprobs/i },
    async complete({ messages, tools, maxTokens, temperature, think, refused, signal }) {
      const body = {
        model: name,
        messages: messagesOf(messages),
        tools,
        stream: false,
        truncate: false,
        shift: false,
        options: { ...NEUTRAL, temperature, num_predict: maxTokens },
        ...(!refused.has('reasoning') && { think }),
        ...(!refused.has('logprobs') && { logprobs: true, top_logprobs: ALTERNATIVES }),
      };
      const { data } = replySchema.safeParse(await fetchJson(connection, '/api/chat', body, signal));
      if (!data) throw new Error('the response holds no reply');
      return {
        text: data.message.content,
        calls: data.message.tool_calls?.map(readCall),
        thought: data.message.thinking,
        tokens: data.logprobs?.map(tokenOf),
        // It breaks off a reply that keeps repeating one token, and sends what the model wrote as not done.
        finishReason:
          data.done === false && (data.message.content || data.message.thinking) ? 'length' : data.done_reason,
        inputTokens: data.prompt_eval_count,
        outputTokens: data.eval_count,
        servedBy: data.model,
      };
    },
  };
}
