/** A study file. A part's keys are its command's own options, and are read by that command's own parsers. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Command, type Option } from 'commander';
import { isMap, isScalar, isSeq, type Node } from 'yaml';
import { InputError, messageOf } from '../../core/errors.ts';
import { PACKAGE_FOLDER } from '../../core/version.ts';
import { readYaml } from '../../core/yaml.ts';
import type { BatchCommand } from '../batch.ts';
import { probeCommand } from '../commands/probe.ts';
import { rolloutsCommand } from '../commands/rollouts.ts';
import { routingCommand } from '../commands/routing.ts';
import { withDeviceOptions, withRemoteOptions } from '../model-options.ts';

const STUDY_VERSION = 1;
const BUILT_IN = join(PACKAGE_FOLDER, 'studies');
const PATHS = ['items', 'task', 'wording', 'level'];

const commands: Record<string, BatchCommand<never> | undefined> = {
  probe: probeCommand,
  rollouts: rolloutsCommand,
  routing: routingCommand,
};

export interface Part {
  /** Of its folder. */
  name: string;
  /** The file and line, for errors. */
  place: string;
  command: BatchCommand<never>;
  options: Record<string, unknown>;
  models: string[];
}

export type SlurmSettings = Record<'options' | 'merge', string[] | undefined> & { setup: string[] };

export interface Study {
  path: string;
  /** Where and how models run. */
  options: Record<string, unknown>;
  parts: Part[];
  slurm: SlurmSettings;
}

interface Entry {
  key: string;
  /** Null for a setting from the command line, whose paths start from the working folder. */
  node: Node | null;
  value: unknown;
  place: string;
}

const keyOf = (option: Option): string => option.long?.slice(2) ?? '';
const fail = (place: string, message: string): never => {
  throw new InputError(`${place}: ${message}`);
};

function unknownKey({ key, place }: Entry, known: string[]): never {
  return fail(place, `unknown key "${key}". Here a study takes: ${known.join(', ')}.`);
}

/** A value, or a list of them, as the texts that a command line would hold. */
function textsOf({ key, value, place }: Entry): string[] {
  const values = Array.isArray(value) ? value : [value];
  const plain = values.length > 0 && values.every((each) => each !== null && typeof each !== 'object');
  return plain ? values.map(String) : fail(place, `"${key}" needs a value, or a list of values.`);
}

function parseOption(option: Option, entry: Entry): unknown {
  const text = textsOf(entry).join(',');
  if (option.argChoices?.includes(text) === false)
    fail(entry.place, `"${entry.key}" cannot be ${text}. Choose from: ${option.argChoices?.join(', ')}.`);
  if (option.isBoolean())
    return ['true', 'false'].includes(text) ? text === 'true' : fail(entry.place, `"${entry.key}" is true or false.`);
  try {
    return option.parseArg ? option.parseArg(text, undefined) : text;
  } catch (error) {
    return fail(entry.place, `"${entry.key}" cannot be ${text}. ${messageOf(error)}`);
  }
}

/** `others` are keys that the caller reads itself. */
function parseOptions(
  { options }: Command,
  entries: Entry[],
  others: string[],
  folder: string,
): Record<string, unknown> {
  const offered = options.filter(({ negate }) => !negate);
  const parsed = Object.fromEntries(
    offered.flatMap((option) =>
      option.defaultValue === undefined ? [] : [[option.attributeName(), option.defaultValue]],
    ),
  );
  for (const entry of entries.filter(({ key }) => !others.includes(key))) {
    const option =
      offered.find((each) => keyOf(each) === entry.key) ?? unknownKey(entry, [...others, ...offered.map(keyOf)]);
    const value = parseOption(option, entry);
    parsed[option.attributeName()] = PATHS.includes(entry.key) ? resolve(entry.node ? folder : '', `${value}`) : value;
  }
  return parsed;
}

function locate(name: string): string {
  if (statSync(name, { throwIfNoEntry: false })?.isFile()) return name;
  const names = readdirSync(BUILT_IN).map((file) => file.replace('.yaml', ''));
  if (names.includes(name)) return join(BUILT_IN, `${name}.yaml`);
  throw new InputError(`There is no study file ${name}. Built in: ${names.join(', ')}.`);
}

/** `changes` are KEY=VALUE, for every part that takes the key. `models` stand in for all of the file's. */
export function readStudy(name: string, changes: string[] = [], models?: string[]): Study {
  const path = locate(name);
  const folder = dirname(path);
  const { document, lineAt } = readYaml(path, 'study');
  const placeOf = (node: unknown): string => `${path} line ${lineAt((node as Node | null)?.range?.[0] ?? 0)}`;

  function entriesOf(node: unknown): Entry[] {
    if (isScalar(node) && node.value === null) return [];
    if (!isMap(node)) return fail(placeOf(node), 'expected keys with values here.');
    return node.items.map(({ key, value }) => ({
      key: `${key}`,
      node: value as Node | null,
      value: (value as Node | null)?.toJS(document) ?? null,
      place: placeOf(key),
    }));
  }
  const find = (entries: Entry[], key: string): Entry | undefined => entries.find((entry) => entry.key === key);
  const modelsIn = (entries: Entry[]): string[] | undefined => {
    const entry = find(entries, 'models');
    return (
      entry && textsOf(entry).map((model) => (existsSync(resolve(folder, model)) ? resolve(folder, model) : model))
    );
  };

  const top = entriesOf(document.contents);
  const version = find(top, 'version');
  if (version && `${version.value}` !== `${STUDY_VERSION}`)
    fail(version.place, `this is study version ${version.value}, and this Backfire reads version ${STUDY_VERSION}.`);
  const options = parseOptions(
    withRemoteOptions(withDeviceOptions(new Command())),
    top,
    ['version', 'models', ...Object.keys(commands), 'slurm'],
    folder,
  );
  const settings = changes.map(
    (change): Entry => ({
      key: change.split('=')[0],
      value: change.replace(/^[^=]*=?/, ''),
      node: null,
      place: `--set ${change}`,
    }),
  );
  const unused = new Set(settings);

  const parts = top.flatMap(({ key, node }) => {
    const command = Object.hasOwn(commands, key) ? commands[key] : undefined;
    return (command ? (isSeq(node) ? node.items : [node]) : []).map((item): Part => {
      const entries = entriesOf(item);
      const defined = (command as BatchCommand<never>).define(new Command());
      const own = settings.filter((setting) => defined.options.some((option) => keyOf(option) === setting.key));
      for (const setting of own) unused.delete(setting);
      const named = find(entries, 'name');
      return {
        name: named ? textsOf(named).join() : key,
        place: placeOf(item),
        command: command as BatchCommand<never>,
        options: { ...parseOptions(defined, [...entries, ...own], ['name', 'models'], folder) },
        models:
          models ??
          modelsIn(entries) ??
          modelsIn(top) ??
          fail(placeOf(item), 'no "models" are listed, here or at the top.'),
      };
    });
  });
  if (parts.length === 0) fail(path, 'a study needs a probe, rollouts or routing part.');
  for (const { place } of unused) fail(place, 'no part of the study takes this key.');
  for (const [index, part] of parts.entries()) {
    if (!/^\w[\w.-]*$/.test(part.name) || ['shards', 'slurm'].includes(part.name))
      fail(part.place, `"${part.name}" cannot name a part's folder.`);
    if (parts.findIndex((other) => other.name === part.name) < index)
      fail(part.place, `two parts are named "${part.name}". Give this one another "name".`);
  }

  const cluster = find(top, 'slurm');
  const slurm = cluster ? entriesOf(cluster.node) : [];
  for (const entry of slurm)
    if (!['options', 'merge', 'setup'].includes(entry.key)) unknownKey(entry, ['options', 'merge', 'setup']);
  const flagsOf = (key: string): string[] | undefined => {
    const entry = find(slurm, key);
    return entry && entriesOf(entry.node).flatMap(sbatchFlag);
  };
  const setup = find(slurm, 'setup');
  return {
    path: resolve(path),
    options,
    parts,
    slurm: { options: flagsOf('options'), merge: flagsOf('merge'), setup: setup ? textsOf(setup) : [] },
  };
}

const OURS = ['array', 'dependency', 'job-name', 'wrap', 'wait', 'parsable', 'test-only'];

function sbatchFlag(entry: Entry): string[] {
  const { key, value, place } = entry;
  if (!/^[a-z][a-z-]+$/.test(key)) fail(place, `"${key}" is not a long option of sbatch, such as cpus-per-task.`);
  if (OURS.includes(key)) fail(place, `Backfire sets "${key}" itself.`);
  return value === false ? [] : [value === true ? `--${key}` : `--${key}=${textsOf(entry)}`];
}
