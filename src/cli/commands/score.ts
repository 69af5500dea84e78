import type { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import { chunks } from '../../core/lists.ts';
import { loadScoringModel } from '../../models/backends.ts';
import { refusalOf } from '../../models/model.ts';
import { readScoreLines } from '../../models/score-lines.ts';
import { loadWithProgress, type ModelFlags, meterFor, withModelOptions, withRemoteOptions } from '../model-options.ts';
import { hasReader, ProgressLine, printJson } from '../output.ts';

/** Requests merged into one trie at a time. It bounds memory on a long file. */
const BATCH = 2000;

async function run(file: string, options: ModelFlags & { cache: boolean }): Promise<void> {
  const name = file === '-' ? 'standard input' : file;
  const lines = readScoreLines(await readInput(file, 'requests'), name);
  if (lines.length === 0) throw new InputError(`${name} holds no requests.`);
  const model = await loadWithProgress(loadScoringModel, options.model, {
    ...options,
    cacheTokens: 2048,
    meter: meterFor(options),
  });
  const progress = new ProgressLine();
  try {
    for (const [index, batch] of chunks(lines, BATCH).entries()) {
      if (!hasReader()) break;
      const requests = batch.map(({ request }) => request);
      for (const [line, request] of requests.entries()) {
        const refusal = await refusalOf(model, request);
        if (refusal) throw new InputError(`${batch[line].place}: ${refusal.message}`);
      }
      const scores = await model.score(requests, {
        cache: options.cache,
        onProgress: (done) =>
          progress.update(`${index * BATCH + done} of ${lines.length}`, (index * BATCH + done) / lines.length),
      });
      progress.clear();
      for (const [line, result] of scores.entries()) printJson({ id: batch[line].id, ...result });
    }
  } finally {
    model.close();
  }
}

export function score(program: Command): void {
  const command = withModelOptions(program.command('score'))
    .description('print the log-probability of each continuation in a JSON Lines file')
    .argument(
      '<file>',
      'lines of {"messages" or "prompt", "continuation"}, perhaps with "tools" or "hide"; - is standard input',
    )
    .option('--no-cache', 'use the plain pass: slow, and shares nothing between requests');
  withRemoteOptions(command).action(run);
}
