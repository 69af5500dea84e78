/**
 * A stream's events, put together into the reply that the API would have given whole. The official clients do this
 * too, but they throw on what other servers leave out, and a copy that is only read must not fail.
 */
import { asText, isObject, type JsonObject, jsonIn, objectOrEmpty, objectsIn } from '../agents/json.ts';

/** The list in that field, which is made if it is not there. */
function listAt(holder: JsonObject, field: string): JsonObject[] {
  if (!Array.isArray(holder[field])) holder[field] = [];
  return holder[field] as JsonObject[];
}

/** Some servers send these again with every piece. */
const SENT_WHOLE = ['role', 'id', 'type', 'name'];

/** Texts are joined, lists grow, and anything else is replaced. */
function addDelta(sum: JsonObject, delta: JsonObject): void {
  for (const [field, value] of Object.entries(delta)) {
    const before = Object.hasOwn(sum, field) ? sum[field] : undefined;
    if (field === '__proto__' || (before !== undefined && (value === null || value === ''))) continue;
    if (typeof value === 'string' && typeof before === 'string' && !SENT_WHOLE.includes(field))
      sum[field] = before + value;
    else if (Array.isArray(value) && Array.isArray(before)) before.push(...value);
    else if (isObject(value) && isObject(before)) addDelta(before, value);
    else sum[field] = value;
  }
}

/** Which of a message's calls the server gave each index. */
const callsByIndex = new WeakMap<JsonObject, Map<unknown, JsonObject>>();

/** Some servers give every call the index 0, or none. A new id then begins a new call. */
function addCallPiece(message: JsonObject, { index, ...piece }: JsonObject): void {
  const calls = callsByIndex.get(message) ?? new Map<unknown, JsonObject>();
  callsByIndex.set(message, calls);
  const call = calls.get(index);
  const isAnother = piece.id && call?.id && piece.id !== call.id && objectOrEmpty(piece.function).name;
  if (call && !isAnother) addDelta(call, piece);
  else {
    calls.set(index, piece);
    listAt(message, 'tool_calls').push(piece);
  }
}

export function addChatChunk(reply: JsonObject, { choices, usage, ...rest }: JsonObject): void {
  Object.assign(reply, rest, { object: 'chat.completion' }, usage ? { usage } : {});
  const known = listAt(reply, 'choices');
  for (const { index = 0, delta, finish_reason: reason } of objectsIn(choices)) {
    if (!known.some((each) => each.index === index)) known.push({ index, message: { role: 'assistant' } });
    const choice = objectOrEmpty(known.find((each) => each.index === index));
    const { tool_calls: pieces, ...own } = objectOrEmpty(delta);
    addDelta(objectOrEmpty(choice.message), own);
    for (const piece of objectsIn(pieces)) addCallPiece(objectOrEmpty(choice.message), piece);
    if (reason) choice.finish_reason = reason;
  }
}

/** The last event holds the whole reply, though some servers leave its items out. */
export function addResponseEvent(reply: JsonObject, event: JsonObject): void {
  if (event.type === 'response.output_item.done') listAt(reply, 'output').push(objectOrEmpty(event.item));
  if (event.type === 'error') reply.error = event.error ?? event;
  const { output, ...rest } = objectOrEmpty(event.response);
  Object.assign(reply, rest, objectsIn(output).length > 0 ? { output } : {});
}

export function addMessageEvent(reply: JsonObject, event: JsonObject): void {
  if (event.type === 'message_start') Object.assign(reply, event.message);
  const blocks = listAt(reply, 'content');
  const block = objectOrEmpty(blocks[Number(event.index)]);
  const { type: _, citation, ...delta } = objectOrEmpty(event.delta);
  switch (event.type) {
    case 'content_block_start':
      blocks.push(objectOrEmpty(event.content_block));
      break;
    case 'content_block_delta':
      addDelta(block, citation ? { citations: [citation] } : delta);
      break;
    case 'content_block_stop':
      if (block.partial_json) block.input = jsonIn(asText(block.partial_json), true) ?? block.partial_json;
      delete block.partial_json;
      break;
    case 'message_delta': {
      const counted = Object.entries(objectOrEmpty(event.usage)).filter(([, count]) => count !== null);
      Object.assign(reply, delta, { usage: { ...objectOrEmpty(reply.usage), ...Object.fromEntries(counted) } });
      break;
    }
    case 'error':
      reply.error = event.error;
  }
}

/** Whether the model had finished. A client may hang up at that point, before the stream's last bytes. */
export function hasEnded({ choices, status, stop_reason: reason }: JsonObject): boolean {
  return Boolean(reason ?? objectsIn(choices)[0]?.finish_reason ?? (status === 'completed' || status === 'incomplete'));
}
