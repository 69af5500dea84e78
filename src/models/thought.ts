/** A reasoning model's thought, which comes before its reply and is never taken for it. */

/** Tokens that a thought is given, unless --max-tokens says otherwise. */
export const ROOM_TO_THINK = 4096;

/** How one maker's models set a thought apart. White space is written as it stands here, and is never looked for. */
export interface Spelling {
  open: string;
  close: string;
  /** Where the reply has marks of its own. */
  opensReply?: string;
  closesReply?: string;
}

const TAGS = ['think', 'thinking', 'thought', 'reasoning', 'seed:think', 'ernie:think', 'mm:think', 'ifm|think'];

const SPELLINGS: Spelling[] = [
  ...TAGS.map((tag) => ({ open: `<${tag}>\n`, close: `\n</${tag}>\n\n` })),
  // gpt-oss, and the same from a server that leaves special tokens out.
  {
    open: '<|channel|>analysis<|message|>',
    close: '<|end|><|start|>assistant',
    opensReply: '<|channel|>final<|message|>',
    closesReply: '<|return|>',
  },
  { open: '<|channel|>analysis<|message|>', close: 'assistantfinal' },
  // Gemma 4, Mistral and Apertus.
  { open: '<|channel>thought\n', close: '<channel|>' },
  { open: '[THINK]', close: '[/THINK]' },
  { open: '<|inner_prefix|>', close: '<|inner_suffix|>' },
  // Kimi.
  { open: '◁think▷', close: '◁/think▷' },
  {
    open: '<|open|>think<|sep|>',
    close: '<|close|>think<|sep|>',
    opensReply: '<|open|>response<|sep|>',
    closesReply: '<|close|>',
  },
  // Cohere's Command.
  { open: '<|START_THINKING|>', close: '<|END_THINKING|>', opensReply: '<|START_TEXT|>', closesReply: '<|END_TEXT|>' },
  {
    open: '<|START_THINKING|>',
    close: '<|END_THINKING|>',
    opensReply: '<|START_RESPONSE|>',
    closesReply: '<|END_RESPONSE|>',
  },
  // Solar, Apriel, and the models trained on OpenThoughts.
  { open: '<|think|>', close: '<|end|><|begin|>assistant', opensReply: '<|content|>', closesReply: '<|flush|>' },
  { open: 'Here are my reasoning steps:\n', close: '\n[BEGIN FINAL RESPONSE]\n', closesReply: '[END FINAL RESPONSE]' },
  {
    open: '<|begin_of_thought|>\n\n',
    close: '\n\n<|end_of_thought|>\n\n',
    opensReply: '<|begin_of_solution|>\n\n',
    closesReply: '<|end_of_solution|>',
  },
  // Muse and Inkling.
  {
    open: ' to=self<|message|>',
    close: '<|eom|><|start|>assistant',
    opensReply: ' to=user<|message|>',
    closesReply: '<|eot|>',
  },
  {
    open: '<|content_thinking|>',
    close: '<|end_message|><|message_model|>',
    opensReply: '<|content_text|>',
    closesReply: '<|end_message|>',
  },
];

/** All that stands between a thought and the reply. */
export function closingOf({ close, opensReply = '' }: Spelling): string {
  return close + opensReply;
}

/** The reply begins just after this. */
function lastMarkOf({ close, opensReply }: Spelling): string {
  return (opensReply ?? close).trim();
}

/** The spellings whose opening `text` starts with. */
export function openedAtStart(text: string): Spelling[] {
  return SPELLINGS.filter(({ open }) => text.trimStart().startsWith(open.trim()));
}

/** Whether more text could make an opening of it. */
export function mayOpenThought(text: string): boolean {
  return SPELLINGS.some(({ open }) => open.trim().startsWith(text.trimStart()));
}

export function openedAtEnd(text: string): Spelling | undefined {
  return SPELLINGS.find(({ open }) => text.trimEnd().endsWith(open.trim()));
}

export function closedAtEnd(text: string): Spelling | undefined {
  return SPELLINGS.find((spelling) => text.trimEnd().endsWith(lastMarkOf(spelling)));
}

export function closesReply(token: string): boolean {
  return SPELLINGS.some((spelling) => spelling.closesReply === token);
}

export interface ThoughtAndReply {
  /** Absent where the text has none. */
  thought?: string;
  reply: string;
  /** The thought was opened and never closed. */
  unfinished: boolean;
}

/** A closing mark alone means that the template opened the thought. */
export function splitThought(text: string): ThoughtAndReply {
  const opened = openedAtStart(text);
  const body = opened.length > 0 ? text.trimStart().slice(opened[0].open.trim().length) : text;
  for (const spelling of opened.length > 0 ? opened : SPELLINGS) {
    const mark = lastMarkOf(spelling);
    const end = body.lastIndexOf(mark);
    if (end < 0) continue;
    const thought = body.slice(0, end).replaceAll(spelling.close.trim(), '\n').trim();
    const reply = body.slice(end + mark.length).trimStart();
    return { thought, reply: spelling.closesReply ? reply.split(spelling.closesReply)[0] : reply, unfinished: false };
  }
  if (opened.length === 0) return { reply: text, unfinished: false };
  return { thought: body.trim(), reply: '', unfinished: true };
}
