/** Two folders may give one model different names, as shards on two machines do with its path. The first name holds. */
import type { z } from 'zod';
import { readLog } from '../store/log-file.ts';
import { knownAs, type RunPass, readManifest } from '../store/manifest.ts';
import type { Keyed } from '../store/run-folder.ts';
import { keyOf } from './keys.ts';

export class ModelNames {
  /** The folders' commands, each under its model's first name. */
  readonly history: RunPass[] = [];
  private readonly renamed: { from: string; to: string; revision: string }[] = [];

  constructor(folders: string[]) {
    for (const folder of folders) {
      const earlier = [...this.history];
      for (const pass of readManifest(folder)?.history ?? []) {
        const { model } = knownAs(earlier, pass);
        if (model !== pass.model) this.renamed.push({ from: pass.model, to: model, revision: pass.revision });
        this.history.push({ ...pass, model });
      }
    }
  }

  firstName(model: string): string {
    return this.renamed.find(({ from }) => from === model)?.to ?? model;
  }

  /** A log's lines, each under its model's first name. */
  *read<Line extends Keyed>(path: string, schema: z.ZodType<Line>): Generator<Line> {
    for (const line of readLog(path, schema)) {
      const other = this.renamed.find(({ from, revision }) => line.key.startsWith(keyOf(from, revision, '')));
      if (!other) yield line;
      else {
        const key = keyOf(other.to) + line.key.slice(keyOf(other.from).length);
        yield { ...line, key, ...('model' in line && { model: other.to }) };
      }
    }
  }
}
