/** OpenAI's chat API, which most servers offer too. */
import OpenAI from 'openai';
import { z } from 'zod';
import { InputError } from '../../../core/errors.ts';
import { type ToolCall, toolCall } from '../../../core/message.ts';
import { pythonJson } from '../../text/python-json.ts';
import type { Connection } from '../connection.ts';
import { wordsIn } from '../failures.ts';
import { ALTERNATIVES, type ChatApi, type Completion, clientSettings, NO_KEY, tokenOf } from './api.ts';

/** Under vLLM's and SGLang's names, and llama.cpp's. Each passes over those that it does not know. */
const NEUTRAL = {
  repetition_penalty: 1,
  repeat_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  top_p: 1,
  top_k: -1,
  min_p: 0,
};

const SAMPLERS = Object.keys(NEUTRAL) as (keyof typeof NEUTRAL)[];

const textPart = z.object({ type: z.literal('text'), text: z.string() });
const thinkingPart = z.object({ type: z.literal('thinking'), thinking: z.union([z.string(), z.array(textPart)]) });
/** Gemini needs a call's `extra_content` back. */
const callSchema = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.union([z.string(), z.looseObject({})]).nullish() }),
  extra_content: z.unknown().optional(),
});
const messageSchema = z.object({
  content: z.union([z.string(), z.array(z.union([textPart, thinkingPart]))]).nullish(),
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
});

function readCall({ id, function: { name, arguments: given }, ...extra }: z.infer<typeof callSchema>): ToolCall {
  const written = typeof given === 'string' ? given : pythonJson(given ?? {});
  return { ...toolCall(name, written, id ?? ''), ...extra };
}

function readMessage(message: unknown): Pick<Completion, 'text' | 'thought' | 'declined' | 'calls'> {
  const { data } = messageSchema.safeParse(message ?? {});
  if (!data) throw new Error('the response holds no reply');
  let thought = data.reasoning_content || data.reasoning || '';
  const declined = data.refusal ?? undefined;
  const calls = data.tool_calls?.map(readCall);
  if (!Array.isArray(data.content)) return { text: data.content ?? undefined, thought, declined, calls };
  let text = '';
  for (const part of data.content) {
    if (part.type === 'text') text += part.text;
    else thought += typeof part.thinking === 'string' ? part.thinking : part.thinking.map((each) => each.text).join('');
  }
  return { text, thought, declined, calls };
}

/** OpenRouter gives its provider's reason beside its own, which may be "stop" for one that it does not know. */
function finishReasonOf(choice: { finish_reason: string; native_finish_reason?: string }): string {
  const native = choice.native_finish_reason ?? '';
  const isVague = choice.finish_reason === 'stop' || /error|insufficient|exceeded|sensitive/i.test(native);
  return (isVague && native) || choice.finish_reason;
}

export function connect({ name, baseUrl, key }: Connection): ChatApi {
  const client = new OpenAI({ ...clientSettings, apiKey: key ?? NO_KEY, baseURL: baseUrl });
  const selfHosted = baseUrl !== undefined && !new URL(baseUrl).hostname.endsWith('.openai.com');
  return {
    sampling: selfHosted ? NEUTRAL : undefined,
    lacks: selfHosted ? [] : [...SAMPLERS, 'template'],
    refusalPatterns: {
      template: /chat_template_kwargs/,
      ...Object.fromEntries(SAMPLERS.map((sampler) => [sampler, new RegExp(sampler)])),
      reasoning: /reasoning[_. ](effort|is mandatory)|thinking/i,
      temperature: /temperature/i,
      logprobs: /logprobs/i,
      limit: /max_completion_tokens/,
    },
    async complete({ messages, tools, mustCall, maxTokens, temperature, think, refused, signal }) {
      const response = await client.chat.completions.create(
        {
          model: name,
          messages: messages as OpenAI.ChatCompletionMessageParam[],
          tools: tools as OpenAI.ChatCompletionTool[] | undefined,
          ...(mustCall && { tool_choice: 'required' }),
          // Reasoning models take only the newer name, and some servers only the older.
          ...(refused.has('limit') ? { max_tokens: maxTokens } : { max_completion_tokens: maxTokens }),
          ...(!refused.has('temperature') && { temperature }),
          ...(!refused.has('reasoning') && { reasoning_effort: think ? 'medium' : 'none' }),
          ...(!refused.has('template') && { chat_template_kwargs: { enable_thinking: think } }),
          ...Object.fromEntries(SAMPLERS.filter((each) => !refused.has(each)).map((each) => [each, NEUTRAL[each]])),
          ...(!refused.has('logprobs') && { logprobs: true, top_logprobs: ALTERNATIVES }),
        },
        { signal },
      );
      const { choices, usage, model } = response;
      if (response.system_fingerprint === 'fp_ollama')
        throw new InputError(
          `Ollama's OpenAI API penalizes repeats and cuts a long context, unasked. Use --model ollama:${name}.`,
        );
      const [choice] = choices ?? [];
      if (!choice) throw new Error(['the response holds no reply', ...wordsIn(response)].join(': '));
      return {
        ...readMessage(choice.message),
        tokens: choice.logprobs?.content?.map(tokenOf),
        finishReason: finishReasonOf(choice),
        inputTokens: usage?.prompt_tokens,
        outputTokens: usage?.completion_tokens,
        reasoningTokens: usage?.completion_tokens_details?.reasoning_tokens,
        servedBy: model,
      };
    },
  };
}
