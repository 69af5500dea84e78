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

/** In order of preference. An index stands for the shards that it names. */
export const weightEntries = [
  'model.safetensors',
  'model.safetensors.index.json',
  'pytorch_model.bin',
  'pytorch_model.bin.index.json',
  'adapter_model.safetensors',
  'adapter_model.bin',
];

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

/** The names of the folder's weight files; none when it has no weights. */
export function weightFiles(folder: string): string[] {
  const entry = weightEntries.find((name) => existsSync(join(folder, name)));
  return entry ? filesOfEntry(folder, entry) : [];
}

export function isAdapter(folder: string): boolean {
  return weightFiles(folder).some((name) => name.startsWith('adapter_model.'));
}

/** What a folder lacks to be loaded; an adapter takes its config and tokenizer from its base. */
export function missingFiles(folder: string): string[] {
  const weights = weightFiles(folder);
  const needed = isAdapter(folder) ? [ADAPTER_CONFIG] : ['config.json', 'tokenizer.json'];
  return [...needed, ...(weights.length > 0 ? weights : [weightEntries[0]])].filter(
    (name) => !existsSync(join(folder, name)),
  );
}
