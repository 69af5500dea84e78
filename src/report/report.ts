/** A report as a value, which the terminal and the page each draw their own way. */
import { inTurns } from '../core/lists.ts';
import type { RunPass } from '../store/manifest.ts';
import type { Table } from './table.ts';

export const MOST_FINDINGS = 5;

export interface Report {
  title: string;
  /** Single sentences, the most important first. */
  findings: string[];
  /** What it rests on. */
  opening: string[];
  warnings: string[];
  tables: Table[];
  /** Lines to copy, such as commands. */
  listing?: string[];
  closing: string[];
  history: RunPass[];
}

/** The sentences that open the whole. The reports take turns, so that each has its first before any has its second. */
export function leadingFindings(reports: Report[]): { leading: string[]; others: string[][] } {
  const owners = inTurns(reports.map(({ findings }, index) => findings.map(() => index))).slice(0, MOST_FINDINGS);
  const counts = reports.map((_, index) => owners.filter((owner) => owner === index).length);
  const named = ({ title }: Report, sentence: string): string =>
    reports.length > 1 ? `[${title}] ${sentence}` : sentence;
  return {
    leading: reports.flatMap((report, index) =>
      report.findings.slice(0, counts[index]).map((text) => named(report, text)),
    ),
    others: reports.map(({ findings }, index) => findings.slice(counts[index])),
  };
}
