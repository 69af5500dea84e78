/** One list of messages with what stands beside it, such as its reply, its task and its reward, as conversations. */
import type { Tool } from '../core/message.ts';
import { type Conversation, conversationsOf, formatOf, piecesOf, type ReadOptions } from './conversation.ts';
import { messagesOfReply } from './exchange.ts';
import { type AgentFormat, textOf } from './formats/format.ts';
import { asText, type JsonObject, objectOrEmpty, objectsIn } from './json.ts';
import type { Joined, Request } from './requests.ts';
import { toolsIn } from './tools.ts';
import { type Tokens, tokensIn } from './usage.ts';

/** Where a request keeps a system prompt that is not one of its messages. */
export const SYSTEMS = ['system', 'instructions', 'systemInstruction', 'system_instruction'];

/** One list of messages, or of a log's lines. */
export interface MessageList {
  /** The very list that the file holds. */
  list: unknown[];
  entries: JsonObject[];
  format: AgentFormat;
  holder?: JsonObject;
}

export type ReadList = Request & Pick<MessageList, 'format'> & { holder: JsonObject };

export interface NamedConversation extends Conversation {
  label: string;
  /** Runs of one task are not independent. */
  task: string;
  /** What the file calls its task, which another file may too. */
  taskId?: string;
  /** What the run scored, where the file says. */
  reward?: number;
  /** What all its replies took, where the file says so of each. */
  tokens?: Tokens;
  tools: Tool[];
}

/** Inspect marks a correct, a partly correct and an incorrect answer with a letter. */
const GRADES = new Map<unknown, number>([
  ['C', 1],
  ['P', 0.5],
  ['I', 0],
  ['N', 0],
]);

function rewardOf(holder: JsonObject): number | undefined {
  const [score] = Object.values(objectOrEmpty(holder.scores));
  const value =
    holder.reward ?? objectOrEmpty(holder.reward_info).reward ?? holder.resolved ?? objectOrEmpty(score).value;
  return typeof value === 'number' || typeof value === 'boolean' ? Number(value) : GRADES.get(value);
}

const taskOf = (holder: JsonObject): unknown =>
  holder.task_id ?? holder.instance_id ?? ('epoch' in holder ? holder.id : undefined);

/** A request's reply, where the file keeps it beside the request. */
function replyIn({ list, holder = {} }: MessageList): JsonObject[] {
  const output = holder.output === list ? [] : objectsIn([holder.output].flat());
  const response = holder.choices ? { choices: holder.choices } : objectOrEmpty(holder.response);
  return [...(formatOf(output) ? output : []), ...messagesOfReply(response)];
}

const systemIn = (holder: JsonObject): string | undefined =>
  SYSTEMS.map((field) => textOf(objectOrEmpty(holder[field]).parts ?? holder[field])).find(Boolean);

export function readList(given: MessageList): ReadList {
  const { entries, holder = {} } = given;
  const reply = replyIn(given);
  const format = reply.length > 0 ? (formatOf([...entries, ...reply]) ?? given.format) : given.format;
  const pieces = piecesOf(entries, format, holder);
  const isRun = (rewardOf(holder) ?? taskOf(holder)) !== undefined;
  const model = holder.model ?? holder.modelId;
  const system = systemIn(holder) ?? (pieces[0]?.kind === 'text' ? pieces[0].text : '');
  // A request ends before the model's reply.
  const last = pieces.at(-1);
  const isRequest = model !== undefined && !(last?.kind === 'text' && last.role === 'assistant');
  const response = objectOrEmpty(holder.response ?? holder);
  return {
    pieces,
    reply: piecesOf(reply, format, holder),
    kind: isRun ? 'run' : isRequest ? 'request' : 'list',
    setting: `${asText(model)} ${system}`,
    follows: asText(holder.previous_response_id ?? '') || undefined,
    replyId: response.object === 'response' ? asText(response.id) : undefined,
    tokens: tokensIn(response),
    notes: [],
    format,
    holder,
  };
}

/** One, and one more for each sub-agent. `file` is the name of the file that holds the list. */
export function conversationsOfList(
  { pieces, tokens, latest: { reply, format, holder } }: Joined<ReadList>,
  label: string,
  file: string,
  options: ReadOptions,
): NamedConversation[] {
  const system = systemIn(holder);
  const opening: Conversation['parts'] = system ? [{ kind: 'text', role: 'system', text: system }] : [];
  const id = taskOf(holder);
  return conversationsOf([...pieces, ...reply], format, options).map((conversation) => ({
    ...conversation,
    parts: [...opening, ...conversation.parts],
    notes: conversation.notes.map(({ after, text }) => ({ after: after + opening.length, text })),
    label: conversation.thread ? `${label} (${conversation.thread})` : label,
    task: id === undefined ? label : `${file} ${asText(id)}`,
    taskId: id === undefined ? undefined : asText(id),
    reward: rewardOf(holder),
    tokens: conversation.thread ? undefined : tokens,
    tools: toolsIn(holder),
  }));
}
