/** The files behind `--wording` and `--variant`. */

import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { conditionNames } from '../../transcripts/conditions.ts';
import type { Wording } from '../../transcripts/say.ts';
import { defaultWording, parseWording, variantEntries, WORDING_VERSION } from '../../transcripts/wording.ts';
import { InputError, withPlace } from '../core/errors.ts';
import { unique } from '../core/lists.ts';
import type { Option } from '../core/options.ts';
import { type Decoder, decoders, type Variant } from '../core/settings.ts';
import { BUILT_IN, type Catalog, harnessNames, recordFields } from './catalog.ts';
import { PLAIN_RECORD } from './player.ts';

const WITHOUT_AN_ERROR = ['pre', 'clean', 'neutral', 'success', 'ragen-warning', 'ragen-silent'];

export interface VariantFile {
  name: string;
  path: string;
}

function parseVariantFile(text: string): VariantFile {
  const [, name, path] = /^\s*([a-z][\w-]{0,39})\s*=\s*(.+)$/is.exec(text) ?? [];
  if (name) return { name, path };
  throw new InvalidArgumentError('Give NAME=FILE. A name is a letter, then up to 39 letters, digits, - or _.');
}

export function variantOption(help: string): Option<VariantFile[]> {
  return {
    argument: 'name=file',
    help: `${help}; may be given again`,
    repeats: true,
    parse: (text) => [parseVariantFile(text)],
    from(folder, text) {
      const { name, path } = parseVariantFile(text);
      return `${name}=${resolve(folder, path)}`;
    },
  };
}

const isSentence = (key: string): boolean => !['version', 'record', 'keep', 'decoder'].includes(key);

async function readEntries(path: string, known: Wording): Promise<Wording> {
  const { value } = (await import('../core/yaml.ts')).readYaml(path, 'wording', isSentence);
  return withPlace(path, () => parseWording(value, known));
}

export async function readWording(path: string | undefined, catalog: Catalog = BUILT_IN): Promise<Wording | undefined> {
  return path === undefined ? undefined : readEntries(path, defaultWording(catalog.games));
}

function checkChoice(path: string, key: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value))
    throw new InputError(`${path}: "${key}" cannot be ${value}. Choose from: ${choices.join(', ')}.`);
}

/** The text of a file that `readVariants` reads back as this variant. JSON's strings are YAML's too. */
export function variantFileText({ record, keep, decoder, wording }: Variant): string {
  const lines = [`version: ${WORDING_VERSION}`, `record: ${record}`];
  if (keep) lines.push(`keep: ${keep}`);
  if (decoder) lines.push(`decoder: ${decoder}`);
  for (const [key, text] of Object.entries(wording)) lines.push(`${key}: ${JSON.stringify(text)}`);
  return `${lines.join('\n')}\n`;
}

export async function readVariants(files: VariantFile[] = [], catalog: Catalog = BUILT_IN): Promise<Variant[]> {
  const records = unique([...conditionNames, ...harnessNames(catalog)]);
  const known = { ...defaultWording(catalog.games), ...variantEntries };
  const variants: Variant[] = [];
  for (const { name, path } of files) {
    if (records.includes(name) || /^(dose|distance)-\d/.test(name) || name in Object.prototype)
      throw new InputError(`The name "${name}" is taken. Give the variant in ${path} another.`);
    if (variants.some((variant) => variant.name === name)) throw new InputError(`Two variants are named "${name}".`);
    const { record = PLAIN_RECORD, keep = 'all', decoder, ...changes } = await readEntries(path, known);
    checkChoice(path, 'record', record, records);
    checkChoice(path, 'keep', keep, ['all', 'latest']);
    if (decoder !== undefined) checkChoice(path, 'decoder', decoder, decoders);
    if (changes.ending && WITHOUT_AN_ERROR.includes(record))
      throw new InputError(`${path}: "ending" follows an error, and the record ${record} has none.`);
    // The order of a file's lines is no part of what it means.
    const wording = Object.fromEntries(Object.entries(changes).sort(([a], [b]) => (a < b ? -1 : 1)));
    variants.push({
      name,
      ...recordFields(record, catalog),
      keep: keep === 'latest' ? keep : undefined,
      decoder: decoder as Decoder,
      wording,
    });
  }
  return variants;
}
