/** A call's arguments as templates take them, and what is done for a template that cannot show tools, calls or results. */
import type { ChatPrompt, Message, ToolCall } from '../../core/message.ts';
import { pythonJson, readExactly } from './python-json.ts';

export type Chat = Pick<ChatPrompt, 'messages' | 'tools'>;

/** The object that the arguments spell. A failed call's may be no JSON object, and they then stay the text that they are. */
export function argumentsOf(call: ToolCall): object | string {
  const text = call.function.arguments;
  if (!text.trim()) return {};
  try {
    return text.trimStart().startsWith('{') ? (readExactly(text) as object) : text;
  } catch {
    return text;
  }
}

export function withParsedArguments({ tool_calls: calls, ...message }: Message): object {
  if (!calls?.length) return message;
  const parsed = calls.map((call) => ({ ...call, function: { ...call.function, arguments: argumentsOf(call) } }));
  return { ...message, tool_calls: parsed };
}

/** Some templates refuse or drop a second call in a turn, or the text beside a call. */
export function oneCallATurn({ messages, tools }: Chat): Chat {
  const turns: Message[] = [];
  const waiting = [...messages];
  for (let message = waiting.shift(); message; message = waiting.shift()) {
    const { tool_calls: calls = [], ...rest } = message;
    if (calls.length === 0 || rest.content) turns.push(rest);
    const results: Message[] = [];
    while (calls.length > 0 && waiting[0]?.role === 'tool') results.push(waiting.shift() as Message);
    for (const call of calls) {
      turns.push({ role: 'assistant', content: '', tool_calls: [call] });
      const at = results.findIndex((result) => result.tool_call_id === call.id);
      if (at >= 0) turns.push(...results.splice(at, 1));
    }
    turns.push(...results);
  }
  return { messages: turns, tools };
}

function callAround(name: string, written: string): string {
  return `<tool_call>\n{"name": ${name}, "arguments": ${written}}\n</tool_call>`;
}

/** In the form that most open models were trained on. */
export function callInText(call: ToolCall): string {
  const parsed = argumentsOf(call);
  return callAround(pythonJson(call.function.name), typeof parsed === 'string' ? parsed : pythonJson(parsed));
}

export function toolsInText({ messages, tools }: Chat): Chat {
  if (!tools?.length) return { messages };
  const listing = [
    'You can call these tools:',
    ...tools.map((tool) => pythonJson(tool)),
    'Write a call like this:',
    callAround('"NAME"', '{"PARAMETER": "VALUE"}'),
  ].join('\n');
  const [first, ...rest] = messages;
  if (first?.role !== 'system') return { messages: [{ role: 'system', content: listing }, ...messages] };
  return { messages: [{ ...first, content: `${first.content}\n\n${listing}` }, ...rest] };
}

export function callsInText({ messages, tools }: Chat): Chat {
  const written = messages.map(({ tool_calls: calls = [], ...message }) => {
    const parts = [message.content, ...calls.map(callInText)];
    return { ...message, content: parts.filter(Boolean).join('\n') };
  });
  return { messages: written, tools };
}

export function resultsInText({ messages, tools }: Chat): Chat {
  const written = messages.map((message): Message => {
    if (message.role !== 'tool') return message;
    return { role: 'user', content: `<tool_response>\n${message.content}\n</tool_response>` };
  });
  return { messages: written, tools };
}
