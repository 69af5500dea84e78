/** OpenAI's chat API, which llama.cpp, vLLM and Ollama serve too. */
import OpenAI from 'openai';
import { rounded, type Token } from '../../core/events.ts';
import { type Backend, type Connection, clientSettings, NO_KEY } from './backend.ts';

const ALTERNATIVES = 5;
/** The API's stand-in for a token whose probability it does not give. */
const UNKNOWN = -9999;

function tokenOf({ token, logprob, top_logprobs: top = [] }: OpenAI.ChatCompletionTokenLogprob): Token {
  const known = (value: number | null): boolean => typeof value === 'number' && value > UNKNOWN;
  return {
    text: token,
    logprob: known(logprob) ? rounded(logprob) : undefined,
    alternatives: top
      .filter((other) => other.token !== token && known(other.logprob))
      .map((other) => ({ text: other.token, logprob: rounded(other.logprob) })),
  };
}

export function connect({ name, baseUrl, key }: Connection): Backend {
  const client = new OpenAI({ ...clientSettings, apiKey: key ?? NO_KEY, baseURL: baseUrl });
  return {
    lacks: [],
    parameters: {
      reasoning: /reasoning[_. ]effort|thinking/i,
      temperature: /temperature/i,
      logprobs: /logprobs/i,
      limit: /max_completion_tokens/,
    },
    async complete({ messages, maxTokens, temperature, refused, signal }) {
      const { choices, usage, model } = await client.chat.completions.create(
        {
          model: name,
          messages,
          // Reasoning models take only the newer name, and some servers only the older.
          ...(refused.has('limit') ? { max_tokens: maxTokens } : { max_completion_tokens: maxTokens }),
          ...(!refused.has('temperature') && { temperature }),
          ...(!refused.has('reasoning') && { reasoning_effort: 'none' }),
          ...(!refused.has('logprobs') && { logprobs: true, top_logprobs: ALTERNATIVES }),
        },
        { signal },
      );
      const [choice] = choices ?? [];
      if (!choice?.message) throw new Error('the response holds no reply');
      if (['content_filter', 'error', 'abort'].includes(choice.finish_reason))
        throw new Error(`the server ended the reply (${choice.finish_reason})`);
      return {
        text: choice.message.content ?? choice.message.refusal ?? '',
        tokens: choice.logprobs?.content?.map(tokenOf),
        cut: choice.finish_reason === 'length',
        inputTokens: usage?.prompt_tokens,
        outputTokens: usage?.completion_tokens,
        servedBy: model,
      };
    },
  };
}
