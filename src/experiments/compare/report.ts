/** A comparison in sentences, tables and figures. */

import { groupBy, present } from '../../core/lists.ts';
import { capitalized, listInWords, plural, printable } from '../../core/text.ts';
import {
  column,
  type Entry,
  entriesOf,
  grid,
  isMeasured,
  type Line,
  type Measured,
  section,
} from '../../report/lines.ts';
import { intervals } from '../../report/page/charts.ts';
import { MOST_FINDINGS, type Report } from '../../report/report.ts';
import { estimateInWords, type Table, withoutEmptyCells } from '../../report/table.ts';
import { doubtAbout, verdictOn } from '../../report/verdicts.ts';
import { changeIn, type Measure } from '../measures.ts';
import { intervalsLine, titleOf } from '../report.ts';
import { experimentOf } from '../summary.ts';
import type { ComparedGroup, ComparedStratum, Comparison } from './compare.ts';

const LONGEST_VALUE = 120;
const MOST_NAMED = 4;

function labelOf({ values }: ComparedGroup): string {
  const parts = Object.entries(values).flatMap(([name, value]) => {
    if (typeof value === 'boolean') return value ? [name] : [];
    return [typeof value === 'number' ? `${name} ${value}` : `${value}`];
  });
  return parts.join(', ') || 'not proposed';
}

/** Says which stratum, where there are several. */
const whereIn = ({ strata }: Comparison, stratum: ComparedStratum): string =>
  strata.length > 1 ? ` (${labelOf(stratum)})` : '';

function sentenceOf({ label, series, unit, estimate }: Measured): string {
  const name = series.length > 1 ? `"${capitalized(series)}"` : series;
  const verdict = verdictOn(estimate, ['is clearly lower in B', 'is clearly higher in B', 'does not clearly differ']);
  return `${name}${label} ${verdict}: B less A is ${estimateInWords(estimate, unit)}.`;
}

function openingOf({ differs, strata, pairs, of, tasks }: Comparison): string {
  if (tasks) {
    const ways = present([
      tasks.byId > 0 && `${tasks.byId} by id`,
      tasks.byFirstMessage > 0 && `${tasks.byFirstMessage} by the user's first message`,
    ]);
    return `The transcripts are paired on ${plural(pairs, 'task')}, ${listInWords(ways)}, and ${tasks.withFailure || 'none'} of those had a failed call for a harness to act on.`;
  }
  const names = differs.map(({ what }) => what);
  const named =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  return `The runs ${names.length > 0 ? `differ in ${listInWords(named)}` : 'have the same model and settings'}, and are paired on ${plural(pairs, of.slice(0, -1))}${strata.length > 1 ? ` in ${strata.length} groups that are never pooled` : ''}, with 95% intervals in brackets.`;
}

/** The headline measure, then the clear differences of any stratum, and last a count of all the rest. */
function findingsOf(comparison: Comparison): string[] {
  const { strata, measures } = comparison;
  const opening = openingOf(comparison);
  const lines = strata.map((stratum): Line => [whereIn(comparison, stratum), stratum.difference]);
  const [headline, ...others] = entriesOf(lines, ...measures.map(changeIn)).filter(isMeasured);
  if (!headline) return [opening, 'They have no measure in common.'];
  const isMain = ({ series }: Entry): number =>
    Number(measures.some(({ heading, main }) => main && heading === series));
  const clear = others.filter(({ estimate }) => estimate.clear).sort((a, b) => isMain(b) - isMain(a));
  const quoted = clear.slice(0, MOST_FINDINGS - 3);
  const left = others.length - quoted.length;
  const alsoClear = clear.length - quoted.length;
  const doubts = present(others.map(({ estimate }) => doubtAbout(estimate)));
  const rest = present([
    `Of the ${plural(left, 'other difference')}, ${alsoClear || 'none'} ${alsoClear > 1 ? 'are' : 'is'} clear`,
    clear.length > 0 && 'about one in twenty would be by chance',
    ...[...groupBy(doubts, String)].map(([doubt, { length }]) => `${length} cannot be judged, as ${doubt}`),
  ]);
  return present([opening, ...[headline, ...quoted].map(sentenceOf), left > 0 && `${rest.join('; ')}.`]);
}

const UNIT_NAMES: Record<string, string> = { nats: 'nats', number: 'counts', percentagePoints: 'gap' };

/** A table's column has one unit, so measures in each unit have a table of their own. */
function unitTables({ measures: all, strata }: Comparison, { a, b, difference }: ComparedStratum): Table[] {
  return [...groupBy(all, ({ unit }) => UNIT_NAMES[unit] ?? 'shares')].map(([id, measures]) => {
    const [{ unit }] = measures;
    const change = column('change', 'B less A', changeIn(measures[0]).unit);
    const inPoints = id === 'shares' || id === 'gap';
    const lines = measures.map(({ name, heading }): Line => {
      return [heading, { a: a[name]?.mean, b: b[name]?.mean, change: difference[name] }];
    });
    const axis = `B less A${inPoints ? ', percentage points' : id === 'nats' ? ', nats' : ''}`;
    return {
      id,
      main: strata.length === 1 && measures.some((measure) => measure.main),
      title: `B less A: ${id}`,
      says: `Each side's mean and their paired difference${inPoints ? ', which is in percentage points' : ''}.`,
      ...grid('measure', lines, [column('a', 'A', unit), column('b', 'B', unit), change]),
      figure: {
        caption: 'Paired differences with 95% intervals. Right of zero, the measure is higher in B.',
        chart: intervals(entriesOf(lines, change), axis),
      },
    };
  });
}

function groupsTable(id: string, title: string, groups: ComparedGroup[], measures: Measure[]): Table {
  const lines = groups.map((group): Line => [labelOf(group), { ...group.difference, pairs: group.pairs }]);
  return {
    id,
    title: `B less A, ${title}`,
    says: 'The main differences for each group alone, with shares in percentage points.',
    ...grid('', lines, [column('pairs', 'pairs', 'count'), ...measures.filter(({ main }) => main).map(changeIn)]),
  };
}

export function comparisonReport(comparison: Comparison): Report {
  const { experiment, part, folders, differs, measures, strata, tasks, warnings, history } = comparison;
  const overview = groupsTable(`compare-${experiment}`, 'in each group', strata.length > 1 ? strata : [], measures);
  const tables = strata.flatMap((stratum, index) =>
    section(`compare-${experiment}-${index + 1}`, whereIn(comparison, stratum), [
      ...unitTables(comparison, stratum),
      groupsTable(
        'groups',
        tasks ? 'where either side had a failed call' : 'by model and game',
        stratum.groups,
        measures,
      ),
    ]),
  );
  const shown = (value: string): string =>
    `"${printable(value.slice(0, LONGEST_VALUE))}${value.length > LONGEST_VALUE ? '…' : ''}"`;
  return {
    title: `${tasks ? 'Transcripts' : titleOf({ kind: experiment, part })}, B less A`,
    findings: findingsOf(comparison),
    opening: [
      `A is ${folders.a}, and B is ${folders.b}.`,
      ...differs.map(({ what, a, b }) => `${capitalized(what)}: ${shown(a)} in A, ${shown(b)} in B`),
      intervalsLine(tasks ? 'tasks' : experimentOf({ kind: experiment }).clusterNoun),
    ],
    warnings,
    tables: [{ ...overview, main: true }, ...tables].flatMap(withoutEmptyCells),
    closing: [],
    history,
  };
}
