/** A checkpoint's own chat template, applied so that no text is lost and no clock is read. */
import { Template } from '@huggingface/jinja';
import { InputError, messageOf } from '../core/errors.ts';
import type { Message } from '../core/message.ts';

/** Templates that print today's date get this one, which is the default in Llama 3's. */
const DATE: Record<string, string | undefined> = {
  d: '26',
  b: 'Jul',
  B: 'July',
  m: '07',
  Y: '2024',
  y: '24',
  H: '00',
  M: '00',
  S: '00',
  A: 'Friday',
  a: 'Fri',
};

const fixedDate = (format: string): string => format.replace(/%-?(\w)/g, (whole, field) => DATE[field] ?? whole);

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

export type ChatTemplate = (messages: Message[]) => string;

export function chatTemplate(source: string, specialTokens: Record<string, string>): ChatTemplate {
  let template: Template | undefined;
  return (messages) => {
    let refusal = 'it drops the system prompt';
    for (const arrange of [(same: Message[]) => same, mergeRuns, systemAsUser]) {
      try {
        template ??= new Template(source.replaceAll('strftime_now', 'fixed_date'));
        const text = template.render({
          ...specialTokens,
          messages: arrange(messages),
          add_generation_prompt: true,
          enable_thinking: false,
          fixed_date: fixedDate,
        });
        if (
          arrange === systemAsUser ||
          messages.every(({ role, content }) => role !== 'system' || text.includes(content.trim()))
        ) {
          return text;
        }
      } catch (error) {
        refusal = messageOf(error);
      }
    }
    throw new InputError(`The model's chat template refuses these messages: ${refusal}`);
  };
}
