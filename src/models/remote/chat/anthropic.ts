/** Anthropic's Messages API. It takes no temperature, and gives no probabilities. */
import Anthropic from '@anthropic-ai/sdk';
import type { Connection } from '../connection.ts';
import { type ChatApi, clientSettings, NO_KEY } from './api.ts';

export function connect({ name, baseUrl, key }: Connection): ChatApi {
  const client = new Anthropic({ ...clientSettings, apiKey: key ?? NO_KEY, baseURL: baseUrl });
  return {
    lacks: ['temperature', 'logprobs'],
    refusalPatterns: { reasoning: /thinking/i },
    async complete({ messages, maxTokens, think, refused, signal }) {
      const system = messages.find(({ role }) => role === 'system')?.content;
      const turns = messages.flatMap(({ role, content }) => (role === 'system' ? [] : [{ role, content }]));
      const {
        content,
        stop_reason: stop,
        usage,
        model,
      } = await client.messages.create(
        {
          model: name,
          system,
          messages: turns,
          max_tokens: maxTokens,
          ...(!refused.has('reasoning') && { thinking: { type: think ? 'adaptive' : 'disabled' } }),
        },
        { signal },
      );
      if (!Array.isArray(content)) throw new Error('the response holds no reply');
      return {
        declined: stop === 'refusal' ? stop : undefined,
        thought: content.map((block) => (block.type === 'thinking' ? block.thinking : '')).join(''),
        text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
        cut: stop === 'max_tokens' || stop === 'model_context_window_exceeded',
        inputTokens: usage?.input_tokens,
        outputTokens: usage?.output_tokens,
        servedBy: model,
      };
    },
  };
}
