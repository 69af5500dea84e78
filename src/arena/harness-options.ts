/** `--harness` and `--variant`: from the names and files that a user gives to harnesses. */

import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { isPath, nameOfFile, readHarness } from '../../harnesses/file.ts';
import type { Harness } from '../../harnesses/harness.ts';
import { findHarness, harnessFrom } from '../../harnesses/index.ts';
import { conditions } from '../../harnesses/listed.ts';
import { InputError } from '../core/errors.ts';
import { type HarnessData, harnessData } from '../core/harness.ts';
import { unique } from '../core/lists.ts';
import { nameList, type Option } from '../core/options.ts';
import { BUILT_IN, type Catalog, knownIn } from './catalog.ts';

export interface NamedFile {
  name: string;
  path: string;
}

export function harnessOption(help: string): Option<string[]> {
  return {
    argument: 'names',
    help,
    parse: nameList,
    from: (folder, text) => `${nameList(text).map((each) => (isPath(each) ? resolve(folder, each) : each))}`,
  };
}

function parseNamedFile(text: string): NamedFile {
  const [, name, path] = /^\s*([a-z][\w-]{0,39})\s*=\s*(.+)$/is.exec(text) ?? [];
  if (name) return { name, path };
  throw new InvalidArgumentError('Give NAME=FILE. A name is a letter, then up to 39 letters, digits, - or _.');
}

export const variantOption: Option<NamedFile[]> = {
  argument: 'name=file',
  help: "add a harness's file under a name of your choice; may be given again",
  repeats: true,
  parse: (text) => [parseNamedFile(text)],
  from(folder, text) {
    const { name, path } = parseNamedFile(text);
    return `${name}=${resolve(folder, path)}`;
  },
};

/** A listed name keeps its one meaning. A file may have it only if it says the same, as one that `remedy` wrote does. */
function isTaken(own: Harness, catalog: Catalog): boolean {
  const listed = [...catalog.harnesses, ...conditions].find(({ name }) => name === own.name);
  if (listed) return JSON.stringify(harnessData(listed)) !== JSON.stringify(harnessData(own));
  return /^(dose|distance)-\d/.test(own.name) || own.name in Object.prototype;
}

export interface HarnessChoices {
  harness?: string[];
  variant?: NamedFile[];
}

export interface ChosenHarnesses {
  /** Those of `--harness`, or else the usual ones, and then those of `--variant`. */
  names: string[];
  /** What the files hold. */
  own: HarnessData[];
}

export function chosenHarnesses(
  { harness, variant = [] }: HarnessChoices,
  usual: string[] = [],
  catalog: Catalog = BUILT_IN,
): ChosenHarnesses {
  const given = harness ?? usual;
  const known = knownIn(catalog);
  const files = [...given.filter(isPath).map((path) => ({ name: nameOfFile(path), path })), ...variant];
  const own: HarnessData[] = [];
  for (const { name, path } of files) {
    if (own.some((each) => each.name === name))
      throw new InputError(`Two harnesses are named "${name}". Give one another name, with --variant NAME=${path}.`);
    const data = readHarness(path, name, known);
    if (isTaken(harnessFrom(data, known), catalog))
      throw new InputError(`The name "${name}" is taken. Give the harness another, with --variant NAME=${path}.`);
    own.push(data);
  }
  const names = given.map((each) => (isPath(each) ? nameOfFile(each) : findHarness(each, { ...known, own }).name));
  return { names: unique([...names, ...variant.map(({ name }) => name)]), own };
}
