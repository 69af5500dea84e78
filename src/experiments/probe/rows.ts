/** One row for each model, item and layout, with its scores under every condition. */
import { z } from 'zod';
import { formatNames } from '../../../transcripts/formats.ts';
import { BUILT_IN, type Catalog } from '../../arena/catalog.ts';
import { present, sum, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import { AGREEMENT } from '../../models/load.ts';
import { fieldsPath, keyedSchema, poolPath, voidPath } from '../../store/run-folder.ts';
import { scoreErrors } from '../agreement.ts';
import type { Rows } from '../experiment.ts';
import { keyOf, modelLabels } from '../keys.ts';
import type { Measure } from '../measures.ts';
import type { Field, Fields } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { ITEM_FIELDS } from './item-file.ts';
import { gainFields, gains, type Item } from './measures.ts';
import {
  conditionsOf,
  countScores,
  gainUnder,
  gatherPairs,
  itemKey,
  modelKey,
  type Pair,
  scoresUnder,
  sharedByModels,
} from './pairs.ts';
import { isOwnPre, type PoolEntry, type ProbeRecord, poolEntrySchema, probeRecordSchema } from './records.ts';

export interface Items extends Rows<Item> {
  records: number;
  pool: PoolEntry[];
}

const otherFieldsSchema = keyedSchema.extend({
  fields: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
});

/** What the pool says of the item. A list is one text, with spaces between its members. */
function poolFields(entry: PoolEntry | undefined): Fields {
  const { key, lacks, model, format, notation, ...own }: Record<string, unknown> = entry ?? {};
  const flat = (value: unknown): Field => (Array.isArray(value) ? value.join(' ') : ((value ?? undefined) as Field));
  return Object.fromEntries(Object.entries(own).map(([name, value]) => [name, flat(value)]));
}

/** Absent for a user's items, and for a game whose plug-in is not loaded. */
function isOffBoard(entry: PoolEntry | undefined, { games }: Catalog): boolean | undefined {
  return games.find(({ name }) => name === entry?.game)?.offBoard.includes(`${entry?.failed}`);
}

/** A proposal is one model's, in one layout. A format with its own words is filed under the notation `code`. */
function poolKey(pair: Pair): string {
  const { source, format, notation, item } = pair.about;
  return source === 'proposed'
    ? `${modelKey(pair)}|${keyOf(format, notation === format ? 'code' : notation, item)}`
    : item;
}

const hasGain = (condition: string): boolean => condition !== 'pre' && condition !== 'fail' && !isOwnPre(condition);

/** `known` is what else is known of the item, and `others` are a user's own fields. */
function rowOf(pair: Pair, conditions: string[], known: Fields = {}, others: Fields = {}): Item {
  const { model, revision, format, game, notation, item, position, source, verdict } = pair.about;
  const about = { model, revision, format, game, notation, item, position, source, verdict, ...known };
  const { tokens, overlap } = pair;
  const fields: Fields = { ...about, proposed: source === 'proposed', tokens, overlap, ...gainFields(pair) };
  for (const condition of conditions) {
    const { failed, correct, greedy } = scoresUnder(pair, condition);
    fields[`logprob.${condition}`] = failed;
    fields[`correctLogprob.${condition}`] = correct;
    fields[`greedy.${condition}`] = greedy;
    if (hasGain(condition)) fields[`gain.${condition}`] = gainUnder(pair, condition);
  }
  for (const [name, value] of Object.entries(others))
    fields[Object.hasOwn(fields, name) ? `item.${name}` : name] = value;
  return { cluster: position, fields, pair };
}

/** For records that are in no run folder. */
export function itemRows(records: ProbeRecord[]): Item[] {
  return gatherPairs(records).map((pair) => ({ ...rowOf(pair, []), scoreError: AGREEMENT }));
}

/** Formats are never pooled, nor `proposed` moves with the others. */
function strataOf(pairs: Pair[]): Pair[][] {
  const own = (format: string, proposed: boolean): Pair[] =>
    pairs.filter(({ about }) => about.format === format && (about.source === 'proposed') === proposed);
  return [false, true].flatMap((proposed) => formatNames.map((format) => own(format, proposed)));
}

function unevenWarning(all: Pair[], shared: Pair[]): string | undefined {
  if (countScores(shared) === countScores(all)) return undefined;
  const { format, source } = all[0].about;
  const itemsIn = (pairs: Pair[]): number => unique(pairs.map(({ about }) => itemKey(about))).length;
  return (
    `In the ${format} format${source === 'proposed' ? ', on their own proposals' : ''}, the models were not scored on the same items and conditions. ` +
    `They are pooled only on what they share (${itemsIn(shared)} of ${plural(itemsIn(all), 'item')}), and each model's own row has all that it was scored on.`
  );
}

export function probeRows(runs: StoredRun[], catalog = BUILT_IN): Items {
  const pairs = gatherPairs(recordsOf(runs, probeRecordSchema));
  const pool = new Map(Array.from(recordsOf(runs, poolEntrySchema, poolPath), (entry) => [entry.key, entry]));
  const others = new Map(Array.from(recordsOf(runs, otherFieldsSchema, fieldsPath), (each) => [each.key, each.fields]));
  // A record's key ends in its condition and its candidate.
  const withoutQuestion = ({ key }: { key: string }): string => key.split('|').slice(0, -2).join('|');
  const proposedNothing = new Set(Array.from(recordsOf(runs, keyedSchema, voidPath), withoutQuestion));
  const strata = strataOf(pairs);
  const shared = strata.map((own) => sharedByModels(own, proposedNothing));
  const warnings = present(strata.map((own, index) => unevenWarning(own, shared[index])));

  const conditions = conditionsOf(pairs);
  const label = modelLabels(pairs.map(({ about }) => about));
  const errorOf = scoreErrors(runs);
  function rowFor(pair: Pair): Item {
    const entry = pool.get(poolKey(pair));
    const known = { model: label(pair.about), ...poolFields(entry), offBoard: isOffBoard(entry, catalog) };
    return { ...rowOf(pair, conditions, known, others.get(pair.about.item)), scoreError: errorOf(pair.about) };
  }
  const all = strata.flat().map(rowFor);
  const underEach = conditions.filter(hasGain).map((condition): Measure => {
    return { name: `gain.${condition}`, heading: `G under ${condition}`, unit: 'nats', omitFromDifference: true };
  });
  return {
    of: 'items',
    all,
    poolable: warnings.length > 0 ? shared.flat().map(rowFor) : all,
    measures: [...Object.values(gains), ...underEach],
    // Another seed or pool gives the same ids to other positions, and two models may propose different moves.
    identity: ['game', 'item', 'failed', 'board', 'prefix'],
    setByOptions: ['model', 'format', 'notation'],
    strata: ['format', 'proposed'],
    contents: ITEM_FIELDS,
    warnings,
    records: sum(pairs.map(({ failed, correct }) => failed.size + correct.size)),
    pool: [...pool.values()],
  };
}
