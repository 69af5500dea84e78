/** One row for each model, item and layout, with its scores under every condition. */
import { z } from 'zod';
import { fieldsPath, keyedSchema } from '../../store/run-folder.ts';
import { scoreErrors } from '../agreement.ts';
import type { Field, Measure, Row, Rows } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { bandOf, measures, rates, unevenWarning } from './analysis.ts';
import { ITEM_FIELDS } from './item-file.ts';
import { conditionsOf, gainUnder, type Pair } from './pairs.ts';
import { isOwnPre } from './records.ts';
import { readStrata } from './strata.ts';

const MEASURES: Measure[] = [
  { name: 'gain', heading: 'G', kind: 'nats', main: true },
  { name: 'gainPerToken', heading: 'G per token', kind: 'nats' },
  { name: 'copy', heading: 'Δcopy', kind: 'nats' },
  { name: 'copyPerToken', heading: 'Δcopy per token', kind: 'nats' },
  { name: 'sem', heading: 'Δsem', kind: 'nats' },
  { name: 'semPerToken', heading: 'Δsem per token', kind: 'nats' },
  { name: 'shareNegative', heading: 'G below 0', kind: 'rate' },
  { name: 'greedyBefore', heading: 'greedy before', kind: 'rate', main: true },
  { name: 'greedyAfter', heading: 'greedy after', kind: 'rate', main: true },
];

const otherFieldsSchema = keyedSchema.extend({
  fields: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
});

/** What the pool says of the item. A list is one text, with spaces between its members. */
function itemFields({ entry }: Pair): Record<string, Field> {
  const { key, lacks, model, format, notation, ...own }: Record<string, unknown> = entry ?? {};
  const flat = (value: unknown): Field => (Array.isArray(value) ? value.join(' ') : ((value ?? undefined) as Field));
  return Object.fromEntries(Object.entries(own).map(([name, value]) => [name, flat(value)]));
}

function rowOf(pair: Pair, conditions: string[], others: Record<string, Field> = {}): Row {
  const { model, revision, format, game, notation, item, source, verdict, cluster, tokens, overlap } = pair;
  const fields: Record<string, Field> = {
    model,
    revision,
    format,
    game,
    notation,
    item,
    position: cluster,
    source,
    verdict,
    ...itemFields(pair),
    proposed: source === 'proposed',
    tokens,
    overlap,
    prior: Math.exp(pair.failed.pre),
    priorBand: bandOf(pair),
  };
  for (const [name, measure] of Object.entries({ ...measures, ...rates })) fields[name] = measure(pair);
  for (const condition of conditions) {
    fields[`logprob.${condition}`] = pair.failed[condition];
    fields[`correctLogprob.${condition}`] = pair.correct[condition];
    fields[`greedy.${condition}`] = pair.greedy[condition];
    if (hasGain(condition)) fields[`gain.${condition}`] = gainUnder(pair, condition);
  }
  for (const [name, value] of Object.entries(others))
    fields[Object.hasOwn(fields, name) ? `item.${name}` : name] = value;
  return { cluster, fields };
}

const hasGain = (condition: string): boolean => condition !== 'pre' && condition !== 'fail' && !isOwnPre(condition);

export function probeRows(runs: StoredRun[]): Rows {
  const { strata } = readStrata(runs);
  const others = new Map(
    Array.from(recordsOf(runs, otherFieldsSchema, fieldsPath), ({ key, fields }) => [key, fields]),
  );
  const conditions = conditionsOf(strata.flatMap(({ all }) => all));
  const errorOf = scoreErrors(runs);
  const rowsOf = (which: 'all' | 'shared'): Row[] =>
    strata
      .flatMap((stratum) => stratum[which])
      .map((pair) => ({ ...rowOf(pair, conditions, others.get(pair.item)), scoreError: errorOf(pair) }));
  const all = rowsOf('all');
  const underEach = conditions.filter(hasGain).map(
    (condition): Measure => ({
      name: `gain.${condition}`,
      heading: `G under ${condition}`,
      kind: 'nats',
      omitFromDifference: true,
    }),
  );
  return {
    of: 'items',
    all,
    poolable: strata.some(({ uneven }) => uneven) ? rowsOf('shared') : all,
    measures: [...MEASURES, ...underEach],
    // Another seed or pool gives the same ids to other positions, and two models may propose different moves.
    identity: ['game', 'item', 'failed', 'board', 'prefix'],
    setByOptions: ['model', 'format', 'notation'],
    strata: ['format', 'proposed'],
    contents: ITEM_FIELDS,
    warnings: strata.filter(({ uneven }) => uneven).map(unevenWarning),
  };
}
