/** Where a reply begins. A template may end its prompt inside a thought, or before the marks that open a reply. */
import { InputError } from '../../core/errors.ts';
import type { ChatPrompt } from '../../core/message.ts';
import { closedAtEnd, closingOf, openedAtEnd, splitThought } from '../thought.ts';

export const THOUGHT_NOTICE =
  'The chat template opens a thought that cannot be turned off, so the thought is closed, empty, before each reply.';

/** What a template writes after the user's text, with thinking off. */
export interface Leads {
  /** When it asks for a reply. */
  asking: string;
  /** Up to an earlier reply that it shows. Absent if it shows none. */
  showing?: string;
}

const TAG = /<[^<>\s]+>|\[[^[\]\s]+\]/g;
const ENDS_WITH_CLOSING_TAG = /[<[]\/[^<>[\]\s]+[>\]]\s*$/;

/** The marks that the template puts before a reply but leaves out of its prompt, as gpt-oss's does its channel. */
export function headerOf({ asking, showing }: Leads): string {
  if (showing === undefined || openedAtEnd(asking)) return '';
  if (showing.startsWith(asking)) return showing.slice(asking.length).match(TAG) ? showing.slice(asking.length) : '';
  // Only their ends are compared, since a template may treat the user's last turn apart.
  const [from] = [...asking.matchAll(TAG)].slice(-2);
  const endAlike = showing.trimEnd().endsWith(asking.slice(from?.index).trim());
  if (endAlike || closedAtEnd(asking) || ENDS_WITH_CLOSING_TAG.test(asking)) return '';
  throw new InputError(
    `The place where a reply begins cannot be found. The chat template's prompt ends with ${JSON.stringify(asking)}, which may open a thought, while a reply follows ${JSON.stringify(showing)}. Use --format completion, or score a plain "prompt".`,
  );
}

export interface ReplyStart {
  /** What follows the template's text, before any prefill. */
  added: string;
  notice?: string;
}

/**
 * `text` is what the template made of the prompt, and `unthinking` what it made of stand-ins with thinking off. A native
 * call has marks of its own, in place of a reply's.
 */
export function replyStart(
  { prefill = '', think }: ChatPrompt,
  { text, unthinking, leads }: { text: string; unthinking: string; leads: Leads },
  next: 'text' | 'call',
): ReplyStart {
  const header = next === 'text' ? headerOf(leads) : '';
  const open = openedAtEnd(unthinking);
  if (think && (open || openedAtEnd(text))) return { added: '' };
  if (open) {
    // A prefill that closes the thought itself is the caller's own thought.
    const closesItself = splitThought(prefill.split(open.open.trim())[0]).thought !== undefined;
    return closesItself ? { added: '' } : { added: closingOf(open), notice: THOUGHT_NOTICE };
  }
  // Left to itself, a model skips the thought once it sees earlier turns that have none.
  const skipped = closedAtEnd(unthinking + header);
  if (think && skipped && !prefill) return { added: skipped.open };
  if (!header) return { added: '' };
  return { added: header, notice: `The chat template stops short of the reply, so ${header.trim()} is written first.` };
}
