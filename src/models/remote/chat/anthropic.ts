/** Anthropic's Messages API. It takes no temperature, and gives no probabilities. */
import Anthropic from '@anthropic-ai/sdk';
import { InputError } from '../../../core/errors.ts';
import { type Message, type Tool, type ToolCall, toolCall } from '../../../core/message.ts';
import { pythonJson, readExactly } from '../../text/python-json.ts';
import { argumentsOf } from '../../text/tools.ts';
import type { Connection } from '../connection.ts';
import { type ChatApi, type ChatRequest, clientSettings, NO_KEY } from './api.ts';

/** The API needs a turn's signed thoughts back with its calls. Each call holds them, since a harness may hide any. */
type CallAfterThought = ToolCall & { thinking_blocks?: Anthropic.ContentBlock[] };

/** `body` is the answer's text, in which a call's numbers stand as they were written. */
function callsIn({ content, stop_reason: stop }: Anthropic.Message, body: string): CallAfterThought[] {
  const exact = (readExactly(body) as { content: { input?: unknown }[] }).content;
  const thoughts = content.filter(({ type }) => type === 'thinking' || type === 'redacted_thinking');
  return content.flatMap((block, at) => {
    if (block.type !== 'tool_use') return [];
    const call = toolCall(block.name, pythonJson(exact[at].input ?? {}));
    // The API closes the arguments of a call that the limit cut, so that it looks whole.
    const isCut = stop === 'max_tokens' && at === content.length - 1;
    const read = isCut ? toolCall('', `${block.name} ${call.function.arguments}`) : call;
    return { ...read, id: block.id, ...(thoughts.length > 0 && { thinking_blocks: thoughts }) };
  });
}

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
  const thoughts = ((calls[0] as CallAfterThought).thinking_blocks ?? []) as Anthropic.ContentBlockParam[];
  const words: Anthropic.TextBlockParam[] = content.trim() ? [{ type: 'text', text: content }] : [];
  return { role, content: [...thoughts, ...words, ...uses] };
}

const LEAST_BUDGET = 1024;

/** Models up to Claude 4.5 refuse the adaptive form, and take a budget, which must leave room for the reply. */
function thinkingFor({ think, refused, maxTokens }: ChatRequest): Anthropic.ThinkingConfigParam | undefined {
  if (refused.has('reasoning')) return undefined;
  if (!think) return { type: 'disabled' };
  if (!refused.has('adaptive')) return { type: 'adaptive' };
  if (maxTokens <= LEAST_BUDGET) throw new InputError(`This model thinks only with --max-tokens over ${LEAST_BUDGET}.`);
  return { type: 'enabled', budget_tokens: Math.max(LEAST_BUDGET, Math.floor(0.75 * maxTokens)) };
}

export function connect({ name, baseUrl, key }: Connection): ChatApi {
  // The client adds /v1 itself.
  const baseURL = baseUrl?.replace(/\/v1\/*$/, '');
  const client = new Anthropic({ ...clientSettings, apiKey: key ?? NO_KEY, baseURL });
  return {
    lacks: ['temperature', 'logprobs'],
    refusalPatterns: { adaptive: /thinking|adaptive/i, reasoning: /thinking/i },
    async complete(ask) {
      const { messages, tools, mustCall, think, maxTokens, signal } = ask;
      if (mustCall && think)
        throw new InputError(
          "Anthropic's API cannot require a tool call while the model thinks. Leave out --think, or use a harness that requires no call.",
        );
      const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
      const request: Anthropic.MessageCreateParamsNonStreaming = {
        model: name,
        system: system.join('\n\n') || undefined,
        messages: messages.filter(({ role }) => role !== 'system').map(turnOf),
        tools: tools?.map(toolOf),
        tool_choice: mustCall ? { type: 'any' } : undefined,
        max_tokens: maxTokens,
        thinking: thinkingFor(ask),
      };
      // The client's own writer would round a call's large integers.
      const exactly = { body: pythonJson(request), headers: { 'content-type': 'application/json' } };
      const body = await (await client.messages.create(request, { ...exactly, signal }).asResponse()).text();
      const message: Anthropic.Message = JSON.parse(body);
      const { content, stop_reason: stop, usage, model } = message;
      if (!Array.isArray(content)) throw new Error('the response holds no reply');
      return {
        thought: content.map((block) => (block.type === 'thinking' ? block.thinking : '')).join(''),
        text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
        calls: callsIn(message, body),
        finishReason: stop,
        inputTokens: usage?.input_tokens,
        outputTokens: usage?.output_tokens,
        servedBy: model,
      };
    },
  };
}
