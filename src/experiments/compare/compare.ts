/** Two runs, paired by item or seed: each measure as B less A. */

import { BUILT_IN, type Catalog } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { listInWords, plural } from '../../core/text.ts';
import type { RunPass } from '../../store/manifest.ts';
import type { Rows } from '../experiment.ts';
import { differencesOf, type Estimates, type Measure, sideOf } from '../measures.ts';
import { type Fields, groupsOf, pairRows, type Row, type RowPair, valuesOf, varying } from '../rows.ts';
import { findRuns, type StoredRun } from '../runs.ts';
import { experimentOf, warningsOf } from '../summary.ts';
import { type Difference, differencesBetween, ifDifferent } from './differences.ts';

export interface ComparedGroup {
  /** The fields that set it apart from the other groups. */
  values: Fields;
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
  /** Only of transcripts: how many pairs were made in each way, how many had a failed call on either side, and each. */
  tasks?: { byId: number; byFirstMessage: number; withFailure: number; each: { a: object; b: object }[] };
  warnings: string[];
  history: RunPass[];
}

function strataOf(pairs: RowPair[], { strata }: Rows, measures: Measure[]): ComparedStratum[] {
  function compared({ values, rows }: { values: Fields; rows: RowPair[] }): ComparedGroup {
    return { values, pairs: rows.length, difference: differencesOf(rows, measures) };
  }
  return groupsOf(pairs, varying(pairs, strata)).map(({ values, rows }) => ({
    ...compared({ values, rows }),
    a: sideOf(rows, 'a', measures),
    b: sideOf(rows, 'b', measures),
    groups: varying(rows, ['model', 'game']).flatMap((name) => groupsOf(rows, [name]).map(compared)),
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
  // A choice that has one value in each run is what is compared. One with several is paired on.
  const several = [these, those].flatMap(({ all }) => varying(all, these.setByOptions));
  const pairs = pairRows(these.all, those.all, [...these.identity, ...several]);
  const chosenIn = (first: Row[], second: Row[]): Difference[] =>
    these.setByOptions.flatMap((name) => ifDifferent(name, valuesOf(first, name), valuesOf(second, name)));
  const recorded = differencesBetween(a.manifest, b.manifest, pairs);
  if (pairs.length === 0) {
    const causes = [...chosenIn(these.all, those.all), ...recorded].map(({ what }) => what);
    throw new InputError(
      `${a.folder} and ${b.folder} share no ${these.of}, so nothing can be paired.${causes.length > 0 ? ` They differ in ${listInWords(causes.slice(0, 8))}.` : ''}`,
    );
  }
  const sides = [pairs.map((pair) => pair.a), pairs.map((pair) => pair.b)];
  const differs = [...chosenIn(sides[0], sides[1]), ...recorded, ...changedContents(pairs, these)];
  const measures = these.measures.filter(({ name }) => those.measures.some((measure) => measure.name === name));
  const strata = strataOf(pairs, these, measures);
  const headline = measures.filter(({ omitFromDifference }) => !omitFromDifference);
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
    difference: Object.fromEntries(headline.map(({ name }) => [name, strata[0].difference[name]])),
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
