/** The request in which a call failed, cut down to fit a model or an item. */
import type { CallHistory, CallStep } from '../../agents/history.ts';
import { callText } from '../../agents/identity.ts';
import { jsonIn, restoreOddValues } from '../../agents/json.ts';
import type { Message } from '../../core/message.ts';
import { listInWords } from '../../core/text.ts';

/** What a request may lose, in the order in which it does. */
const CUTS = ['older calls', 'the ends of long texts', 'unused tools', "the system prompt's end"] as const;
export type Cut = (typeof CUTS)[number];

/** How many requests lost each. */
export type CutCounts = Partial<Record<Cut, number>>;

export function countCuts(counts: CutCounts, cuts: Cut[]): void {
  for (const cut of cuts) counts[cut] = (counts[cut] ?? 0) + 1;
}

export function cutsInWords(counts: CutCounts): string {
  const made = CUTS.filter((cut) => counts[cut]).map((cut) => `${cut} from ${counts[cut]}`);
  return made.length > 0 ? `Cut to fit: ${listInWords(made)}.` : 'Nothing was cut to fit.';
}

export interface Room {
  /** How many calls before the failure stay. */
  calls: number;
  /** The most characters of a message, a result or an earlier call's argument, and of the system prompt. */
  text?: number;
  system?: number;
  onlyUsedTools?: boolean;
}

export interface CutRequest extends CallHistory {
  cuts: Cut[];
}

/** The history up to the step at `place`, as the model saw it when it began that reply. */
export function requestFor({ start, steps }: CallHistory, place: number, room: Room): CutRequest {
  const cuts = new Set<Cut>();
  function clipped(text: string, length = room.text, cut: Cut = 'the ends of long texts'): string {
    if (length === undefined || text.length <= length) return text;
    cuts.add(cut);
    return `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
  }
  const clippedAll = (said: Message[]): Message[] => said.map((each) => ({ ...each, content: clipped(each.content) }));
  function clippedStep(step: CallStep): CallStep {
    const { name, arguments: given } = step.call.function;
    const own = { name, arguments: given };
    if (given.length > (room.text ?? given.length)) {
      const value = jsonIn(given);
      const clip = (_: string, member: unknown): unknown => (typeof member === 'string' ? clipped(member) : member);
      own.arguments = value === undefined ? clipped(given) : restoreOddValues(JSON.stringify(value, clip));
    }
    const call = { ...step.call, function: own };
    return { ...step, said: clippedAll(step.said), call, action: callText(own), result: clipped(step.result) };
  }

  // The other calls of the same reply had no results yet. Its words often hold the call's own.
  let opening = place;
  while (steps[opening].parallel) opening--;
  const said = steps[opening].said.filter(({ role }, index, all) => role === 'user' || index < all.length - 1);
  const failed = { ...steps[place], said: clippedAll(said), parallel: false, result: clipped(steps[place].result) };
  const from = Math.max(0, opening - room.calls);
  const kept = [...steps.slice(from, opening).map(clippedStep), failed];
  if (from > 0) cuts.add('older calls');

  // What the user last asked for stays, however long ago that was.
  let asked: Message | undefined;
  const isAsked = kept.some((step) => step.said.some(({ role }) => role === 'user'));
  for (let index = from - 1; index >= 0 && !isAsked && !asked; index--)
    asked = steps[index].said.findLast(({ role }) => role === 'user');
  const task = [start.task, asked?.content].flatMap((text) => (text ? [clipped(text)] : [])).join('\n\n') || undefined;

  const used = new Set(kept.map(({ call }) => call.function.name));
  const tools = start.tools?.filter((tool) => !room.onlyUsedTools || used.has(tool.function.name));
  if (tools?.length !== start.tools?.length) cuts.add('unused tools');
  const system =
    room.system === undefined ? start.system : clipped(start.system, room.system, "the system prompt's end");
  return {
    start: { ...start, system, task, tools: tools?.length ? tools : undefined },
    steps: kept,
    cuts: CUTS.filter((cut) => cuts.has(cut)),
  };
}

/** Ever less room, for a failure with so many calls before it. */
export function shrinkingRooms(calls: number): Room[] {
  const rooms: Room[] = [];
  for (let count = calls; count > 4; count = Math.floor(count / 2)) rooms.push({ calls: count });
  rooms.push({ calls: 4 }, { calls: 4, text: 2000 }, { calls: 2, text: 2000 }, { calls: 1, text: 500 });
  for (const system of [undefined, 4000, 1000, 200]) rooms.push({ calls: 0, text: 500, onlyUsedTools: true, system });
  return rooms;
}
