/**
 * Writes a reply that has to be a tool call, or may not hold some calls.
 *
 * A call is known to be refused only once it is whole, and to refuse its last token would leave the model nothing but
 * white space or junk. So a call is held back until it is whole. If it is refused, the decoder goes back to the likeliest
 * place at which the model could have written something else, and goes on from there.
 */
import type { Constraint } from '../core/constraint.ts';
import type { Token } from '../core/events.ts';
import { sum } from '../core/lists.ts';
import type { Tool, ToolCall } from '../core/message.ts';
import type { GenerateOptions } from './model.ts';
import { draw } from './sampling.ts';
import type { CallSpelling } from './text/call-spelling.ts';
import { splitTrailingSpaces } from './text/joins.ts';
import { membersOf } from './text/python-json.ts';
import { readCalls } from './text/read-reply.ts';
import { argumentsOf } from './text/tools.ts';
import { openedAtStart } from './thought.ts';
import { type Chance, endsReply, type TokenChoice, type TokenSource, tokenOf } from './token-source.ts';

/** After this many refused calls in a row, the reply ends where the call would have begun. */
const MOST_TRIES = 16;

/** A try is given up when it is this many tokens longer than twice the refused call. */
const SPARE_TOKENS = 32;

/** A reply's tokens so far. */
type Path = TokenChoice[];

/** Of a prompt that has tools. */
export interface Calling {
  spelling: CallSpelling;
  tools: Tool[];
  inputTokens: number;
}

export interface Written {
  text: string;
  /** Those that were taken back are counted too. */
  tokens: number;
}

const idsOf = (path: Path): number[] => path.map(({ chosen }) => chosen.id);
const logprobOf = (path: Path): number => sum(path.map(({ chosen }) => chosen.logprob));
const unspaced = (text: string): string => text.replace(/\s/g, '');

/** It names one of the tools, and no argument but that tool's. */
function isWellFormed(call: ToolCall, tools: Tool[]): boolean {
  const tool = tools.find((each) => each.function.name === call.function.name);
  const given = argumentsOf(call);
  if (!tool || typeof given === 'string') return false;
  const { properties = {}, additionalProperties }: { properties?: object; additionalProperties?: unknown } =
    tool.function.parameters ?? {};
  return Boolean(additionalProperties) || membersOf(given).every(([key]) => Object.hasOwn(properties, key));
}

export async function* writeCalls(
  source: TokenSource,
  { maxTokens }: GenerateOptions,
  { required, refuses }: Extract<Constraint, { kind: 'calls' }>,
  { spelling, tools }: Calling,
  chance: Chance,
  thought: number[] = [],
): AsyncGenerator<Token, Written> {
  const { vocabulary } = source;
  /** The tokens that were taken back, each with all that came before it. */
  const takenBack = new Set<string>();
  let tokens = 0;

  async function read(path: Path): Promise<{ text: string; whole: boolean }> {
    const ids = idsOf(path);
    const ended = ids.length > 0 && (await endsReply(vocabulary, ids[ids.length - 1]));
    return { text: await vocabulary.decode(ended ? ids.slice(0, -1) : ids), whole: ended || ids.length >= maxTokens };
  }

  /** Goes on until no call is left half written, or up to `limit` tokens. */
  async function settled(start: Path, from: number, limit: number): Promise<Path> {
    const path = [...start];
    for (;;) {
      const { text, whole } = await read(path);
      if (whole || path.length >= limit) return path;
      if (path.length > from && !(refuses && readCalls(text, spelling).unsettled)) return path;
      path.push(await source.choose([...thought, ...idsOf(path)], chance, async (id) => vocabulary.has(id)));
      tokens++;
    }
  }

  /** The ways to leave this path at or after token `from`, other than by spacing or once the call is already made. */
  async function turnsOff(path: Path, from: number, callsBefore: number): Promise<Path[]> {
    const turns: Path[] = [];
    for (let at = from; at < path.length; at++) {
      const before = path.slice(0, at);
      const { text } = await read(before);
      const { calls, unsettled } = readCalls(text, spelling);
      const begun = calls.slice(callsBefore);
      const isLost = (call: ToolCall): boolean => refuses?.(call) || !isWellFormed(call, tools);
      if (begun.some((call) => call.function.name && isLost(call))) break;
      const isInsideMark = text.trim() && unsettled && begun.length === 0 && !text.includes('{');
      if (isInsideMark) continue;
      const { chosen, top } = path[at];
      const own = unspaced(await vocabulary.decode([chosen.id]));
      for (const other of top.filter(({ id }) => vocabulary.has(id))) {
        const piece = unspaced(await vocabulary.decode([other.id]));
        if (piece && piece !== own) turns.push([...before, { chosen: other, top }]);
      }
    }
    return turns;
  }

  /** The next stretch of the reply that holds no refused call. Nothing, if none was found. */
  async function allowedAfter(start: Path, callsBefore: number): Promise<Path | undefined> {
    let path = await settled(start, start.length, maxTokens);
    const limit = 2 * path.length - start.length + SPARE_TOKENS;
    const turns: Path[] = [];
    let from = start.length;
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      const { text } = await read(path);
      const { calls, unsettled } = readCalls(text, spelling);
      const fresh = calls.slice(callsBefore);
      // What the ban itself pushes the model into must be well formed, and no thought.
      const isUnfinished = unsettled && fresh.length === 0 && (calls.length === 0 || path.length >= limit);
      const isJunk =
        isUnfinished || !fresh.every((call) => isWellFormed(call, tools)) || openedAtStart(text).length > 0;
      if (!fresh.some((call) => refuses?.(call)) && !(tries > 1 && isJunk)) return path;
      for (let at = start.length; at < path.length; at++) takenBack.add(`${idsOf(path.slice(0, at + 1))}`);
      turns.push(...(await turnsOff(path, from, callsBefore)));
      if (turns.length === 0 || tries === MOST_TRIES) break;
      const [turn] = turns.splice(draw(Float32Array.from(turns, logprobOf), chance.temperature, chance.random), 1);
      tokens++;
      from = turn.length;
      path = await settled(turn, start.length, limit);
    }
    return undefined;
  }

  const opening = required ? await vocabulary.continuation(splitTrailingSpaces(spelling.opening).body) : [];
  let path = await source.follow(thought, opening);
  tokens += path.length;
  for (const choice of path) yield tokenOf(vocabulary, choice, async (id) => id === choice.chosen.id);
  let kept = '';
  for (let whole = false; !whole; ) {
    const longer = await allowedAfter(path, readCalls(kept, spelling).calls.length);
    if (!longer) break;
    for (let at = path.length; at < longer.length; at++) {
      const before = idsOf(longer.slice(0, at));
      yield tokenOf(vocabulary, longer[at], async (id) => !takenBack.has(`${[...before, id]}`));
    }
    path = longer;
    ({ text: kept, whole } = await read(path));
  }
  return { text: kept, tokens };
}
