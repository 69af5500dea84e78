/** Finding transcript files, and reading one into a JSON value. */
import { type Dirent, readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { InputError, messageOf, withPlace } from '../core/errors.ts';
import { decodeText, parseJson, readBytes, readInput, readStart, readText } from '../core/files.ts';
import { MB, sizeLimits } from '../core/limits.ts';
import { holdsExchanges, isExchange } from './exchange.ts';
import { asText, isObject, jsonIn, markOddValues } from './json.ts';
import { readTraffic, type Traffic } from './traffic.ts';

export interface TranscriptFile {
  name: string;
  value: unknown;
  /** For JSON Lines, whose lines are the entries of `value`: each entry's line number. */
  lineNumbers?: number[];
  /** The numbers of the lines that are not JSON. */
  brokenLines: number[];
  /** It was packed, and so cannot be written back. */
  isArchive?: boolean;
  /** In place of `value`, for what a proxy recorded. */
  traffic?: Traffic;
}

/** `keepsSpelling` is for a file that is to be written back, with each number as it was. */
export function parseTranscript(text: string, name: string, keepsSpelling = false): TranscriptFile {
  if (!text.trim()) throw new InputError(`${name} is empty.`);
  const whole = jsonIn(text, keepsSpelling);
  if (whole !== undefined) return { name, value: whole, brokenLines: [] };
  // OpenTelemetry's console exporter, and `jq`, write indented objects one after another.
  const several = /^\{\r?\n/.test(text) ? jsonIn(`[${text.replace(/^\}\s*^\{/gm, '},{')}]`, keepsSpelling) : undefined;
  if (Array.isArray(several)) return { name, value: several, lineNumbers: [], brokenLines: [] };
  const values: unknown[] = [];
  const lineNumbers: number[] = [];
  const brokenLines: number[] = [];
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    if (!line.trim()) continue;
    const value = /^\s*[[{]/.test(line) ? jsonIn(line, keepsSpelling) : undefined;
    if (value === undefined) brokenLines.push(index + 1);
    else {
      values.push(value);
      lineNumbers.push(index + 1);
    }
  }
  // It is one JSON text that is broken, and parsing it again gives the cause.
  if (brokenLines.length > values.length || /^\s*\[[ \t]*[\r\n]/.test(text))
    withPlace(name, () => parseJson(markOddValues(text)));
  return { name, value: values, lineNumbers, brokenLines };
}

const ZSTANDARD = 93;

/** Inspect's `.eval` is a zip with a JSON file for each sample. A sample that was written again replaces the earlier one. */
async function readEvalLog(path: string): Promise<TranscriptFile> {
  const [{ fromBufferPromise }, { decompress }] = await Promise.all([import('yauzl'), import('fzstd')]);
  const bytes = readBytes(path, 'transcript');
  const samples = new Map<string, unknown>();
  try {
    const zip = await fromBufferPromise(bytes);
    for await (const entry of zip.eachEntry()) {
      const { fileName, compressionMethod, uncompressedSize } = entry;
      if (!/^samples\/.*\.json$/s.test(fileName)) continue;
      if (uncompressedSize > sizeLimits.transcript)
        throw new Error(`${fileName} is over the limit of ${sizeLimits.transcript / MB} MB`);
      const isPacked = compressionMethod === ZSTANDARD;
      const stored = await buffer(await zip.openReadStreamPromise(entry, isPacked ? { decodeFileData: false } : {}));
      const sample = parseJson(markOddValues(decodeText(isPacked ? decompress(stored) : stored, fileName)));
      // Its events say everything again, at many times the size.
      samples.set(fileName, isObject(sample) ? { ...sample, events: undefined } : sample);
    }
  } catch (error) {
    throw new InputError(`${path} is not an Inspect log that can be read (${messageOf(error)}).`);
  }
  return { name: path, value: { samples: [...samples.values()] }, brokenLines: [], isArchive: true };
}

/** The OpenHands SDK writes each event of a conversation to a file of its own. */
const isEvent = (name: string): boolean => /^event-\d{5,}-.*\.json$/.test(name);

function readEvents(folder: string): TranscriptFile {
  const paths = readdirSync(folder)
    .filter(isEvent)
    .sort()
    .map((name) => join(folder, name));
  const value = paths.map((path) => parseTranscript(readText(path, 'transcript'), path).value);
  return { name: folder, value, brokenLines: [] };
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** A proxy's record is read a line at a time, and so may be of any length. */
const isProxyRecord = (path: string): boolean => isFile(path) && holdsExchanges(readStart(path, 100));

async function trafficFile(name: string, lines: AsyncIterable<string> | string[]): Promise<TranscriptFile> {
  return { name, value: undefined, brokenLines: [], traffic: await readTraffic(name, lines) };
}

/** `-` is standard input. */
export async function readTranscript(path: string, keepsSpelling = false): Promise<TranscriptFile> {
  if (isFolder(path) && readdirSync(path).some(isEvent)) return readEvents(path);
  if (/\.eval$/i.test(path)) return readEvalLog(path);
  if (path !== '-' && isProxyRecord(path)) return trafficFile(path, (await open(path)).readLines());
  const file = parseTranscript(await readInput(path, 'transcript'), path, keepsSpelling);
  // A proxy's record may also come through a pipe, or be laid out anew.
  const entries = [file.value].flat();
  if (!entries.some(isExchange)) return file;
  return { ...(await trafficFile(path, entries.map(asText))), brokenLines: file.brokenLines };
}

const ENDINGS = /\.(json|jsonl|ndjson|traj|eval)$/i;
const NEVER_SEARCHED = ['node_modules', '.git'];

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The files that may be transcripts, at any depth. Links to folders are not followed, and a folder that cannot be listed is given itself. */
export function transcriptsUnder(folder: string): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return [folder];
  }
  if (entries.some(({ name }) => isEvent(name))) return [folder];
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      if (entry.isDirectory())
        return NEVER_SEARCHED.includes(entry.name) ? [] : transcriptsUnder(join(folder, entry.name));
      return ENDINGS.test(entry.name) ? [join(folder, entry.name)] : [];
    });
}
