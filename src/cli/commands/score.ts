import type { Command } from 'commander';
import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { parseJsonLines, readInput } from '../../core/files.ts';
import { chunks } from '../../core/lists.ts';
import { loadScoringModel } from '../../models/backends.ts';
import { refusalOf, type ScoreRequest } from '../../models/model.ts';
import { loadWithProgress, type ModelFlags, meterFor, withModelOptions, withRemoteOptions } from '../model-options.ts';
import { hasReader, ProgressLine, printJson } from '../output.ts';

/** Requests merged into one trie at a time. It bounds memory on a long file. */
const BATCH = 2000;

const lineSchema = z
  .object({
    id: z.unknown().optional(),
    messages: z
      .array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() }))
      .min(1)
      .optional(),
    prefill: z.string().optional(),
    prompt: z.string().optional(),
    continuation: z.string().min(1, 'it is empty, so there is nothing to score'),
  })
  .refine(
    ({ messages, prompt }) => (messages === undefined) !== (prompt === undefined),
    'give either "messages" or "prompt"',
  );

function requestOf({ messages, prefill = '', prompt, continuation }: z.infer<typeof lineSchema>): ScoreRequest {
  return { prompt: messages ? { messages, prefill } : { prompt: prompt + prefill }, continuation };
}

async function run(file: string, options: ModelFlags & { cache: boolean }): Promise<void> {
  const name = file === '-' ? 'standard input' : file;
  const lines = parseJsonLines(await readInput(file, 'requests'), name, lineSchema);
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
      const requests = batch.map(({ value }) => requestOf(value));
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
      for (const [line, result] of scores.entries()) printJson({ id: batch[line].value.id, ...result });
    }
  } finally {
    model.close();
  }
}

export function score(program: Command): void {
  const command = withModelOptions(program.command('score'))
    .description('print the log-probability of each continuation in a JSON Lines file')
    .argument('<file>', 'lines of {"messages" or "prompt", "continuation"}; - is standard input')
    .option('--no-cache', 'use the plain pass: slow, and shares nothing between requests');
  withRemoteOptions(command).action(run);
}
