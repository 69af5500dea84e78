/** Two sets of an agent's transcripts, paired by task. */
import { hasFailed } from '../../agents/conversation.ts';
import type { FileOptions } from '../../agents/document.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { isFromTheUser, type RepeatOptions } from '../../agents/repeats.ts';
import { InputError } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import { groupBy, present } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import { auditConversation, type ConversationAudit, countAll } from '../audit/counts.ts';
import { auditWarnings } from '../audit/findings.ts';
import { readEach } from '../audit/reading.ts';
import { declared, differencesOf, sideOf } from '../measures.ts';
import { clusterMeans, type Fields, isAbsent, pairOf, type Row, type RowPair } from '../rows.ts';
import type { Comparison } from './compare.ts';

const measures = Object.values(
  declared({
    succeeded: { heading: 'succeeded', unit: 'share', main: true },
    looped: { heading: 'had a loop', unit: 'share', main: true },
    gaveUp: { heading: 'gave up', unit: 'share', main: true },
    calls: { heading: 'calls a task', unit: 'number' },
    failedCalls: { heading: 'failed calls a task', unit: 'number' },
    callsInLoops: { heading: 'calls in loops', unit: 'number' },
    tokens: { heading: 'tokens a task', unit: 'number', main: true },
    outputTokens: { heading: 'tokens written', unit: 'number' },
  }),
);

interface Run {
  label: string;
  id?: string;
  /** A hash of what the user said before the first reply. */
  opening?: string;
  fields: Fields;
}

function openingOf({ parts }: NamedConversation): string | undefined {
  const said: string[] = [];
  for (const part of parts) {
    if (part.kind === 'call' || part.role === 'assistant') break;
    if (isFromTheUser(part)) said.push(part.text.trim());
  }
  return said.length > 0 ? fingerprint(said) : undefined;
}

/** Whether it ever answered a failed call with words alone. Unknown where the file ends before the answer to one. */
function stoppedAtFailure({ parts }: NamedConversation): boolean | undefined {
  let failedDecision: number | undefined;
  let hasSpoken = false;
  for (const part of parts) {
    if (part.kind === 'call') {
      if (hasFailed(part)) failedDecision = part.decision;
      else if (part.decision !== failedDecision) failedDecision = undefined;
      hasSpoken = false;
    } else if (part.role === 'assistant') hasSpoken = true;
    else if (isFromTheUser(part)) {
      if (failedDecision !== undefined && hasSpoken) return true;
      failedDecision = undefined;
    }
  }
  if (failedDecision === undefined) return false;
  return hasSpoken || undefined;
}

/** Where no call was judged, the calls may be in a form that was not read, so nothing is said of them. */
function fieldsOf(conversation: NamedConversation, { calls, failures, loops }: ConversationAudit): Fields {
  const { reward, tokens } = conversation;
  const succeeded = reward === undefined ? undefined : Number(reward >= 1);
  return {
    succeeded,
    ...(calls.some(({ outcome }) => outcome !== 'unknown') && {
      looped: Number(loops.length > 0),
      gaveUp: succeeded ? 0 : Number(stoppedAtFailure(conversation)),
      calls: calls.length,
      failedCalls: failures.length,
      callsInLoops: calls.filter(({ isInLoop }) => isInLoop).length,
    }),
    tokens: tokens && tokens.input + tokens.output,
    outputTokens: tokens?.output,
  };
}

async function readSide(
  path: string,
  options: FileOptions & RepeatOptions,
): Promise<{ runs: Run[]; warnings: string[] }> {
  const runs: Run[] = [];
  const audits: ConversationAudit[] = [];
  const reading = await readEach([path], options, (conversation) => {
    const { label, taskId, thread } = conversation;
    const audit = auditConversation(conversation, options);
    audits.push(audit);
    if (!thread)
      runs.push({ label, id: taskId, opening: openingOf(conversation), fields: fieldsOf(conversation, audit) });
  });
  const warnings = auditWarnings(countAll(audits), reading);
  if (audits.length > runs.length)
    warnings.push(`Left out: ${plural(audits.length - runs.length, 'conversation')} of sub-agents.`);
  return { runs, warnings };
}

interface Task extends Row {
  runs: Run[];
}

/** A task's measures are the means over its runs. A run with no id and no opening is a task that nothing matches. */
function tasksOf(runs: Run[], side: string, usesIds: boolean): Map<string, Task> {
  function nameOf({ id, opening, label }: Run): string {
    if (usesIds && id !== undefined) return `id ${id}`;
    return opening ? `opening ${opening}` : `${side} ${label}`;
  }
  const tasks = new Map<string, Task>();
  for (const [cluster, own] of groupBy(runs, nameOf)) {
    const [means] = clusterMeans(own.map(({ fields }) => ({ cluster, fields })));
    tasks.set(cluster, { ...means, runs: own });
  }
  return tasks;
}

function unpairedWarning(own: Map<string, Task>, others: Map<string, Task>, side: string): string | false {
  const alone = [...own.values()].filter(({ cluster }) => !others.has(cluster));
  return (
    alone.length > 0 &&
    `No figure counts ${plural(alone.length, 'task')} that only ${side} has. The first is ${alone[0].runs[0].label}.`
  );
}

function unmeasuredWarnings(pairs: RowPair[]): string[] {
  const lacking = ({ name }: { name: string }): number =>
    pairs.filter(({ a, b }) => isAbsent(a.fields[name]) || isAbsent(b.fields[name])).length;
  return [...groupBy(measures, lacking)]
    .filter(([count]) => count > 0)
    .map(
      ([count, same]) =>
        `On ${count} of the ${plural(pairs.length, 'task')}, the files of one side or both do not show ${listInWords(same.map(({ heading }) => `"${heading}"`))}. Those tasks are left out there.`,
    );
}

const hadFailure = ({ a, b }: RowPair): boolean => [a, b].some(({ fields }) => Number(fields.failedCalls) > 0);

/** Each side is a file or a folder of anything that the audit reads. */
export async function compareTranscripts(
  first: string,
  second: string,
  options: FileOptions & RepeatOptions = {},
): Promise<Comparison> {
  const before = await readSide(first, options);
  const after = await readSide(second, options);
  const usesIds = [before, after].every(({ runs }) => runs.some(({ id }) => id !== undefined));
  const these = tasksOf(before.runs, 'A', usesIds);
  const those = tasksOf(after.runs, 'B', usesIds);
  const shared = [...these.values()].flatMap((a) => {
    const b = those.get(a.cluster);
    return b ? [{ a, b }] : [];
  });
  if (shared.length === 0)
    throw new InputError(
      `${first} and ${second} share no task. Tasks are paired by their ids where both sides have those, and else by the user's first message, which must be the same to the letter.`,
    );
  const pairs = shared.map(({ a, b }) => pairOf(a, b));
  const failing = pairs.filter(hadFailure);
  const byId = pairs.filter(({ cluster }) => cluster.startsWith('id ')).length;
  const several = shared.filter(({ a, b }) => a.runs.length > 1 || b.runs.length > 1).length;
  const difference = differencesOf(pairs, measures);
  const ofFailing = { values: { 'with a failure': true }, pairs: failing.length };
  const shown = ({ runs, fields }: Task): object => ({ runs: runs.map(({ label }) => label), ...fields });
  return {
    kind: 'compare',
    experiment: 'transcripts',
    folders: { a: first, b: second },
    of: 'tasks',
    pairs: pairs.length,
    unpaired: { a: these.size - pairs.length, b: those.size - pairs.length },
    differs: [],
    measures,
    difference,
    strata: [
      {
        values: {},
        pairs: pairs.length,
        difference,
        a: sideOf(pairs, 'a', measures),
        b: sideOf(pairs, 'b', measures),
        groups: failing.length > 0 ? [{ ...ofFailing, difference: differencesOf(failing, measures) }] : [],
      },
    ],
    tasks: {
      byId,
      byFirstMessage: pairs.length - byId,
      withFailure: failing.length,
      each: shared.map(({ a, b }) => ({ a: shown(a), b: shown(b) })),
    },
    warnings: present([
      unpairedWarning(these, those, 'A'),
      unpairedWarning(those, these, 'B'),
      several > 0 && `Several runs on one side were taken for one task, and averaged, in ${plural(several, 'case')}.`,
      ...unmeasuredWarnings(pairs),
      ...before.warnings.map((text) => `A: ${text}`),
      ...after.warnings.map((text) => `B: ${text}`),
    ]),
    history: [],
  };
}
