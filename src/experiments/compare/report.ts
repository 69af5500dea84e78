/** A comparison in sentences, tables and figures. */
import { groupBy } from '../../core/lists.ts';
import { capitalized, listed, plural, printable } from '../../core/text.ts';
import { intervals } from '../../report/page/charts.ts';
import type { Figure } from '../../report/page/figure.ts';
import { MOST_FINDINGS, type Report } from '../../report/report.ts';
import { quoted, type Table, trimmed } from '../../report/table.ts';
import { intervalsLine, titleOf } from '../report.ts';
import { differenceUnitOf, type Measure, unitOf } from '../rows.ts';
import { experimentOf } from '../summary.ts';
import type { ComparedGroup, ComparedStratum, Comparison } from './compare.ts';

const MOST_NAMED = 4;
const LONGEST_VALUE = 120;

function labelOf({ values }: ComparedGroup): string {
  const parts = Object.entries(values).flatMap(([name, value]) => {
    if (typeof value === 'boolean') return value ? [name] : [];
    return [typeof value === 'number' ? `${name} ${value}` : `${value}`];
  });
  return parts.join(', ');
}

function findingsOf({ differs, strata, measures, pairs, of }: Comparison): string[] {
  const names = differs.map(({ what }) => what);
  const named =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  const [first] = strata;
  const where = strata.length > 1 ? ` (${labelOf(first)})` : '';
  const sentences = measures.flatMap((measure) => {
    const difference = first.difference[measure.name];
    if (!measure.main || !difference) return [];
    const verdict = difference.clear
      ? `is clearly ${difference.mean > 0 ? 'higher' : 'lower'} in B`
      : 'does not clearly differ';
    return [
      `${measure.heading.length > 1 ? `"${capitalized(measure.heading)}"` : measure.heading}${where} ${verdict}: B less A is ${quoted(difference, differenceUnitOf(measure))}.`,
    ];
  });
  const others = measures.filter(({ name, main }) => !main && first.difference[name]);
  const clear = others.filter(({ name }) => first.difference[name]?.clear).map(({ heading }) => heading);
  const rest = `Of the ${others.length} other measures, ${clear.length === 0 ? 'none differs clearly' : clear.length > MOST_NAMED ? `${clear.length} differ clearly` : `${listed(clear)} ${clear.length > 1 ? 'differ' : 'differs'} clearly`}.`;
  return [
    `The runs ${names.length > 0 ? `differ in ${listed(named)}` : 'have the same model and settings'}, and are paired on ${plural(pairs, of.slice(0, -1))}, with 95% intervals in brackets.`,
    ...sentences,
    ...(others.length > 0 ? [rest] : []),
  ].slice(0, MOST_FINDINGS);
}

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
  const where = labelOf(stratum) && ` (${labelOf(stratum)})`;
  const main = comparison.measures.filter((measure) => measure.main);
  const whole = byKind(comparison.measures).map(([name, measures]): Table => {
    const [first] = measures;
    return {
      id: idOf(comparison, index, name),
      main: index === 0 && measures.some((measure) => measure.main),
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
  const groups: Table = {
    id: idOf(comparison, index, 'groups'),
    title: `B less A, in groups${where}`,
    says: 'The same differences for each group alone, with shares in percentage points.',
    columns: [
      ['', 'text'],
      ['pairs', 'count'],
      ...main.map((measure): Table['columns'][number] => [measure.heading, differenceUnitOf(measure)]),
    ],
    rows: stratum.groups.map((group) => [
      labelOf(group),
      group.pairs,
      ...main.map(({ name }) => group.difference[name]),
    ]),
  };
  return [...whole, groups];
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
  const shown = (value: string): string =>
    `"${printable(value.slice(0, LONGEST_VALUE))}${value.length > LONGEST_VALUE ? '…' : ''}"`;
  return {
    title: `${titleOf({ kind: experiment, part })}, B less A`,
    findings: findingsOf(comparison),
    opening: [
      `A is ${folders.a}, and B is ${folders.b}.`,
      ...differs.map(({ what, a, b }) => `${capitalized(what)}: ${shown(a)} in A, ${shown(b)} in B`),
      intervalsLine(experimentOf({ kind: experiment }).clusters),
    ],
    warnings,
    tables: strata.flatMap((stratum, index) => tablesOf(comparison, stratum, index)).flatMap(trimmed),
    closing: [],
    figures: () => figuresOf(comparison),
    history,
  };
}
