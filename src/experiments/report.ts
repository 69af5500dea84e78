/** From a summary to its report. */
import { describeEngine, isServed } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import type { Report } from '../report/report.ts';
import { withoutEmptyCells } from '../report/table.ts';
import { BOOTSTRAP_CLUSTERS } from '../stats/estimate.ts';
import { describeCheck } from './agreement.ts';
import type { CallTotals } from './calls.ts';
import { experimentOf, type Summary } from './summary.ts';

function callLines(calls: CallTotals | undefined): string[] {
  if (!calls) return [];
  const { replies, inputTokens, outputTokens } = calls;
  const caveats: [count: number, sentence: string][] = [
    [calls.uncounted, 'The server did not count the tokens of # of them, so the true totals are higher.'],
    [calls.defaultTemperature, "The server's default temperature applied to # of them, so they are not greedy."],
    [
      calls.defaultSampling,
      "The server's own penalties and samplers applied to # of them, as it refused neutral ones.",
    ],
    [calls.defaultReasoning, "Reasoning was left at the server's default for # of them."],
    [calls.reasoned, 'The model reasoned before # of them.'],
    [calls.unknownReasoning, 'Whether the model reasoned is not known for # of them.'],
  ];
  return [
    `${plural(replies, 'reply', 'replies')} from a server took ${plural(inputTokens, 'token')} in and ${outputTokens.toLocaleString('en')} out.`,
    ...caveats.filter(([count]) => count > 0).map(([count, sentence]) => sentence.replace('#', `${count}`)),
  ];
}

function modelLines(pass: Summary['history'][number], { served }: Summary): string[] {
  const { model, revision, device, sampling, checks } = pass;
  if (!isServed(pass)) return [`${model}@${revision.slice(0, 8)} on ${device}`];
  const lines = [
    `${model}${served[model] ? `, served as ${served[model].join(' and as ')},` : ''} on ${describeEngine(pass)}`,
  ];
  if (sampling)
    lines.push(
      `It was sent ${Object.entries(sampling)
        .map(([name, value]) => `${name} ${value}`)
        .join(', ')}.`,
    );
  for (const check of checks) lines.push(`Its scores in the ${check.format} format moved by: ${describeCheck(check)}.`);
  return lines;
}

export function intervalsLine(clusters: string): string {
  return `Brackets are 95% intervals over whole ${clusters}: a bootstrap from ${BOOTSTRAP_CLUSTERS} of them, and Student's t or Wilson's with fewer, widened for skew.`;
}

export function titleOf({ kind, part }: { kind: string; part?: string }): string {
  const { title } = experimentOf({ kind });
  return part && part !== kind ? `${title}: ${part}` : title;
}

export function reportOf(summary: Summary): Report {
  const experiment = experimentOf(summary);
  return {
    title: titleOf(summary),
    findings: summary.findings,
    lead: experiment.lead?.(summary),
    opening: [
      `${summary.kind}: ${experiment.size(summary)} in ${summary.folders.join(', ')}`,
      ...unique(summary.history.flatMap((pass) => modelLines(pass, summary))),
      intervalsLine(experiment.clusterNoun),
      ...callLines(summary.calls),
    ],
    warnings: summary.warnings,
    tables: experiment.tables(summary, summary.rows).flatMap(withoutEmptyCells),
    listing: experiment.listing?.(summary),
    closing: experiment.closing?.(summary) ?? [],
    history: summary.history,
  };
}
