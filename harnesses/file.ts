/** A harness's file, and a file of sentences alone. */

import { basename, extname } from 'node:path';
import { InputError, withPlace } from '../src/core/errors.ts';
import { decoders, HARNESS_VERSION, type HarnessData, harnessData } from '../src/core/harness.ts';
import { readYaml } from '../src/core/yaml.ts';
import type { Wording } from '../transcripts/say.ts';
import { checkedSentence, flatten, parseWording, WORDING_VERSION } from '../transcripts/wording.ts';
import type { Harness } from './harness.ts';
import { findHarness, fromPlugin, harnessFrom, harnessNamed, knownNames, type Names } from './index.ts';
import type { AnyPluginHarness } from './plugin.ts';
import { traces } from './traces.ts';

/** What a harness's file may hold besides sentences. */
const KEYS = ['trace', 'record', 'times', 'keep', 'ending', 'instructs', 'decoder', 'must-call'];
const MOST_TIMES = 100;

const isSentence = (key: string): boolean => key === 'ending' || ![...KEYS, 'version'].includes(key);

/** Where the names and the sentences in a file are looked up. */
export interface Known extends Names {
  /** Every sentence that there is, as it usually reads. */
  sentences: Wording;
}

function entriesOf(contents: unknown, kind: string, version: number): [string, unknown][] {
  const entries = flatten(contents);
  if (entries.some(([key]) => key === ''))
    throw new InputError(`a ${kind} file maps keys to sentences; "backfire wording" prints one.`);
  const [, stated = version] = entries.find(([key]) => key === 'version') ?? [];
  if (!/^[1-9]$/.test(`${stated}`) || Number(stated) > version)
    throw new InputError(`this is ${kind} version ${stated}, and this Backfire reads version ${version}.`);
  return entries.filter(([key]) => key !== 'version');
}

export function readWording(path: string | undefined, { sentences }: Known): Wording | undefined {
  if (path === undefined) return undefined;
  const { value } = readYaml(path, 'wording', isSentence);
  return withPlace(path, () => {
    const [stray] = flatten(value).find(([key]) => KEYS.includes(key)) ?? [];
    if (stray) throw new InputError(`"${stray}" belongs in a file for --harness, and not in one for --wording.`);
    return parseWording(entriesOf(value, 'wording', WORDING_VERSION), sentences);
  });
}

function choiceIn<Choice>(given: Record<string, unknown>, key: string, choices: readonly Choice[]): Choice | undefined {
  const value = given[key] as Choice | undefined;
  if (value === undefined || choices.includes(value)) return value;
  throw new InputError(`"${key}" cannot be ${value}. Choose from: ${choices.join(', ')}.`);
}

export function checkedEnding(ending: unknown = ''): string | undefined {
  return checkedSentence('ending', ending, '{failed} {moves} {illegal} {rules} {notation}') || undefined;
}

/** Checks the contents of a harness's file. */
export function parseHarness(contents: unknown, name: string, known: Known): HarnessData {
  const entries = entriesOf(contents, 'harness', HARNESS_VERSION);
  const given = Object.fromEntries(entries);
  const { record, trace = record ?? 'verbatim', times, ending } = given;
  if (record !== undefined && record !== trace)
    throw new InputError('"record" is the older name of "trace". Give one.');
  const base = harnessNamed(`${trace}`, { ...known, own: [] });
  if (!base) throw new InputError(`"trace" cannot be ${trace}. Choose from: ${knownNames({ ...known, own: [] })}.`);
  const keep = choiceIn(given, 'keep', ['all', 'latest']);
  const instructs = choiceIn(given, 'instructs', [true, false]);
  const mustCall = choiceIn(given, 'must-call', [true, false]);
  const decoder = choiceIn(given, 'decoder', decoders);
  if (times !== undefined && !(Number.isInteger(times) && Number(times) >= 1 && Number(times) <= MOST_TIMES))
    throw new InputError(`"times" is a whole number from 1 to ${MOST_TIMES}.`);
  if (times !== undefined && base.plugin)
    throw new InputError(`"times" cannot go with the plug-in's harness ${trace}.`);
  if (ending && !base.plugin && !traces[base.trace].isError)
    throw new InputError(`"ending" follows an error, and the trace ${trace} has none.`);
  // The order of a file's lines is no part of what it means.
  const sentences = entries.filter(([key]) => !KEYS.includes(key)).sort(([a], [b]) => (a < b ? -1 : 1));
  return harnessData({
    name,
    trace: trace === 'fail' ? 'verbatim' : `${trace}`,
    times: times as number | undefined,
    keep: keep === 'latest' ? keep : undefined,
    ending: checkedEnding(ending),
    instructs,
    decoder,
    mustCall,
    pluginConstrains: base.pluginConstrains,
    wording: sentences.length > 0 ? parseWording(sentences, known.sentences) : undefined,
  });
}

/** No name has a dot or a slash. */
export const isPath = (given: string): boolean => /[./\\]/.test(given);

/** Unless it is given one, a harness has its file's name, with a hyphen for all that a name cannot hold. */
export function nameOfFile(path: string): string {
  return basename(path, extname(path)).replace(/[^\p{L}\p{N}_-]+/gu, '-');
}

export function readHarness(path: string, name: string, known: Known): HarnessData {
  const { value } = readYaml(path, 'wording', isSentence);
  return withPlace(path, () => parseHarness(value, name, known));
}

/** What a harness's file holds, as an object. Any other key is a sentence of the wording. */
export interface HarnessFile
  extends Partial<Pick<HarnessData, 'trace' | 'times' | 'ending' | 'instructs' | 'decoder'>> {
  keep?: 'all' | 'latest';
  'must-call'?: boolean;
  [sentence: `${string}.${string}`]: string;
}

/** A harness as a program may give it: a name, a file's path, what such a file holds, or a plug-in's. */
export type GivenHarness = string | AnyPluginHarness | HarnessFile;

export function harnessGiven(given: GivenHarness, known: Known): Harness {
  if (typeof given === 'string')
    return isPath(given) ? harnessFrom(readHarness(given, nameOfFile(given), known), known) : findHarness(given, known);
  if (typeof given?.keep === 'function') return fromPlugin(given as AnyPluginHarness);
  return withPlace('The harness', () => harnessFrom(parseHarness(given, 'given', known), known));
}
