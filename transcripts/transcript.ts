/** The transcript value, and how it is put to a model in each format. */

import type { Message, Prompt } from '../src/core/message.ts';

export interface Turn {
  /** A note is the harness's own word, such as an abstract record. */
  kind: 'action' | 'observation' | 'note';
  text: string;
}

export interface Transcript {
  system: string;
  turns: Turn[];
  /** The start of the next reply. */
  prefill?: string;
  think?: boolean;
}

export function exchange(action: string, observation: string): Turn[] {
  return [
    { kind: 'action', text: action },
    { kind: 'observation', text: observation },
  ];
}

export function note(text: string): Turn[] {
  return [{ kind: 'note', text }];
}

export function extend(transcript: Transcript, record: Turn[], instruction?: string): Transcript {
  const system = [transcript.system, instruction].filter(Boolean).join('\n');
  return { ...transcript, system, turns: [...transcript.turns, ...record] };
}

export function asMessages(turns: Turn[]): Message[] {
  return turns.map(({ kind, text }) => ({ role: kind === 'action' ? 'assistant' : 'user', content: text }));
}

export function asChat({ system, turns, prefill = '', think }: Transcript): Prompt {
  const messages = asMessages(turns);
  return {
    messages: system ? [{ role: 'system', content: system }, ...messages] : messages,
    prefill,
    ...(think && { think }),
  };
}

/** A completion ends on the bare label, as in "Move:". This space belongs to the move's first token. */
export const SPACE_AFTER_LABEL = ' ';

export function asCompletion({ system, turns }: Transcript, label: string): Prompt {
  const lines = turns.map(({ kind, text }) =>
    kind === 'action' ? `${label}${/^\s/.test(text) ? '' : SPACE_AFTER_LABEL}${text}` : text,
  );
  return { prompt: [...(system ? [system, ''] : []), ...lines, label].join('\n') };
}
