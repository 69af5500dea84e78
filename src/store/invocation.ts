/** What a run's command said that no record depends on, kept so that a command which Backfire prints runs as printed. */
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { z } from 'zod';
import { realPath } from '../core/paths.ts';

export const invocationSchema = z.object({
  /** The working folder, from the run folder. */
  from: z.string(),
  /** As `--model` gave it, with any revision. */
  model: z.string(),
  plugins: z.array(z.string()),
  /** Where and how the model ran, by the flags' names. Null stands for a value that may hold a key. */
  flags: z.record(z.string(), z.union([z.string(), z.number(), z.null()])),
});
export type Invocation = z.infer<typeof invocationSchema>;

/** A path that the run's command was given, as it is spelled from the present working folder. Any other name stays. */
export function pathFromHere(path: string, folder: string, invocation?: Invocation): string {
  if (!invocation || isAbsolute(path)) return path;
  const from = relative(process.cwd(), join(realPath(folder), invocation.from));
  return from && existsSync(join(from, path)) ? join(from, path) : path;
}
