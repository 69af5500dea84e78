/** How messages are fitted to a chat template, whoever renders it. No text is lost, and any change is said. */
import type { ChatPrompt, Message } from '../../core/message.ts';

const OPEN_THOUGHT = '<think>';
const CLOSE_THOUGHT = '</think>';

export interface Rendered {
  text: string;
  /** How the text departs from what Python's `apply_chat_template` makes of the same messages. */
  notices: string[];
}

export interface Arrangement {
  arrange(messages: Message[]): Message[];
  notice?: string;
}

function mergeRuns(messages: Message[]): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role === message.role) last.content += `\n\n${message.content}`;
    else merged.push({ ...message });
  }
  return merged;
}

function systemAsUser(messages: Message[]): Message[] {
  return mergeRuns(messages.map((message) => (message.role === 'system' ? { ...message, role: 'user' } : message)));
}

/** The first that the template takes whole is used. */
export const arrangements: Arrangement[] = [
  { arrange: (messages) => messages },
  {
    arrange: mergeRuns,
    notice: 'The chat template does not take two turns of one role in a row, so such turns are joined by a blank line.',
  },
  {
    arrange: systemAsUser,
    notice: "The chat template refuses or drops a system turn, so its text is put into the user's turn.",
  },
];

export const THOUGHT_NOTICE =
  'The chat template opens a thought that cannot be turned off, so the thought is closed, empty, before each reply.';

export const LEAVES_ONE_OUT = 'it leaves one of them out';

/** Messages with the same roles in the same order take the same arrangement. */
export function rolesOf(messages: Message[]): string {
  return messages.map(({ role }) => role[0]).join('');
}

/** An arrangement is tried on these, because a template may rightly edit a real text, as SmolLM3's takes out "/no_think". */
export function standInsFor(messages: Message[]): Message[] {
  return messages.map(({ role }, index) => ({ role, content: `(${index})` }));
}

export function showsAll(standIns: Message[], text: string): boolean {
  const shown = new Set(text.match(/\(\d+\)/g));
  return standIns.every(({ content }) => shown.has(content));
}

export function endsInThought(text: string): boolean {
  return text.trimEnd().endsWith(OPEN_THOUGHT);
}

export interface TemplateLayout extends Arrangement {
  /** With thinking off, it still opens a thought; or it writes an empty one, which shows that the model can think. */
  opensThought: boolean;
  skipsThought: boolean;
}

/** `text` is what the template made of the stand-ins, with thinking off. */
export function layoutOf(arrangement: Arrangement, text: string): TemplateLayout {
  return { ...arrangement, opensThought: endsInThought(text), skipsThought: text.trimEnd().endsWith(CLOSE_THOUGHT) };
}

/** `text` is what the template made of the arranged messages. */
export function withReplyBegun(
  text: string,
  { notice, opensThought, skipsThought }: TemplateLayout,
  { prefill = '', think }: ChatPrompt,
): Rendered {
  // A prefill that closes the thought itself is the caller's own thought.
  const closes = opensThought && !think && !prefill.split(OPEN_THOUGHT)[0].includes(CLOSE_THOUGHT);
  // Left to itself, a model skips the thought once it sees earlier turns that have none.
  const opens = think && skipsThought && !prefill && !endsInThought(text);
  return {
    text: text + (opens ? `${OPEN_THOUGHT}\n` : '') + (closes ? `\n${CLOSE_THOUGHT}\n\n` : '') + prefill,
    notices: [...(notice ? [notice] : []), ...(closes ? [THOUGHT_NOTICE] : [])],
  };
}
