/**
 * The one rule for a path that a user tells Backfire to write: it is no input and no part of a run folder, and a file
 * that is there already is replaced only if it is an earlier output of the same kind.
 */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { EPISODE_FORMAT } from '../core/events.ts';
import { readStart, removeDrafts, writeWhole } from '../core/files.ts';
import { isSameFile, realPath } from '../core/paths.ts';
import { manifestPath, RUN_FORMAT } from './manifest.ts';
import { RUN_PARTS } from './run-folder.ts';

export const EXAMPLES_FORMAT = 'backfire-examples';
export const EXAMPLES_VERSION = 1;
export const LATEX_OPENING = '% A table of Backfire, version 1.';

/** How each kind of output begins, in every release so far. */
const KINDS = {
  episode: { noun: 'an episode', start: new RegExp(`^\\{.*"format":"${EPISODE_FORMAT}"`) },
  page: { noun: 'a report of Backfire', start: /^<!doctype html>.*<title>Backfire report<\/title>/s },
  figure: { noun: 'a figure of Backfire', start: /^<svg [^>]*class="marks"/ },
  // A spreadsheet that saves a byte-order mark also ends its lines with a carriage return.
  table: { noun: 'a table of Backfire', start: /^\ufeff[^\r]*$/ },
  latex: { noun: 'a table of Backfire', start: new RegExp(`^${LATEX_OPENING}`) },
  cast: { noun: 'a cast of Backfire', start: /^\{"version":2,.*"title":"backfire"/ },
  markdown: { noun: 'an exported episode', start: /^# Backfire: .*\n\| (Turn \| Reply|Trial \| Labels) \|/s },
  exchanges: { noun: "a proxy's record", start: /^\{"format":"backfire-proxy"/ },
  examples: { noun: 'examples that export wrote', start: new RegExp(`^\\{"format":"${EXAMPLES_FORMAT}"`) },
  items: { noun: 'items that audit saved', start: /^\{"item_id":"([^"\\]|\\.)* call \d+",/ },
};
export type OutputKind = keyof typeof KINDS;

const START_BYTES = 65_536;

/** What else the command has been given. */
export interface Surroundings {
  inputs?: string[];
  /** Whether a folder, by its real path, is about to hold a run. */
  isComingRun?(folder: string): boolean;
}

function holdsRun(folder: string): boolean {
  const manifest = manifestPath(folder);
  return existsSync(manifest) && statSync(manifest).isFile() && readStart(manifest, 100).includes(RUN_FORMAT);
}

/** A link may lead into a run folder, or be a part of one, so the path is read both as it is spelled and as it leads. */
export function checkPlace(path: string, { inputs = [], isComingRun }: Surroundings = {}): void {
  if (inputs.some((input) => isSameFile(input, path)))
    throw new InputError(`${path} is an input of this command, so it is left alone. Choose another name.`);
  for (const spelling of [resolve(path), realPath(path)]) {
    for (let part = spelling; part !== dirname(part); part = dirname(part)) {
      const folder = dirname(part);
      if (!RUN_PARTS.includes(basename(part).toLowerCase())) continue;
      if (holdsRun(folder) || isComingRun?.(realPath(folder)))
        throw new InputError(`${path} is a part of the run in ${folder}, so it is left alone. Choose another name.`);
    }
  }
  const nearest = nearestThatExists(dirname(resolve(path)));
  if (!statSync(nearest).isDirectory()) throw new InputError(`Cannot write ${path}: ${nearest} is not a folder.`);
}

function nearestThatExists(path: string): string {
  return existsSync(path) ? path : nearestThatExists(dirname(path));
}

/** An empty file, a device and a pipe hold nothing to lose. */
export function checkOutput(path: string, kind: OutputKind, surroundings?: Surroundings): void {
  checkPlace(path, surroundings);
  const there = statSync(path, { throwIfNoEntry: false });
  if (there?.isDirectory()) throw new InputError(`${path} is a folder. Name a file.`);
  const { noun, start } = KINDS[kind];
  if (there?.isFile() && there.size > 0 && !start.test(readStart(path, START_BYTES)))
    throw new InputError(`${path} exists and is not ${noun}, so it is left alone. Choose another name.`);
}

/** For outputs whose names are known only after the work: `names` matches any that they may take. */
export function checkOutputFolder(folder: string, kind: OutputKind, names?: RegExp, surroundings?: Surroundings): void {
  checkPlace(folder, { isComingRun: surroundings?.isComingRun });
  if (!existsSync(folder)) return;
  if (!statSync(folder).isDirectory()) throw new InputError(`${folder} is a file, where a folder is needed.`);
  for (const name of readdirSync(folder)) {
    if (names?.test(name)) checkOutput(join(folder, name), kind, surroundings);
  }
}

export function writeOutputFile(path: string, kind: OutputKind, content: string): void {
  checkOutput(path, kind);
  writeWhole(path, content);
  removeDrafts(dirname(path), [basename(path)]);
}

export function figuresFolder(page: string): string {
  return join(dirname(page), `${basename(page, extname(page))}-figures`);
}

/** Whether the file is there, with just this text. */
export function holdsText(path: string, text: string): boolean {
  return existsSync(path) && statSync(path).isFile() && readFileSync(path, 'utf8') === text;
}

/** For a file that Backfire names and a user may edit: `a.yaml`, or else `a.2.yaml` and so on, so that none is changed. */
export function pathToHold(text: string, wanted: string): string {
  const ending = extname(wanted);
  let path = wanted;
  for (let number = 2; existsSync(path) && !holdsText(path, text); number++)
    path = join(dirname(wanted), `${basename(wanted, ending)}.${number}${ending}`);
  return path;
}
