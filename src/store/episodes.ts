/** Episode logs on disk. */

import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, withPlace } from '../core/errors.ts';
import {
  EPISODE_FORMAT,
  EPISODE_VERSION,
  type GameEvent,
  type GameHeader,
  gameEventSchema,
  gameHeaderSchema,
} from '../core/events.ts';
import { decodeText, parseJson, parseJsonLines, readBytes, validate, writeWhole } from '../core/files.ts';
import { homeFolder, isStream } from '../core/paths.ts';
import { asLines, LogWriter } from './log-file.ts';
import { type RoutingEvent, type RoutingHeader, routingEventSchema, routingHeaderSchema } from './routing-log.ts';
import { checkFormat } from './version.ts';

/** `kind` repeats the header's, because a union cannot be narrowed by a member's member. */
export type Recording =
  | { kind: 'game'; header: GameHeader; events: GameEvent[] }
  | { kind: 'routing'; header: RoutingHeader; events: RoutingEvent[] };

/** An episode that is played as its events are read. */
export type LiveEpisode =
  | { kind: 'game'; header: GameHeader; events: AsyncGenerator<GameEvent> }
  | { kind: 'routing'; header: RoutingHeader; events: AsyncGenerator<RoutingEvent> };

export function episodesFolder(): string {
  return join(homeFolder(), 'episodes');
}

/** A name that sorts by time, and that two arenas never share. */
function episodePath(header: Recording['header']): string {
  const label =
    header.kind === 'routing'
      ? `routing-${header.seed}`
      : `${header.settings.game}-${header.lanes.length > 1 ? 'side-by-side' : header.lanes[0].harness}-${header.settings.seed}`;
  const time = new Date().toISOString().replace(/[-:]|\..*/g, '');
  return join(episodesFolder(), `${time}-${label.replace(/[^\w-]/g, '_')}-${randomBytes(3).toString('hex')}.jsonl`);
}

/** Replaces each file with the `first` lines, and then passes the events on, each once it is in every file. */
export async function* saveEvents<Event extends object>(
  paths: string[],
  first: object[],
  events: AsyncIterable<Event>,
): AsyncGenerator<Event> {
  const writers: LogWriter[] = [];
  try {
    for (const path of paths) {
      // An earlier log is replaced in one step, so a kill loses none of the events that are kept from it.
      if (!isStream(path)) writeWhole(path, asLines(first));
      const writer = new LogWriter(path);
      writers.push(writer);
      if (isStream(path)) writer.append(...first);
    }
    for await (const event of events) {
      for (const writer of writers) writer.append(event);
      yield event;
    }
  } finally {
    for (const writer of writers) writer.close();
  }
}

/** The same episode, saved in the library as it is played, and in `copy` too. */
export function keptInLibrary(live: LiveEpisode, copy?: string): LiveEpisode & { path: string } {
  const path = episodePath(live.header);
  const events = saveEvents<object>(copy ? [path, copy] : [path], [live.header], live.events);
  return { ...({ ...live, events } as LiveEpisode), path };
}

/** A killed process can leave its last line cut anywhere, even inside a character. */
function wholeLines(bytes: Buffer): Buffer {
  const end = bytes.lastIndexOf('\n') + 1;
  try {
    JSON.parse(bytes.subarray(end).toString());
    return bytes;
  } catch {
    return end > 0 ? bytes.subarray(0, end) : bytes;
  }
}

const firstLine = (text: string): string => /\S[^\r\n]*/.exec(text)?.[0] ?? '';

export function parseEpisode(bytes: Buffer, name: string): Recording {
  const text = decodeText(wholeLines(bytes), name);
  const first = firstLine(text);
  const header = withPlace(name, () => {
    const value = first.includes(EPISODE_FORMAT) ? parseJson(first) : undefined;
    checkFormat(value, EPISODE_FORMAT, EPISODE_VERSION, 'a Backfire episode');
    return validate(z.discriminatedUnion('kind', [gameHeaderSchema, routingHeaderSchema]), value);
  });
  const lines = parseJsonLines(text, name, z.unknown()).slice(1);
  const events = lines.map(({ place, value }) =>
    withPlace(place, () => {
      const event = validate<{ lane: number }>(header.kind === 'game' ? gameEventSchema : routingEventSchema, value);
      if (event.lane >= header.lanes.length) throw new InputError(`there is no lane ${event.lane}.`);
      return event;
    }),
  );
  return { kind: header.kind, header, events } as Recording;
}

/** Whether a file says that it is an episode, of whatever version and however sound. */
export function claimsToBeEpisode(bytes: Buffer, name: string): boolean {
  const first = firstLine(decodeText(wholeLines(bytes), name));
  return new RegExp(`"format"\\s*:\\s*"${EPISODE_FORMAT}"`).test(first);
}

export function readEpisode(path: string): Recording {
  return parseEpisode(readBytes(path, 'episode'), path);
}

/** What a reader of an older recording must know. */
export function caveatOf({ kind, header }: Recording): string | undefined {
  if (kind !== 'game' || header.version > 1 || header.settings.format !== 'ragen') return undefined;
  return "In this older recording, G is under RAGEN's own message (ragen-silent or ragen-warning), and not under fail.";
}
