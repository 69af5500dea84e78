/** Which files make up a checkpoint. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { readJson } from '../../core/files.ts';
import { unique } from '../../core/lists.ts';

export const ADAPTER_CONFIG = 'adapter_config.json';

export const smallFiles = [
  'config.json',
  ADAPTER_CONFIG,
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'chat_template.jinja',
];

/** An adapter may add tokens to its base's tokenizer, and bring none of its own. */
export const adapterSmallFiles = [...smallFiles, 'added_tokens.json'];

/** In order of preference. An index stands for the shards that it names. */
export const weightEntries = {
  base: ['model.safetensors', 'model.safetensors.index.json', 'pytorch_model.bin', 'pytorch_model.bin.index.json'],
  adapter: ['adapter_model.safetensors', 'adapter_model.bin'],
};

/** One folder may hold both. */
export type Part = keyof typeof weightEntries;

const indexSchema = z.object({
  weight_map: z.record(
    z.string(),
    z.string().refine((name) => name === basename(name), 'a shard must lie beside its index'),
  ),
});

export function filesOfEntry(folder: string, entry: string): string[] {
  if (!entry.endsWith('.index.json')) return [entry];
  return unique(Object.values(readJson(join(folder, entry), 'config', indexSchema).weight_map));
}

/** The names of that part's weight files; none when the folder has none. */
export function weightFiles(folder: string, part: Part): string[] {
  const entry = weightEntries[part].find((name) => existsSync(join(folder, name)));
  return entry ? filesOfEntry(folder, entry) : [];
}

/** As in transformers, its config makes it one, whatever else it holds. */
export function isAdapter(folder: string): boolean {
  return existsSync(join(folder, ADAPTER_CONFIG)) || weightFiles(folder, 'adapter').length > 0;
}

/** What a folder lacks to be loaded; an adapter takes its config and tokenizer from its base. */
export function missingFiles(folder: string, part: Part = isAdapter(folder) ? 'adapter' : 'base'): string[] {
  const weights = weightFiles(folder, part);
  const needed = part === 'adapter' ? [ADAPTER_CONFIG] : ['config.json', 'tokenizer.json'];
  return [...needed, ...(weights.length > 0 ? weights : [weightEntries[part][0]])].filter(
    (name) => !existsSync(join(folder, name)),
  );
}
