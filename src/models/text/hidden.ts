/** From what a request hides to the characters and the tokens that it covers. */
import { InputError } from '../../core/errors.ts';
import { commonPrefix, range } from '../../core/lists.ts';
import type { ChatPrompt, Hide, Message, Prompt } from '../../core/message.ts';

export interface Extent {
  from: number;
  to: number;
}

/** No text is likely to begin or end with this character. */
const MARK = '\ue000';

/** The message with one of its parts replaced by the mark, for each part that is to be hidden. */
function standInsFor(message: Message, call: number | undefined): Message[] {
  const { content, tool_calls: calls = [] } = message;
  const withoutCall = (index: number): Message => ({
    ...message,
    tool_calls: calls.with(index, { ...calls[index], function: { name: MARK, arguments: '{}' } }),
  });
  if (call !== undefined) return calls[call] ? [withoutCall(call)] : [];
  return [...(content.trim() ? [{ ...message, content: MARK }] : []), ...range(calls.length).map(withoutCall)];
}

function differingPart(text: string, other: string): Extent {
  const from = commonPrefix(text, other);
  let after = 0;
  while (from + after < Math.min(text.length, other.length) && text.at(-1 - after) === other.at(-1 - after)) after++;
  return { from, to: text.length - after };
}

/**
 * Where the hidden text stands in the prompt's exact `text`. A template may trim, escape or move a message, so its
 * place is where the text changes when the message does.
 */
export async function hiddenCharacters(
  prompt: Prompt,
  hide: Hide,
  text: string,
  show: (prompt: ChatPrompt) => Promise<string>,
): Promise<Extent[]> {
  const { message: index, call, from = 0, to = 0 } = hide;
  if ('prompt' in prompt) {
    if (index !== undefined || !(from >= 0 && from < to && to <= text.length))
      throw new InputError(
        `In plain text, "hide" takes "from" and "to": characters within the prompt's ${text.length}.`,
      );
    return [{ from, to }];
  }
  const { messages } = prompt;
  if (index === undefined || hide.from !== undefined || hide.to !== undefined)
    throw new InputError('With messages, "hide" takes "message", and no "from" or "to".');
  if (!messages[index])
    throw new InputError(`There is no message ${index} to hide. They count from 0 to ${messages.length - 1}.`);
  const extents: Extent[] = [];
  for (const standIn of standInsFor(messages[index], call)) {
    const marked = await show({ ...prompt, messages: messages.with(index, standIn) });
    const { from: start, to: end } = differingPart(marked, text);
    const changed = marked.slice(start, end);
    if (standIn.content === MARK ? changed !== MARK : changed.lastIndexOf(MARK) !== changed.indexOf(MARK))
      throw new InputError(`Message ${index} cannot be hidden: the chat template does not keep it in one place.`);
    extents.push(differingPart(text, marked));
  }
  if (extents.length === 0)
    throw new InputError(`Message ${index} has no ${call === undefined ? 'text' : `call ${call}`} to hide.`);
  return extents;
}

/**
 * How many of a context's `ids` lie wholly before a place in its text, and how many begin before it. `before` is the
 * text up to that place, tokenized alone, which differs only where a token lies across the place.
 */
export async function tokensBefore(
  ids: number[],
  before: number[],
  decode: (ids: number[]) => string | Promise<string>,
): Promise<{ whole: number; begun: number }> {
  const shared = commonPrefix(ids, before);
  if (shared === before.length) return { whole: shared, begun: shared };
  const rest = await decode(before.slice(shared));
  let whole = shared;
  for (let end = shared + 1; end <= ids.length; end++) {
    const text = await decode(ids.slice(shared, end));
    if (rest.startsWith(text)) whole = end;
    if (text.startsWith(rest)) return { whole, begun: end };
  }
  return { whole, begun: ids.length };
}
