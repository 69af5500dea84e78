/** Free replies: the model may reason in the open, and marks its answer. No move is fished out of prose. */
import type { Dialect, ParsedReply } from './dialect.ts';
import { say, type Wording } from './say.ts';

const MAX_TOKENS = 1024;

/** Each way to mark an answer: what opens it, and what ends it. One under way ends with the text. */
const MARKS = [
  { opening: /(?:final answer[*_`]* *:|^[#* ]+final answer[* ]*$)(?:```\w*\n|\\\[|[\s*_`$])*/gim, ending: /\n/ },
  { opening: /\\boxed\s*\{(?:\s*\\[a-z]+\s*\{)?/g, ending: /\}/ },
  { opening: /<answer>/gi, ending: /<\/answer>/i },
];

const BEFORE_A_MOVE = /^(?:```\w*\n|\\[([]|[-+] |[\s*_`$#>])+/;
const AFTER_A_MOVE = ' \t\r\n*_`$.';

function withoutMarkdown(text: string): string {
  let end = text.length;
  while (end > 0) {
    if (text.endsWith('\\)', end) || text.endsWith('\\]', end)) end -= 2;
    else if (AFTER_A_MOVE.includes(text[end - 1])) end--;
    else break;
  }
  return text.slice(0, end).replace(BEFORE_A_MOVE, '');
}

/** The text of the last marked answer. A reply with none is itself the answer, but only once it is `whole`. */
export function answerIn(reply: string, whole = true): string {
  let last = { start: -1, text: whole ? reply : '' };
  for (const { opening, ending } of MARKS) {
    const match = [...reply.matchAll(opening)].at(-1);
    if (!match || match.index < last.start) continue;
    last = { start: match.index, text: reply.slice(match.index + match[0].length).split(ending, 1)[0] };
  }
  return withoutMarkdown(last.text);
}

/** The same game and observations as `strict`, with another way to write and read a reply. */
export function freeDialect(strict: Dialect, wording: Wording): Dialect {
  function read(reply: string): ParsedReply {
    const moves = strict.readSoFar(answerIn(reply));
    // After reasoning, a move has no probability apart from that reasoning, so nothing is scored.
    return { action: reply, moves, scored: '', answer: moves.length > 0 ? strict.spell(moves[0]) : undefined };
  }

  return {
    ...strict,
    notation: `${strict.notation} ${say(wording, 'free.request')}`,
    maxTokens: MAX_TOKENS,
    movesFirst: false,
    write: (move) => `Final Answer: ${strict.spell(move)}`,
    finish: () => undefined,
    read,
    readSoFar: (text, whole) => strict.readSoFar(answerIn(text, whole === true)),
  };
}
