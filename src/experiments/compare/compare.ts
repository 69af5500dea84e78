/** Two runs, paired by item or seed: each measure as B less A. */

import type { Catalog } from '../../arena/catalog.ts';
import { BUILT_IN } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import type { RunPass } from '../../store/manifest.ts';
import {
  differencesOf,
  type Estimates,
  type Field,
  type Measure,
  type Row,
  type RowPair,
  type Rows,
  sideOf,
  varying,
} from '../rows.ts';
import { findRuns, type StoredRun } from '../runs.ts';
import { experimentOf, warningsOf } from '../summary.ts';
import { type Difference, differencesBetween, ifDifferent } from './differences.ts';

export interface ComparedGroup {
  /** The fields that set it apart from the other groups. */
  values: Record<string, Field>;
  pairs: number;
  difference: Estimates;
}

export interface ComparedStratum extends ComparedGroup {
  /** Each side's own means, on the same pairs. */
  a: Estimates;
  b: Estimates;
  groups: ComparedGroup[];
}

export interface Comparison {
  kind: 'compare';
  experiment: string;
  part?: string;
  folders: { a: string; b: string };
  /** What a pair is of, in the plural. */
  of: string;
  pairs: number;
  unpaired: { a: number; b: number };
  differs: Difference[];
  measures: Measure[];
  /** B less A, in the first stratum. */
  difference: Estimates;
  strata: ComparedStratum[];
  warnings: string[];
  history: RunPass[];
}

const valuesOf = (rows: Row[], name: string): Field[] => unique(rows.map(({ fields }) => fields[name]));

/** A choice that has one value in each run is what is compared. One with several is paired on. */
function pairRows(a: Rows, b: Rows): RowPair[] {
  const matched = [
    ...a.identity,
    ...a.setByOptions.filter((name) => [a, b].some(({ all }) => valuesOf(all, name).length > 1)),
  ];
  const keyOf = ({ fields }: Row): string => JSON.stringify(matched.map((name) => fields[name]));
  const others = new Map(b.all.map((row) => [keyOf(row), row]));
  return a.all.flatMap((row) => {
    const other = others.get(keyOf(row));
    return other ? [{ cluster: row.cluster, a: row, b: other }] : [];
  });
}

function groupsOf(pairs: RowPair[], names: string[]): { values: Record<string, Field>; members: RowPair[] }[] {
  const apart = varying(
    pairs.map(({ a }) => a),
    names,
  );
  const valuesIn = ({ a }: RowPair): Record<string, Field> =>
    Object.fromEntries(apart.map((name) => [name, a.fields[name]]));
  const groups = groupBy(pairs, (pair) => JSON.stringify(valuesIn(pair)));
  return [...groups.values()].map((members) => ({ values: valuesIn(members[0]), members }));
}

function strataOf(pairs: RowPair[], rows: Rows, measures: Measure[]): ComparedStratum[] {
  return groupsOf(pairs, rows.strata).map(({ values, members }) => ({
    values,
    pairs: members.length,
    difference: differencesOf(members, measures),
    a: sideOf(members, 'a', measures),
    b: sideOf(members, 'b', measures),
    groups: ['model', 'game']
      .map((name) => groupsOf(members, [name]))
      .filter((groups) => groups.length > 1)
      .flat()
      .map((group) => ({
        values: group.values,
        pairs: group.members.length,
        difference: differencesOf(group.members, measures),
      })),
  }));
}

function changedContents(pairs: RowPair[], { contents = [], of }: Rows): Difference[] {
  return contents.flatMap((name) => {
    const changed = pairs.filter(({ a, b }) => a.fields[name] !== b.fields[name]);
    const what = `${name} on ${changed.length} of the ${of}`;
    return changed.length > 0 ? ifDifferent(what, [changed[0].a.fields[name]], [changed[0].b.fields[name]]) : [];
  });
}

function compareRuns(a: StoredRun, b: StoredRun, catalog: Catalog): Comparison {
  const kind = a.manifest.kind;
  const other = b.manifest.kind;
  if (kind !== other)
    throw new InputError(`${a.folder} is a ${kind} run and ${b.folder} a ${other} run, so they cannot be compared.`);
  const [these, those] = [a, b].map((run) => experimentOf(run.manifest).rows([run], catalog));
  const pairs = pairRows(these, those);
  const chosenIn = (first: Row[], second: Row[]): Difference[] =>
    these.setByOptions.flatMap((name) => ifDifferent(name, valuesOf(first, name), valuesOf(second, name)));
  const recorded = differencesBetween(a.manifest, b.manifest, pairs);
  if (pairs.length === 0) {
    const causes = [...chosenIn(these.all, those.all), ...recorded].map(({ what }) => what);
    throw new InputError(
      `${a.folder} and ${b.folder} share no ${these.of}, so nothing can be paired.${causes.length > 0 ? ` They differ in ${listInWords(causes.slice(0, 8))}.` : ''}`,
    );
  }
  const differs = [
    ...chosenIn(
      pairs.map((pair) => pair.a),
      pairs.map((pair) => pair.b),
    ),
    ...recorded,
    ...changedContents(pairs, these),
  ];
  const measures = these.measures.filter(({ name }) => those.measures.some((measure) => measure.name === name));
  const strata = strataOf(pairs, these, measures);
  const unpaired = { a: these.all.length - pairs.length, b: those.all.length - pairs.length };
  const alone = `${plural(unpaired.a, these.of.slice(0, -1))} of A and ${unpaired.b} of B have no partner, and count in no figure.`;
  return {
    kind: 'compare',
    experiment: kind,
    part: a.part,
    folders: { a: a.folder, b: b.folder },
    of: these.of,
    pairs: pairs.length,
    unpaired,
    // Another model always has another revision.
    differs: differs.filter(({ what }) => what !== 'revision' || !differs.some((each) => each.what === 'model')),
    measures,
    difference: Object.fromEntries(
      measures
        .filter(({ omitFromDifference: detail }) => !detail)
        .map(({ name }) => [name, strata[0].difference[name]]),
    ),
    strata,
    warnings: [
      ...(unpaired.a + unpaired.b > 0 ? [alone] : []),
      ...[...warningsOf([a]), ...these.warnings].map((text) => `A: ${text}`),
      ...[...warningsOf([b]), ...those.warnings].map((text) => `B: ${text}`),
    ],
    history: [...a.manifest.history, ...b.manifest.history],
  };
}

/** Two runs, or two studies whose parts are paired by name. `gaps` names the parts that only one has. */
export function compare(
  first: string,
  second: string,
  catalog: Catalog = BUILT_IN,
): { comparisons: Comparison[]; gaps: string[] } {
  const these = findRuns(first);
  const those = findRuns(second);
  if (these.length === 1 && those.length === 1)
    return { comparisons: [compareRuns(these[0], those[0], catalog)], gaps: [] };
  const partnerOf = (run: StoredRun, others: StoredRun[]): StoredRun | undefined =>
    others.find(({ part }) => part !== undefined && part === run.part);
  const comparisons = these.flatMap((run) => {
    const partner = partnerOf(run, those);
    return partner ? [compareRuns(run, partner, catalog)] : [];
  });
  if (comparisons.length === 0)
    throw new InputError(`${first} and ${second} have no part of the same name. Name one run folder on each side.`);
  const alone = [...these.filter((run) => !partnerOf(run, those)), ...those.filter((run) => !partnerOf(run, these))];
  return { comparisons, gaps: alone.map(({ folder }) => `${folder} has no partner, and is not compared.`) };
}
