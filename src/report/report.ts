/** A report as a value, which the terminal and the page each draw their own way. */
import { groupBy, inTurns } from '../core/lists.ts';
import type { Estimate } from '../stats/estimate.ts';
import type { RunPass } from '../store/manifest.ts';
import type { Table } from './table.ts';
import { strongestFirst } from './verdicts.ts';

export const MOST_FINDINGS = 5;

export interface Report {
  title: string;
  /** Single sentences, the most important first. */
  findings: string[];
  /** The estimate behind the first of them. */
  lead?: Estimate;
  /** What it rests on. */
  opening: string[];
  warnings: string[];
  tables: Table[];
  /** Lines to copy, such as commands. */
  listing?: string[];
  closing: string[];
  history: RunPass[];
}

/**
 * The findings that open the whole, for each report: the strongest report comes first. The reports take turns, so that
 * each has its first before any has its second.
 */
export function leadingFindings(reports: Report[]): Map<Report, string[]> {
  const ranked = strongestFirst(reports, ({ lead }) => lead);
  const owners = inTurns(ranked.map((report) => report.findings.map(() => report))).slice(0, MOST_FINDINGS);
  return new Map(
    [...groupBy(owners, (report) => report)].map(([report, { length }]) => [report, report.findings.slice(0, length)]),
  );
}
