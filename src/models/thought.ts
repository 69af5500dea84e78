/** A reasoning model's thought, which comes before its reply and is never taken for it. */

export const OPEN_THOUGHT = '<think>';
export const CLOSE_THOUGHT = '</think>';

/** Tokens that a thought is given, unless --max-tokens says otherwise. */
export const ROOM_TO_THINK = 4096;

export interface ThoughtAndReply {
  /** Absent where the text has none. */
  thought?: string;
  reply: string;
  /** The thought was opened and never closed. */
  unfinished: boolean;
}

/** A closing tag alone means that the template opened the thought. */
export function splitThought(text: string): ThoughtAndReply {
  const opened = text.trimStart().startsWith(OPEN_THOUGHT);
  const start = opened ? text.indexOf(OPEN_THOUGHT) + OPEN_THOUGHT.length : 0;
  const end = text.lastIndexOf(CLOSE_THOUGHT);
  if (end >= 0) {
    const reply = text.slice(end + CLOSE_THOUGHT.length).trimStart();
    return { thought: text.slice(start, end).trim(), reply, unfinished: false };
  }
  return opened
    ? { thought: text.slice(start).trim(), reply: '', unfinished: true }
    : { reply: text, unfinished: false };
}
