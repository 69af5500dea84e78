/** Writes a reply token by token: any thought, and then the reply under its constraint. */

import { NoReply, RunError } from '../core/errors.ts';
import type { Token } from '../core/events.ts';
import { commonPrefix, unique } from '../core/lists.ts';
import { hasTools, isPlainChat, type Prompt, type Reply } from '../core/message.ts';
import { seeded } from '../core/random.ts';
import { type Calling, type Written, writeCalls } from './call-decoder.ts';
import type { GenerateOptions, Thought } from './model.ts';
import { draw } from './sampling.ts';
import type { CallSpelling } from './text/call-spelling.ts';
import { readReply } from './text/read-reply.ts';
import { closingOf, mayOpenThought, openedAtEnd, openedAtStart, ROOM_TO_THINK } from './thought.ts';
import { type Chance, endsReply, type TokenChoice, type TokenSource, tokenOf } from './token-source.ts';

export interface Thinking {
  /** It was turned on, and so is allowed even where the reply must be one of a list. */
  asked: boolean;
  /** The mark with which the template has opened the thought, if it has. */
  opening?: string;
  room: number;
}

/** `shown` is the prompt's exact text. A reply that is plain text, or already begun, cannot open with a thought. */
export function thinkingIn(prompt: Prompt, shown: string, room: number = ROOM_TO_THINK): Thinking | undefined {
  return isPlainChat(prompt) ? { asked: prompt.think === true, opening: openedAtEnd(shown)?.open, room } : undefined;
}

/** After a thought, up to this many tokens of white space are passed over. */
const BLANK_TOKENS = 4;

/** No opening of a thought takes more tokens than this. */
const OPENING_TOKENS = 32;

const BYTES_IN_A_CHARACTER = 4;

/** How many characters at the end of `text` may be the start of one of these. */
function begunLength(text: string, marks: string[]): number {
  for (let length = Math.min(text.length, Math.max(...marks.map((mark) => mark.length))); length > 0; length--) {
    if (marks.some((mark) => mark.startsWith(text.slice(-length)))) return length;
  }
  return 0;
}

/** The same stream for a thought and a reply, so that both draw the same first token. */
function chanceOf({ temperature, seed }: GenerateOptions): Chance {
  return { temperature, random: seeded('decode', ...seed) };
}

/** Gives the thought's tokens, with the white space after it: none, if the model does not begin with a thought. */
async function* writeThought(
  source: TokenSource,
  { opening = '', room }: Thinking,
  chance: Chance,
): AsyncGenerator<Thought, number[]> {
  const { vocabulary } = source;
  const written: number[] = [];
  const next = async (): Promise<number> =>
    (await source.choose(written, chance, async (id) => vocabulary.has(id))).chosen.id;

  let start = opening;
  while (openedAtStart(start).length === 0) {
    if (!mayOpenThought(start) || written.length >= OPENING_TOKENS) return [];
    written.push(await next());
    start = await vocabulary.decode(written);
  }

  // Tokens are held back while they end in the middle of a character, and text while it may be the closing's start.
  const closings = openedAtStart(start).map((spelling) => closingOf(spelling).trim());
  let held: number[] = [];
  let unshown = '';
  for (let closed = false; !closed; ) {
    if (written.length >= room)
      throw new NoReply(`The model's thought did not end within ${room} tokens. Raise --max-tokens.`);
    const id = await next();
    if (await vocabulary.isEnd(id)) throw new NoReply('The model ended its turn in the middle of a thought.');
    written.push(id);
    held.push(id);
    const piece = await vocabulary.decode(held);
    if (piece.endsWith('\ufffd') && held.length < BYTES_IN_A_CHARACTER) continue;
    held = [];
    unshown += piece;
    const closing = closings.find((each) => unshown.includes(each));
    closed = closing !== undefined;
    const end = closing ? unshown.indexOf(closing) : unshown.length - begunLength(unshown, closings);
    if (end > 0) yield { thought: unshown.slice(0, end) };
    unshown = unshown.slice(end);
  }

  for (let blanks = 0; blanks < BLANK_TOKENS; blanks++) {
    const id = await next();
    if (!/^\s+$/.test(await vocabulary.decode([id]))) break;
    written.push(id);
  }
  return written;
}

async function* writeReply(
  source: TokenSource,
  options: GenerateOptions,
  chance: Chance,
  thought: number[] | undefined,
): AsyncGenerator<Token, Written> {
  const { vocabulary } = source;
  const { constraint, maxTokens, finish } = options;
  const replies = constraint?.kind === 'only' ? constraint.replies : undefined;
  const listed = replies && (await Promise.all(replies.map((reply) => vocabulary.continuation(reply))));
  const written: number[] = [];
  const soFar = (): number[] => [...(thought ?? []), ...written];

  /** The text if this token came next, and whether the reply would end there. */
  async function afterToken(id: number): Promise<{ text: string; whole: boolean }> {
    const ends = await endsReply(vocabulary, id);
    const text = await vocabulary.decode(ends ? written : [...written, id]);
    const finished = finish?.(text);
    return { text: finished ?? text, whole: ends || finished !== undefined || written.length + 1 >= maxTokens };
  }

  async function permitted(id: number): Promise<boolean> {
    if (!vocabulary.has(id)) return false;
    if (constraint?.kind !== 'refuse') return true;
    const { text, whole } = await afterToken(id);
    // The time to think has passed, so a ban must not push the model into a thought that would be read as its move.
    if (thought && openedAtStart(text).length > 0) return false;
    return !constraint.refuses(text, whole);
  }

  async function chooseAmong(ids: number[]): Promise<TokenChoice> {
    if (ids.length === 0) throw new RunError('The harness allows no reply.');
    const { logprobs, top } = await source.weigh(soFar(), ids);
    const index = draw(Float32Array.from(logprobs), chance.temperature, chance.random);
    return { chosen: { id: ids[index], logprob: logprobs[index] }, top };
  }

  for (;;) {
    const open = listed?.filter((ids) => commonPrefix(ids, written) === written.length);
    if (open?.some((ids) => ids.length === written.length))
      return { text: await vocabulary.decode(written), tokens: written.length };
    const allowed = open && unique(open.map((ids) => ids[written.length]));
    const choice = await (allowed ? chooseAmong(allowed) : source.choose(soFar(), chance, permitted));
    yield tokenOf(vocabulary, choice, allowed ? async (id) => allowed.includes(id) : permitted);
    const { text, whole } = await afterToken(choice.chosen.id);
    if (whole && !listed) return { text, tokens: written.length + 1 };
    written.push(choice.chosen.id);
  }
}

export function callingIn(prompt: Prompt, spelling: CallSpelling | undefined, context: number[]): Calling | undefined {
  return spelling && hasTools(prompt) ? { spelling, tools: prompt.tools, inputTokens: context.length } : undefined;
}

export async function* decode(
  source: TokenSource,
  options: GenerateOptions,
  thinking?: Thinking,
  calling?: Calling,
): AsyncGenerator<Token | Thought, string | Reply> {
  const { constraint } = options;
  const isDictated = constraint?.kind === 'only' || (constraint?.kind === 'calls' && constraint.required);
  const first = chanceOf(options);
  const thought =
    thinking && (thinking.asked || !isDictated) ? yield* writeThought(source, thinking, first) : undefined;
  const chance = thought?.length ? first : chanceOf(options);
  if (!calling) return (yield* writeReply(source, options, chance, thought)).text;
  const { spelling, inputTokens } = calling;
  const { text, tokens } = yield* constraint?.kind === 'calls'
    ? writeCalls(source, options, constraint, calling, chance, thought)
    : writeReply(source, options, chance, thought);
  return { ...readReply(text, spelling), inputTokens, outputTokens: (thought?.length ?? 0) + tokens };
}
