/** From the paths that a user names to examples, with every secret masked. */
import type { FileOptions } from '../../agents/document.ts';
import { isFolder } from '../../agents/files.ts';
import { Secrets } from '../../agents/secrets.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { auditConversation, type ConversationAudit, countAll } from '../audit/counts.ts';
import { type CutCounts, cutsInWords } from '../audit/cuts.ts';
import { auditWarnings } from '../audit/findings.ts';
import { readEach } from '../audit/reading.ts';
import { runsIn, type StoredRun } from '../runs.ts';
import { leftOut, type Outcome } from './example.ts';
import { probeExamples } from './from-probe.ts';
import { rolloutExamples } from './from-rollouts.ts';
import { type TranscriptOptions, transcriptExamples } from './transcripts.ts';

export type CollectOptions = TranscriptOptions & FileOptions & { catalog: Catalog };

export interface Collected {
  outcomes: Outcome[];
  /** What could not be read, what was cut and what was masked. */
  notices: string[];
}

function runExamples(run: StoredRun, catalog: Catalog): Outcome[] {
  const { kind } = run.manifest;
  if (kind === 'probe') return probeExamples(run, catalog);
  if (kind === 'rollouts') return rolloutExamples(run, catalog);
  return [leftOut('run', `a ${kind} run is neither a probe nor rollouts`)];
}

async function fromTranscripts(paths: string[], options: CollectOptions, secrets: Secrets): Promise<Collected> {
  const outcomes: Outcome[][] = [];
  const audits: ConversationAudit[] = [];
  const cuts: CutCounts = {};
  const reading = await readEach(paths, options, (conversation) => {
    const audit = auditConversation(conversation, options);
    audits.push(audit);
    // The whole conversation is masked first, since what shows a text to be a secret may be in no example.
    if (audit.failures.length > 0)
      outcomes.push(transcriptExamples(secrets.maskedConversation(conversation), options, cuts));
  });
  const refused = reading.refusedFiles.find(({ named }) => named);
  if (refused) throw new InputError(refused.reason);
  const notices = auditWarnings(countAll(audits), reading);
  if (options.lastCalls !== undefined) notices.push(cutsInWords(cuts));
  return { outcomes: outcomes.flat(), notices };
}

/** A path is a run's folder, a study's, or else transcripts. */
export async function collectExamples(paths: string[], options: CollectOptions): Promise<Collected> {
  const secrets = new Secrets();
  const found: Collected[] = [];
  const transcripts: string[] = [];
  for (const path of paths) {
    const runs = isFolder(path) ? runsIn(path) : [];
    if (runs.length === 0) transcripts.push(path);
    for (const run of runs) found.push({ outcomes: runExamples(run, options.catalog), notices: [] });
  }
  if (transcripts.length > 0) found.push(await fromTranscripts(transcripts, options, secrets));
  const { outcomes, notices } = secrets.masked({
    outcomes: found.flatMap((each) => each.outcomes),
    notices: found.flatMap((each) => each.notices),
  });
  return { outcomes, notices: [...notices, ...secrets.notices] };
}
