/** Anthropic's Messages API. It takes no temperature, and gives no probabilities. */
import Anthropic from '@anthropic-ai/sdk';
import type { Message, Tool } from '../../../core/message.ts';
import { pythonJson } from '../../text/python-json.ts';
import { argumentsOf } from '../../text/tools.ts';
import type { Connection } from '../connection.ts';
import { type ChatApi, clientSettings, NO_KEY } from './api.ts';

function toolOf({ function: { name, description, parameters } }: Tool): Anthropic.Tool {
  return { name, description, input_schema: { type: 'object', ...parameters } };
}

/** The API joins turns of one role, so the results of parallel calls reach the model in one. */
function turnOf({ role, content, tool_calls: calls, tool_call_id: id = '' }: Message): Anthropic.MessageParam {
  if (role === 'tool') return { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] };
  if (role !== 'assistant') return { role: 'user', content };
  if (!calls?.length) return { role, content };
  const uses = calls.map(
    (call): Anthropic.ToolUseBlockParam => ({
      type: 'tool_use',
      id: call.id,
      name: call.function.name,
      input: argumentsOf(call),
    }),
  );
  return { role, content: content.trim() ? [{ type: 'text', text: content }, ...uses] : uses };
}

export function connect({ name, baseUrl, key }: Connection): ChatApi {
  const client = new Anthropic({ ...clientSettings, apiKey: key ?? NO_KEY, baseURL: baseUrl });
  return {
    lacks: ['temperature', 'logprobs'],
    refusalPatterns: { reasoning: /thinking/i },
    async complete({ messages, tools, maxTokens, think, refused, signal }) {
      const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
      const request: Anthropic.MessageCreateParamsNonStreaming = {
        model: name,
        system: system.join('\n\n') || undefined,
        messages: messages.filter(({ role }) => role !== 'system').map(turnOf),
        tools: tools?.map(toolOf),
        max_tokens: maxTokens,
        ...(!refused.has('reasoning') && { thinking: { type: think ? 'adaptive' : 'disabled' } }),
      };
      // The client's own writer would round a call's large integers.
      const exactly = { body: pythonJson(request), headers: { 'content-type': 'application/json' } };
      const {
        content,
        stop_reason: stop,
        usage,
        model,
      } = await client.messages.create(request, { ...exactly, signal });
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
