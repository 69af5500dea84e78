/** A comparison in sentences, tables and figures. */

import { groupBy } from '../../core/lists.ts';
import { capitalized, printable } from '../../core/text.ts';
import { intervals } from '../../report/page/charts.ts';
import type { Figure } from '../../report/page/figure.ts';
import type { Report } from '../../report/report.ts';
import { type Table, withoutEmptyCells } from '../../report/table.ts';
import { intervalsLine, titleOf } from '../report.ts';
import { differenceUnitOf, type Measure, unitOf } from '../rows.ts';
import { experimentOf } from '../summary.ts';
import type { ComparedGroup, ComparedStratum, Comparison } from './compare.ts';
import { comparisonFindings, labelOf } from './findings.ts';

const LONGEST_VALUE = 120;

const isShare = (measure: Measure): boolean => ['points', 'percentagePoints'].includes(differenceUnitOf(measure));
const idOf = ({ experiment }: Comparison, index: number, name: string): string =>
  `compare-${experiment}-${index + 1}-${name}`;

/** A table's column has one unit, so measures of each kind have a table of their own. */
function byKind(measures: Measure[]): [name: string, measures: Measure[]][] {
  const titles: Record<Measure['kind'], string> = {
    nats: 'nats',
    rate: 'shares',
    count: 'counts',
    signed: 'counts',
    percent: 'shares',
    gap: 'gap',
  };
  return [...groupBy(measures, ({ kind }) => titles[kind])];
}

function tablesOf(comparison: Comparison, stratum: ComparedStratum, index: number): Table[] {
  const where = comparison.strata.length > 1 ? ` (${labelOf(stratum)})` : '';
  const whole = byKind(comparison.measures).map(([name, measures]): Table => {
    const [first] = measures;
    return {
      id: idOf(comparison, index, name),
      main: comparison.strata.length === 1 && measures.some((measure) => measure.main),
      title: `B less A: ${name}${where}`,
      says: `Each side's mean and their paired difference${isShare(first) ? ', which is in percentage points' : ''}.`,
      columns: [
        ['measure', 'text'],
        ['A', unitOf(first)],
        ['B', unitOf(first)],
        ['B less A', differenceUnitOf(first)],
      ],
      rows: measures.map(({ name: key, heading }) => [
        heading,
        stratum.a[key]?.mean,
        stratum.b[key]?.mean,
        stratum.difference[key],
      ]),
    };
  });
  return [
    ...whole,
    groupsTable(comparison, stratum.groups, idOf(comparison, index, 'groups'), `by model and game${where}`),
  ];
}

function groupsTable({ measures }: Comparison, groups: ComparedGroup[], id: string, title: string): Table {
  const main = measures.filter((measure) => measure.main);
  return {
    id,
    title: `B less A, ${title}`,
    says: 'The main differences for each group alone, with shares in percentage points.',
    columns: [
      ['', 'text'],
      ['pairs', 'count'],
      ...main.map((measure): Table['columns'][number] => [measure.heading, differenceUnitOf(measure)]),
    ],
    rows: groups.map((group) => [labelOf(group), group.pairs, ...main.map(({ name }) => group.difference[name])]),
  };
}

function figuresOf(comparison: Comparison): Figure[] {
  return comparison.strata.flatMap(({ difference }, index) =>
    byKind(comparison.measures).map(([name, measures]) => ({
      table: idOf(comparison, index, name),
      caption: 'Paired differences with 95% intervals. Right of zero, the measure is higher in B.',
      chart: intervals(
        measures.map((measure) => ({ label: measure.heading, estimate: difference[measure.name] })),
        `B less A${isShare(measures[0]) ? ', percentage points' : name === 'nats' ? ', nats' : ''}`,
        { scale: differenceUnitOf(measures[0]) === 'points' ? 100 : 1 },
      ),
    })),
  );
}

export function comparisonReport(comparison: Comparison): Report {
  const { experiment, part, folders, differs, strata, warnings, history } = comparison;
  const overview = groupsTable(comparison, strata.length > 1 ? strata : [], `compare-${experiment}`, 'in each group');
  const shown = (value: string): string =>
    `"${printable(value.slice(0, LONGEST_VALUE))}${value.length > LONGEST_VALUE ? '…' : ''}"`;
  return {
    title: `${titleOf({ kind: experiment, part })}, B less A`,
    findings: comparisonFindings(comparison),
    opening: [
      `A is ${folders.a}, and B is ${folders.b}.`,
      ...differs.map(({ what, a, b }) => `${capitalized(what)}: ${shown(a)} in A, ${shown(b)} in B`),
      intervalsLine(experimentOf({ kind: experiment }).clusterNoun),
    ],
    warnings,
    tables: [
      { ...overview, main: true },
      ...strata.flatMap((stratum, index) => tablesOf(comparison, stratum, index)),
    ].flatMap(withoutEmptyCells),
    closing: [],
    figures: () => figuresOf(comparison),
    history,
  };
}
