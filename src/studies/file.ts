/** A study file. A part's keys are its experiment's options. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isMap, isScalar, isSeq, type Node } from 'yaml';
import { InputError, messageOf } from '../core/errors.ts';
import { dashed, type Option, type OptionSet } from '../core/options.ts';
import { PACKAGE_FOLDER } from '../core/version.ts';
import { readYaml } from '../core/yaml.ts';
import type { Experiment } from '../experiments/experiment.ts';
import { experiments } from '../experiments/index.ts';
import { deviceOptions, remoteOptions } from '../models/options.ts';

const STUDY_VERSION = 1;
const BUILT_IN = join(PACKAGE_FOLDER, 'studies');
const EXPERIMENT_NAMES = experiments.map(({ name }) => name);

export interface StudyPart {
  /** Of its folder. */
  name: string;
  /** The file and line, for errors. */
  place: string;
  experiment: Experiment;
  options: Record<string, unknown>;
  models: string[];
}

export type SlurmSettings = Record<'options' | 'merge', string[] | undefined> & { setup: string[] };

export interface Study {
  path: string;
  /** Where and how models run. */
  options: Record<string, unknown>;
  parts: StudyPart[];
  slurm: SlurmSettings;
}

interface YamlEntry {
  key: string;
  /** Null for a setting from the command line, whose paths start from the working folder. */
  node: Node | null;
  value: unknown;
  place: string;
}

const fail = (place: string, message: string): never => {
  throw new InputError(`${place}: ${message}`);
};

function unknownKey({ key, place }: YamlEntry, known: string[]): never {
  return fail(place, `unknown key "${key}". Here a study takes: ${known.join(', ')}.`);
}

/** A value, or a list of them, as the texts that a command line would hold. */
function textsOf({ key, value, place }: YamlEntry): string[] {
  const values = Array.isArray(value) ? value : [value];
  const plain = values.length > 0 && values.every((each) => each !== null && typeof each !== 'object');
  return plain ? values.map(String) : fail(place, `"${key}" needs a value, or a list of values.`);
}

/** One that may be given again takes a list, or names with their values, as in `variant: {short: short.yaml}`. */
function textsFor({ repeats }: Option, entry: YamlEntry): string[] {
  if (!repeats) return [textsOf(entry).join(',')];
  const { value } = entry;
  const isMapping = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isMapping ? Object.entries(value).map(([name, each]) => `${name}=${each ?? ''}`) : textsOf(entry);
}

function parseOption(option: Option, entry: YamlEntry, folder: string): unknown {
  const values = textsFor(option, entry).map((text) => {
    if (!option.argument && !['true', 'false'].includes(text)) fail(entry.place, `"${entry.key}" is true or false.`);
    try {
      return option.parse(option.from?.(entry.node ? folder : '', text) ?? text);
    } catch (error) {
      return fail(entry.place, `"${entry.key}" cannot be ${text}. ${messageOf(error)}`);
    }
  });
  return option.repeats ? values.flat() : values[0];
}

const keyFor = (options: OptionSet, { key }: YamlEntry): string | undefined =>
  Object.keys(options).find((each) => dashed(each) === key);

/** `others` are keys that the caller reads itself. */
function parseOptions(
  options: OptionSet,
  entries: YamlEntry[],
  others: string[],
  folder: string,
): Record<string, unknown> {
  const parsed: Record<string, unknown> = {};
  for (const entry of entries.filter(({ key }) => !others.includes(key))) {
    const key = keyFor(options, entry) ?? unknownKey(entry, [...others, ...Object.keys(options).map(dashed)]);
    const value = parseOption(options[key], entry, folder);
    parsed[key] = options[key].repeats ? [parsed[key] ?? [], value].flat() : value;
  }
  for (const [key, option] of Object.entries(options)) if (option.default !== undefined) parsed[key] ??= option.default;
  return parsed;
}

function locate(name: string): string {
  const names = readdirSync(BUILT_IN).flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? []);
  const isFile = statSync(name, { throwIfNoEntry: false })?.isFile();
  if (!isFile && !names.includes(name))
    throw new InputError(`There is no study file ${name}. Built in: ${names.join(', ')}.`);
  return isFile ? name : join(BUILT_IN, `${name}.yaml`);
}

export interface StudyChanges {
  /** KEY=VALUE, for every part that takes the key. */
  set?: string[];
  /** They stand in for all of the file's. */
  models?: string[];
  /** The names of the only parts to run. */
  parts?: string[];
}

export function readStudy(name: string, { set: changes = [], models, parts: chosen }: StudyChanges = {}): Study {
  const path = locate(name);
  const folder = dirname(path);
  const { document, lineAt } = readYaml(path, 'study');
  const placeOf = (node: unknown): string => `${path} line ${lineAt((node as Node | null)?.range?.[0] ?? 0)}`;

  function entriesOf(node: unknown): YamlEntry[] {
    if (isScalar(node) && node.value === null) return [];
    if (!isMap(node)) return fail(placeOf(node), 'expected keys with values here.');
    return node.items.map(({ key, value }) => ({
      key: `${key}`,
      node: value as Node | null,
      value: (value as Node | null)?.toJS(document) ?? null,
      place: placeOf(key),
    }));
  }
  const find = (entries: YamlEntry[], key: string): YamlEntry | undefined => entries.find((entry) => entry.key === key);
  const modelsIn = (entries: YamlEntry[]): string[] | undefined => {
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
    { ...deviceOptions, ...remoteOptions },
    top,
    ['version', 'models', ...EXPERIMENT_NAMES, 'slurm'],
    folder,
  );
  const settings = changes.map(
    (change): YamlEntry => ({
      key: change.split('=')[0],
      value: change.replace(/^[^=]*=?/, ''),
      node: null,
      place: `--set ${change}`,
    }),
  );
  const unused = new Set(settings);

  const parts = top.flatMap(({ key, node }) => {
    const experiment = experiments.find((each) => each.name === key);
    if (!experiment) return [];
    return (isSeq(node) ? node.items : [node]).map((item): StudyPart => {
      const entries = entriesOf(item);
      const own = settings.filter((setting) => keyFor(experiment.options, setting));
      for (const setting of own) unused.delete(setting);
      const named = find(entries, 'name');
      return {
        name: named ? textsOf(named).join() : key,
        place: placeOf(item),
        experiment,
        options: parseOptions(experiment.options, [...entries, ...own], ['name', 'models'], folder),
        models:
          models ??
          modelsIn(entries) ??
          modelsIn(top) ??
          fail(placeOf(item), 'no "models" are listed, here or at the top.'),
      };
    });
  });
  if (parts.length === 0) fail(path, `a study needs at least one part: ${EXPERIMENT_NAMES.join(', ')}.`);
  for (const { place } of unused) fail(place, 'no part of the study takes this key.');
  for (const [index, part] of parts.entries()) {
    if (!/^\w[\w.-]*$/.test(part.name) || ['shards', 'slurm'].includes(part.name))
      fail(part.place, `"${part.name}" cannot name a part's folder.`);
    if (parts.findIndex((other) => other.name === part.name) < index)
      fail(part.place, `two parts are named "${part.name}". Give this one another "name".`);
  }

  const names = parts.map((part) => part.name);
  const unknown = chosen?.find((each) => !names.includes(each));
  if (unknown) fail(path, `it has no part "${unknown}". Its parts are: ${names.join(', ')}.`);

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
    parts: parts.filter((part) => chosen?.includes(part.name) ?? true),
    slurm: { options: flagsOf('options'), merge: flagsOf('merge'), setup: setup ? textsOf(setup) : [] },
  };
}

const OURS = ['array', 'dependency', 'job-name', 'wrap', 'wait', 'parsable', 'test-only'];

function sbatchFlag(entry: YamlEntry): string[] {
  const { key, value, place } = entry;
  if (!/^[a-z][a-z-]+$/.test(key)) fail(place, `"${key}" is not a long option of sbatch, such as cpus-per-task.`);
  if (OURS.includes(key)) fail(place, `Backfire sets "${key}" itself.`);
  return value === false ? [] : [value === true ? `--${key}` : `--${key}=${textsOf(entry)}`];
}
