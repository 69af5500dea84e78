export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** What a model is sent: a chat with the start of the assistant's reply, or plain text. */
export type Prompt = { messages: Message[]; prefill?: string } | { prompt: string };
