/** What an audit found, and what it could not read, in sentences. */
import { listInWords, plural } from '../../core/text.ts';
import type { AuditCounts } from './counts.ts';
import type { ReadSummary } from './reading.ts';

export function auditFindings(counts: AuditCounts, { files }: ReadSummary): string[] {
  const { conversations, calls, loops, callsInLoops, byTool, byConversation, rewards } = counts;
  const read = `Read ${plural(conversations, 'conversation')} from ${plural(files, 'file')}, as ${listInWords(Object.keys(counts.formats))}.`;
  if (calls === 0) return [read, 'No tool call was found, so nothing was judged.'];
  if (calls === counts.unknown) return [read, 'No call has a result, so nothing was judged.'];
  if (loops.length === 0) return [read, `No loop was found in the ${plural(calls, 'call')} that were read.`];
  const where = conversations > 1 ? `, in ${byConversation.filter((each) => each.loops > 0).length} of them` : '';
  const sentences = [
    read,
    `Found ${plural(loops.length, 'loop')}${where}. ${callsInLoops} of the ${plural(calls, 'call')} went round again, most often to ${byTool[0].name}.`,
  ];
  if (rewards && rewards.withLoop.runs > 0) {
    const { withLoop, withoutLoop } = rewards;
    sentences.push(
      `Of the runs with a loop, ${withLoop.succeeded} of ${withLoop.runs} succeeded, against ${withoutLoop.succeeded} of ${withoutLoop.runs} without.`,
    );
  }
  return sentences;
}

const MOST_NAMED = 20;

function firstOf(lines: string[], what: string): string[] {
  const more = lines.length - MOST_NAMED;
  return more > 0 ? [...lines.slice(0, MOST_NAMED), `And ${more} more ${what}. --json lists them all.`] : lines;
}

export function unreadWarnings(unread: ReadSummary['unread']): string[] {
  const parts = unread.map(
    ({ file, what, count, line }) =>
      `Not understood in ${file}: ${what}, ${plural(count, 'time')}${line ? `, first at line ${line}` : ''}.`,
  );
  return firstOf(parts, 'things were not understood');
}

function unjudged({ inDoubt, unknown, strayResults, builtInCalls }: AuditCounts): string[] {
  const parts: string[] = [];
  if (inDoubt > 0) parts.push(`${plural(inDoubt, 'result')} that may be an error or may only quote one`);
  if (unknown > 0) parts.push(`${plural(unknown, 'call')} with no result`);
  if (strayResults > 0) parts.push(`${plural(strayResults, 'result')} with no call`);
  if (builtInCalls > 0) parts.push(`${plural(builtInCalls, 'call')} that the vendor's server ran`);
  return parts.length > 0 ? [`Not judged: ${listInWords(parts)}.`] : [];
}

/** None of this counts as clean. */
export function auditWarnings(counts: AuditCounts, { refusedFiles, unread }: ReadSummary): string[] {
  const { calls, withoutCalls } = counts;
  const silent = `No tool call was found in ${plural(withoutCalls, 'conversation')}. A plug-in can read calls that are written in a form of their own.`;
  return [
    ...firstOf(
      refusedFiles.map(({ reason }) => `Not read: ${reason}`),
      'files were not read',
    ),
    ...unreadWarnings(unread),
    ...unjudged(counts),
    ...(withoutCalls > 0 || calls === 0 ? [silent] : []),
  ];
}
