/** Reading a copy of a body. The bytes that go on are never these, unless a harness has changed what they say. */
import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough, Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { createParser } from 'eventsource-parser';
import { Decompress } from 'fzstd';
import getRawBody from 'raw-body';
import { asText, isObject, type JsonObject, jsonIn, objectOrEmpty } from '../agents/json.ts';
import { decodeText } from '../core/files.ts';
import { sizeLimits } from '../core/limits.ts';
import type { Api } from './apis.ts';

function createUnzstd(): Transform {
  const unpacker = new Decompress((piece) => stream.push(piece));
  const stream = new Transform({
    transform(piece, _, done) {
      Promise.resolve()
        .then(() => unpacker.push(piece))
        .then(() => done(), done);
    },
  });
  return stream;
}

const UNPACKERS = new Map<unknown, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
  ['zstd', createUnzstd],
]);

export function unpackerFor(headers: IncomingHttpHeaders): Transform {
  return UNPACKERS.get(headers['content-encoding'])?.() ?? new PassThrough();
}

const textFrom = async (bytes: Transform): Promise<string> =>
  decodeText(await getRawBody(bytes, { limit: sizeLimits.proxied }), 'The body');

export const textOfBody = (bytes: Buffer, headers: IncomingHttpHeaders): Promise<string> =>
  textFrom(unpackerFor(headers).end(bytes));

/** Each number keeps its spelling, so that the object can be written back. */
export function objectIn(text: string): JsonObject | undefined {
  const value = jsonIn(text, true);
  return isObject(value) ? value : undefined;
}

const isStream = (headers: IncomingHttpHeaders): boolean => /event-stream/.test(`${headers['content-type']}`);

/** Nothing for a body that cannot be read. A stream is read as it comes, and only what it spells is kept. */
export async function readReply(
  api: Api,
  headers: IncomingHttpHeaders,
  bytes: Transform,
): Promise<JsonObject | undefined> {
  let reply: JsonObject | undefined;
  const parser = createParser({
    onEvent({ data }) {
      const event = data === '[DONE]' ? undefined : objectIn(data);
      if (!event) return;
      reply ??= {};
      api.addEvent(reply, event);
    },
  });
  try {
    if (!isStream(headers)) return objectIn(await textFrom(bytes));
    for await (const text of bytes.setEncoding('utf8')) parser.feed(text);
    return reply;
  } catch {
    bytes.destroy();
    return undefined;
  }
}

/** Only the counts that `usage` has are added to, since a stream's events each give a part of them. */
function addCounts(usage: JsonObject, more: JsonObject): void {
  for (const [field, count] of Object.entries(usage)) {
    if (isObject(count)) addCounts(count, objectOrEmpty(more[field]));
    else if (typeof count === 'number' && typeof more[field] === 'number') usage[field] = count + more[field];
  }
}

/** It changes a reply, or one event of a stream, to count what the `earlier` replies took too. */
export function addUsage(value: JsonObject, earlier: JsonObject[]): JsonObject {
  const usage = objectOrEmpty(value.usage ?? objectOrEmpty(value.message ?? value.response).usage);
  for (const reply of earlier) addCounts(usage, objectOrEmpty(reply.usage));
  return value;
}

/** The same for the text of a body. */
export function withUsageAdded(text: string, headers: IncomingHttpHeaders, earlier: JsonObject[]): string {
  function changed(json: string): string {
    const value = json.includes('"usage"') && objectIn(json);
    return value ? asText(addUsage(value, earlier)) : json;
  }
  return isStream(headers) ? text.replace(/(?<=(?:^|[\r\n])data: ?)\{[^\r\n]*/g, changed) : changed(text);
}
