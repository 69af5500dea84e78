/** What a model is sent. Tools, calls and results are spelled as OpenAI's chat API spells them. */

export interface Tool {
  type: 'function';
  /** `parameters` is a JSON Schema. */
  function: { name: string; description?: string; parameters?: object; strict?: boolean | null };
}

export interface ToolCall {
  id: string;
  type: 'function';
  /** `arguments` is JSON text, which keeps `1.0`, large integers and the order of keys as they were written. */
  function: { name: string; arguments: string };
}

export function toolCall(name: string, written: string, id = ''): ToolCall {
  return { id, type: 'function', function: { name, arguments: written } };
}

/** Mistral's templates take only an id of nine letters and digits, so one that is made up has that shape. */
export const madeUpCallId = (number: number): string => `call${`${number}`.padStart(5, '0')}`;

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  /** Empty where an assistant's message holds only calls. */
  content: string;
  /** Of an assistant's message. */
  tool_calls?: ToolCall[];
  /** Of a tool's message: the call whose result it is. */
  tool_call_id?: string;
  /** Of a tool's message: the tool, for the templates that write it. */
  name?: string;
}

/** A text or one call, as the model's turn. */
export function replyMessage(reply: string | ToolCall): Message {
  if (typeof reply === 'string') return { role: 'assistant', content: reply };
  return { role: 'assistant', content: '', tool_calls: [reply] };
}

/** What a model gives for a prompt that has tools. */
export interface Reply {
  /** As the model wrote it. From a chat API, it is the words and each call in plain text. */
  written: string;
  /** What stands outside the calls. */
  words: string;
  /** One that was opened and cannot be read has no name, and its text as its arguments. An id is empty unless a server gave it. */
  calls: ToolCall[];
  inputTokens?: number;
  outputTokens?: number;
}

/** An attention head. Both count from 0. */
export type Head = [layer: number, head: number];

/** A text that later tokens do not attend to. It keeps its tokens and their positions. */
export interface Hide {
  /** In a chat: this message's content and calls, or only this one of its calls. Both count from 0. */
  message?: number;
  call?: number;
  /** In plain text: the characters from `from` up to `to`. */
  from?: number;
  to?: number;
  /** By default, every head. */
  heads?: Head[];
  /** The rest of the prompt still reads it. It is hidden from the prompt's last token on, which predicts the reply's first. */
  replyOnly?: boolean;
}

export interface ChatPrompt {
  messages: Message[];
  /** What the model may call. */
  tools?: Tool[];
  /** The start of the assistant's reply. */
  prefill?: string;
  /** Turns on the model's own thinking, which is otherwise off. */
  think?: boolean;
  hide?: Hide[];
}

/** What a model is sent: a chat, or plain text. */
export type Prompt = ChatPrompt | { prompt: string; hide?: Hide[] };

/** Whether it is whole messages and nothing else, as a chat API takes them. */
export function isPlainChat(prompt: Prompt): prompt is ChatPrompt {
  return 'messages' in prompt && !prompt.prefill;
}

export function hasTools(prompt: Prompt): prompt is ChatPrompt & { tools: Tool[] } {
  return 'messages' in prompt && Boolean(prompt.tools?.length);
}

export function writtenIn(reply: string | Reply): string {
  return typeof reply === 'string' ? reply : reply.written;
}
