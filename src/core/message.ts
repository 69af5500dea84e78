export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface ChatPrompt {
  messages: Message[];
  /** The start of the assistant's reply. */
  prefill?: string;
  /** Turns on the model's own thinking, which is otherwise off. */
  think?: boolean;
}

/** What a model is sent: a chat, or plain text. */
export type Prompt = ChatPrompt | { prompt: string };

/** Whether it is whole messages and nothing else, as a chat API takes them. */
export function isPlainChat(prompt: Prompt): prompt is ChatPrompt {
  return 'messages' in prompt && !prompt.prefill;
}
