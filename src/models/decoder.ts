/** Writes a reply token by token: any thought, and then the reply under its constraint. */

import { NoReply, RunError } from '../core/errors.ts';
import { rounded, type Token } from '../core/events.ts';
import { commonPrefix, unique } from '../core/lists.ts';
import { isPlainChat, type Prompt } from '../core/message.ts';
import { seeded } from '../core/random.ts';
import { TOP } from '../engine/protocol.ts';
import type { GenerateOptions, Thought } from './model.ts';
import { draw } from './sampling.ts';
import { endsInThought } from './text/arrangements.ts';
import { CLOSE_THOUGHT, OPEN_THOUGHT, ROOM_TO_THINK } from './thought.ts';
import type { Chance, TokenChoice, TokenSource } from './token-source.ts';

export interface Thinking {
  /** It was turned on, and so is allowed even where the reply must be one of a list. */
  asked: boolean;
  /** The template has opened the thought. */
  open: boolean;
  room: number;
}

/** `shown` is the prompt's exact text. A reply that is plain text, or already begun, cannot open with a thought. */
export function thinkingIn(prompt: Prompt, shown: string, room: number = ROOM_TO_THINK): Thinking | undefined {
  return isPlainChat(prompt) ? { asked: prompt.think === true, open: endsInThought(shown), room } : undefined;
}

/** After a thought, up to this many tokens of white space are passed over. */
const BLANK_TOKENS = 4;

/** The same stream for a thought and a reply, so that both draw the same first token. */
function chanceOf({ temperature, seed }: GenerateOptions): Chance {
  return { temperature, random: seeded('decode', ...seed) };
}

/** Gives the thought's tokens, with the white space after it: none, if the model does not begin with a thought. */
async function* writeThought(
  source: TokenSource,
  { open, room }: Thinking,
  chance: Chance,
): AsyncGenerator<Thought, number[]> {
  const { vocabulary } = source;
  const written: number[] = [];
  const next = async (): Promise<number> =>
    (await source.choose(written, chance, async (id) => vocabulary.has(id))).chosen.id;

  let text = open ? OPEN_THOUGHT : '';
  while (!text.trimStart().startsWith(OPEN_THOUGHT)) {
    if (!OPEN_THOUGHT.startsWith(text.trimStart()) || written.length > OPEN_THOUGHT.length) return [];
    written.push(await next());
    text = await vocabulary.decode(written);
  }

  // Tokens are decoded in short runs, and a run is held back while it ends in the middle of a character or a tag.
  let held: number[] = [];
  let piece = '';
  while (!piece.includes(CLOSE_THOUGHT)) {
    if (written.length >= room)
      throw new NoReply(`The model's thought did not end within ${room} tokens. Raise --max-tokens.`);
    const id = await next();
    if (await vocabulary.isEnd(id)) throw new NoReply('The model ended its turn in the middle of a thought.');
    written.push(id);
    held.push(id);
    piece = await vocabulary.decode(held);
    if (held.length < CLOSE_THOUGHT.length && /(\ufffd|<\/?[a-z]*)$/.test(piece)) continue;
    const thought = piece.split(CLOSE_THOUGHT)[0];
    if (thought) yield { thought };
    held = [];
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
): AsyncGenerator<Token, string> {
  const { vocabulary } = source;
  const { constraint, maxTokens, finish } = options;
  const replies = constraint?.kind === 'only' ? constraint.replies : undefined;
  const listed = replies && (await Promise.all(replies.map((reply) => vocabulary.continuation(reply))));
  const written: number[] = [];
  const soFar = (): number[] => [...(thought ?? []), ...written];

  /** The text if this token came next, and whether the reply would end there. */
  async function afterToken(id: number): Promise<{ text: string; whole: boolean }> {
    const ends = await vocabulary.isEnd(id);
    const text = await vocabulary.decode(ends ? written : [...written, id]);
    const finished = finish?.(text);
    return { text: finished ?? text, whole: ends || finished !== undefined || written.length + 1 >= maxTokens };
  }

  async function permitted(id: number): Promise<boolean> {
    if (!vocabulary.has(id)) return false;
    if (constraint?.kind !== 'refuse') return true;
    const { text, whole } = await afterToken(id);
    // The time to think has passed, so a ban must not push the model into a thought that would be read as its move.
    if (thought && text.trimStart().startsWith(OPEN_THOUGHT)) return false;
    return !constraint.refuses(text, whole);
  }

  async function chooseAmong(ids: number[]): Promise<TokenChoice> {
    if (ids.length === 0) throw new RunError('The harness allows no reply.');
    const { logprobs, top } = await source.weigh(soFar(), ids);
    const index = draw(Float32Array.from(logprobs), chance.temperature, chance.random);
    return { chosen: { id: ids[index], logprob: logprobs[index] }, top };
  }

  async function tokenOf({ chosen, top }: TokenChoice, allowed: number[] | undefined): Promise<Token> {
    const others = top.filter(({ id }) => id !== chosen.id && vocabulary.has(id)).slice(0, TOP - 1);
    const alternatives = others.map(async ({ id, logprob }) => ({
      text: await vocabulary.decode([id]),
      logprob: rounded(logprob),
      refused: !(allowed ? allowed.includes(id) : await permitted(id)) || undefined,
    }));
    return {
      text: await vocabulary.decode([chosen.id]),
      logprob: rounded(chosen.logprob),
      alternatives: await Promise.all(alternatives),
      end: (await vocabulary.isEnd(chosen.id)) || undefined,
    };
  }

  for (;;) {
    const open = listed?.filter((ids) => commonPrefix(ids, written) === written.length);
    if (open?.some((ids) => ids.length === written.length)) return vocabulary.decode(written);
    const allowed = open && unique(open.map((ids) => ids[written.length]));
    const choice = await (allowed ? chooseAmong(allowed) : source.choose(soFar(), chance, permitted));
    yield tokenOf(choice, allowed);
    const { text, whole } = await afterToken(choice.chosen.id);
    if (whole && !listed) return text;
    written.push(choice.chosen.id);
  }
}

export async function* decode(
  source: TokenSource,
  options: GenerateOptions,
  thinking?: Thinking,
): AsyncGenerator<Token | Thought, string> {
  const mayThink = thinking && (thinking.asked || options.constraint?.kind !== 'only');
  const chance = chanceOf(options);
  const thought = mayThink ? yield* writeThought(source, thinking, chance) : undefined;
  return yield* writeReply(source, options, thought?.length ? chance : chanceOf(options), thought);
}
