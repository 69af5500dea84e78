import type { Command } from 'commander';
import { harnessGiven } from '../../../harnesses/file.ts';
import { agentFormats } from '../../agents/formats/index.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { knownIn } from '../../arena/catalog.ts';
import { fileOption, type OptionValues, option, switchOption, wholeNumber, withDefault } from '../../core/options.ts';
import { plural } from '../../core/text.ts';
import type { ConversationAudit } from '../../experiments/audit/counts.ts';
import type { AuditGains } from '../../experiments/audit/gains.ts';
import type { ItemLines } from '../../experiments/audit/items.ts';
import { loadScoringModel } from '../../models/backends.ts';
import { writeOutputFile } from '../../store/outputs.ts';
import { withOptions } from '../flags.ts';
import { loadWithProgress, type ModelFlags, meterFor, withModelOptions, withRemoteOptions } from '../model-options.ts';
import { ProgressLine, print, printJson, printJsonText, tableWidth, tell } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';
import { transcriptOptions } from '../transcript-options.ts';

const auditOptions = {
  ...transcriptOptions,
  failOver: option('n', 'exit with status 1 if more than so many calls went round in loops', wholeNumber(0, 1e9)),
  saveItems: fileOption('write the failures as items for probe and remedy'),
  rewrite: {
    ...option('harness', 'print the transcript as this harness would keep it', String),
    conflicts: ['model', 'failOver', 'saveItems'],
  },
  maxItems: withDefault(option('n', 'with --model: score only the first so many failures', wholeNumber(1, 1e6)), 200),
  contextTokens: withDefault(
    option('n', 'with --model: cut each request to so many tokens', wholeNumber(64, 1e6)),
    4096,
  ),
  json: switchOption('print one JSON summary'),
};
type AuditOptions = OptionValues<typeof auditOptions> & ModelFlags & PluginOptions;

async function gainsOf(conversations: NamedConversation[], options: AuditOptions): Promise<AuditGains> {
  const { scoreFailures } = await import('../../experiments/audit/gains.ts');
  const model = await loadWithProgress(loadScoringModel, options.model, {
    ...options,
    meter: meterFor(options),
    cacheTokens: 2 * options.contextTokens,
  });
  const line = new ProgressLine();
  const limits = { items: options.maxItems, tokens: options.contextTokens };
  const onProgress = (done: number, total: number): void => line.update(`${done} of ${total} failures`, done / total);
  try {
    return await scoreFailures(model, conversations, limits, onProgress);
  } finally {
    line.clear();
    model.close();
  }
}

/** Nothing is printed unless every file can be rewritten, so that a part is never taken for the whole. */
async function rewrite(paths: string[], name: string, options: AuditOptions): Promise<void> {
  const { conversationsIn } = await import('../../agents/document.ts');
  const { unreadWarnings } = await import('../../experiments/audit/findings.ts');
  const { readTranscript } = await import('../../agents/files.ts');
  const { rewriteFile } = await import('../../agents/rewrite-file.ts');
  const { filesIn } = await import('../../experiments/audit/reading.ts');
  const harness = harnessGiven(name, { ...knownIn(options.catalog), noun: 'call' });
  (await import('../../agents/rewrite.ts')).checkCanRewrite(harness);
  const rewritten: string[][] = [];
  for (const { file } of filesIn(paths)) {
    const transcript = await readTranscript(file, true);
    unreadWarnings(conversationsIn(transcript, options).unread).forEach(tell);
    rewritten.push(await rewriteFile(transcript, harness, options));
  }
  for (const line of rewritten.flat()) printJsonText(line);
}

async function saveItems(path: string, { lines, cuts, isFull }: ItemLines, failures: number): Promise<void> {
  const { cutsInWords } = await import('../../experiments/audit/cuts.ts');
  if (lines.length === 0) tell(`There is no item, so ${path} was not written.`);
  else {
    writeOutputFile(path, 'items', lines.join(''));
    tell(`Wrote ${plural(lines.length, 'item')} to ${path}. ${cutsInWords(cuts)}`);
  }
  const why = isFull ? 'would have made the file too large to probe' : 'had too many characters to score';
  if (failures > lines.length) tell(`${plural(failures - lines.length, 'failed call')} ${why}.`);
}

async function run(paths: string[], options: AuditOptions): Promise<void> {
  if (options.rewrite) return rewrite(paths, options.rewrite, options);
  const { auditConversation, countAll } = await import('../../experiments/audit/counts.ts');
  const { auditFindings, auditWarnings } = await import('../../experiments/audit/findings.ts');
  const { ItemLines } = await import('../../experiments/audit/items.ts');
  const { readEach } = await import('../../experiments/audit/reading.ts');
  const { Secrets } = await import('../../agents/secrets.ts');
  const secrets = new Secrets();
  const audits: ConversationAudit[] = [];
  const toScore: NamedConversation[] = [];
  const items = new ItemLines();
  const read = await readEach(paths, options, (conversation) => {
    const audited = auditConversation(conversation, options);
    audits.push(audited);
    if (audited.failures.length === 0 || (options.model === undefined && !options.saveItems)) return;
    const masked = secrets.maskedConversation(conversation);
    if (options.model !== undefined) toScore.push(masked);
    if (options.saveItems) items.add(masked);
  });
  const [reading, counts] = secrets.masked([read, countAll(audits)] as const);
  if (options.saveItems) await saveItems(options.saveItems, items, counts.failedCalls);
  const gains = options.model === undefined ? undefined : await gainsOf(toScore, options);
  const findings = [...auditFindings(counts, reading), ...secrets.notices];
  const warnings = auditWarnings(counts, reading);
  if (options.json) {
    printJson({ kind: 'audit', findings, warnings, maskedSecrets: secrets.count, ...reading, ...counts, ...gains });
    warnings.forEach(tell);
  } else {
    const { auditTables } = await import('../../experiments/audit/tables.ts');
    const { tableText, wrapped } = await import('../../report/terminal.ts');
    const lead = [...findings, ...warnings.map((text) => `Warning: ${text}`)].map((text) =>
      wrapped(text, tableWidth()),
    );
    print([lead.join('\n'), ...auditTables(counts, gains).map((table) => tableText(table, tableWidth()))].join('\n\n'));
  }
  const { failOver } = options;
  const isOver = failOver !== undefined && counts.callsInLoops > failOver;
  if (isOver) tell(`${counts.callsInLoops} calls went round in loops, which is over --fail-over ${failOver}.`);
  // A check must not pass on what it has not read.
  const isBlind = failOver !== undefined && (counts.calls === counts.unknown || reading.refusedFiles.length > 0);
  if (isBlind) tell('--fail-over passes only where every file was read, and some call was judged.');
  if (isOver) process.exitCode = 1;
  else if (isBlind || reading.refusedFiles.some(({ named: wasNamed }) => wasNamed)) process.exitCode = 2;
}

export function audit(program: Command): void {
  const command = program
    .command('audit')
    .description("find loops and repeated failed calls in your own agent's transcripts")
    .argument(
      '<file...>',
      `files, or folders to search; - is standard input. Formats: ${agentFormats.map(({ name }) => name).join(', ')}`,
    );
  withOptions(command, auditOptions);
  withRemoteOptions(withModelOptions(command, 'also score each failure with this model', 'none')).action(run);
}
