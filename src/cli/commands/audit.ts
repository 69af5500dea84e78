import { type Command, InvalidArgumentError, Option } from 'commander';
import { harnesses } from '../../../harnesses/index.ts';
import type { TranscriptFile } from '../../agents/document.ts';
import { InputError, messageOf, named } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import { unique } from '../../core/lists.ts';
import { whole } from '../../core/options.ts';
import type { Labelled } from '../../experiments/audit/counts.ts';
import type { AuditGains } from '../../experiments/audit/gains.ts';
import { loadScoringModel } from '../../models/backends.ts';
import { loadAloud, type ModelOptions, meterFor, withModelOptions, withRemoteOptions } from '../model-options.ts';
import { ProgressLine, print, printJson, printJsonText, tableWidth, tell } from '../output.ts';

interface Options extends ModelOptions {
  errorPattern?: RegExp;
  rewrite?: string;
  json?: boolean;
  maxItems: number;
  contextTokens: number;
}

function pattern(text: string): RegExp {
  try {
    return new RegExp(text, 'im');
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

async function gainsOf(conversations: Labelled[], options: Options): Promise<AuditGains> {
  const { scoreFailures } = await import('../../experiments/audit/gains.ts');
  const model = await loadAloud(loadScoringModel, options.model, {
    ...options,
    meter: meterFor(options),
    cacheTokens: 2 * options.contextTokens,
  });
  const line = new ProgressLine();
  try {
    return await scoreFailures(
      model,
      conversations,
      { items: options.maxItems, tokens: options.contextTokens },
      (done, total) => line.update(`${done} of ${total} failures`, done / total),
    );
  } finally {
    line.clear();
    model.close();
  }
}

async function run(paths: string[], options: Options): Promise<void> {
  const { conversationsIn, parseTranscript, rewriteFile } = await import('../../agents/document.ts');
  const files: TranscriptFile[] = [];
  for (const path of unique(paths)) {
    if (path.endsWith('.eval'))
      throw new InputError(`${path} is Inspect's binary log. Make JSON of it: inspect log dump ${path} > log.json`);
    files.push(parseTranscript(await readInput(path, 'transcript'), path));
  }
  if (options.rewrite) {
    const harness = named('harness', harnesses, options.rewrite);
    if (harness.constrain)
      tell(`A transcript holds only the context of ${harness.name}. For its ban, use the library's createGuard.`);
    const rewritten = await Promise.all(files.map((file) => rewriteFile(file, harness, options)));
    rewritten.flat().forEach(printJsonText);
    return;
  }
  const conversations = files.flatMap((file) => conversationsIn(file, options));
  const counts = (await import('../../experiments/audit/counts.ts')).countRepeats(conversations);
  const gains = options.model === undefined ? undefined : await gainsOf(conversations, options);
  if (options.json) return printJson({ kind: 'audit', ...counts, ...gains });
  const { auditTables } = await import('../../experiments/audit/tables.ts');
  const { tableText } = await import('../../report/terminal.ts');
  print(
    auditTables(counts, gains)
      .map((table) => tableText(table, tableWidth()))
      .join('\n\n'),
  );
}

export function audit(program: Command): void {
  const command = program
    .command('audit')
    .description("find repeated failed calls in your own agent's transcripts")
    .argument(
      '<file...>',
      "OpenAI chat or Responses, Anthropic, or Inspect's JSON, as JSON or JSON Lines; - is standard input",
    )
    .option(
      '--error-pattern <regex>',
      'a result that matches has failed (default: one that begins like an error)',
      pattern,
    )
    .addOption(
      new Option('--rewrite <harness>', 'print the transcript as this harness would keep it').conflicts('model'),
    )
    .option('--max-items <n>', 'with --model: score only the first so many failures', whole(1, 1e6), 200)
    .option('--context-tokens <n>', 'with --model: drop older turns past so many tokens', whole(64, 1e6), 2048)
    .option('--json', 'print one JSON summary');
  withRemoteOptions(withModelOptions(command, 'also score each failure with this model', 'none')).action(run);
}
