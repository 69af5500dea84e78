/** One row for each item and each thing hidden, and what the rows and the scans come to. */
import { groupBy } from '../../core/lists.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { SIGNED } from '../../stats/estimate.ts';
import { scoreErrors } from '../agreement.ts';
import type { Rows } from '../experiment.ts';
import { modelLabels } from '../keys.ts';
import { declared, differenceOf, type Estimates, estimatesOf } from '../measures.ts';
import { byGroup, pairRows, type Row, where } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { type HeadEffect, rankedHeads, scansOf, type WhyRecord, whyRecordSchema } from './records.ts';

/** Each change is from the whole trace, with nothing hidden. */
export const measures = declared({
  change: { heading: 'failed move', unit: 'nats', main: true },
  correctChange: { heading: 'correct move', unit: 'nats', main: true },
  logprob: { heading: 'its log-probability', unit: 'nats', scale: SIGNED },
});

export interface WhyRows extends Rows {
  /** By model. */
  records: Map<string, WhyRecord[]>;
}

export function whyRows(runs: StoredRun[]): WhyRows {
  const records = [...recordsOf(runs, whyRecordSchema)];
  const label = modelLabels(records);
  const errorOf = scoreErrors(runs);
  const all = records
    .filter((record) => record.kind === 'item')
    .flatMap(({ key, kind, scores, ...about }) =>
      Object.entries(scores).map(([hidden, { failed, correct = Number.NaN }]): Row => {
        const changes = { change: failed - scores.fail.failed, correctChange: correct - Number(scores.fail.correct) };
        const fields = { ...about, model: label(about), hidden, logprob: failed, correctLogprob: correct };
        return {
          cluster: about.position,
          scoreError: errorOf(about),
          fields: { ...fields, ...(hidden !== 'fail' && changes) },
        };
      }),
    );
  // The first row's stratum is a comparison's headline.
  all.sort((a, b) => Number(b.fields.hidden === 'move') - Number(a.fields.hidden === 'move'));
  return {
    of: 'contexts',
    all,
    poolable: all,
    measures: Object.values(measures),
    identity: ['game', 'item', 'hidden'],
    setByOptions: ['model', 'notation'],
    strata: ['model', 'hidden'],
    warnings: [],
    records: groupBy(records, label),
  };
}

export interface Ranking {
  scans: number;
  heads: HeadEffect[];
}

export interface WhyResult {
  model: string;
  /** By what is hidden. Random heads also have the top ones' effect less their own. */
  hidden: Record<string, Estimates<keyof typeof measures> & { topAgainst?: Estimate }>;
  /** On the failed move, at positions that `hidden` leaves out; and on repeated random words. */
  moves: Ranking;
  words: Ranking;
}

export interface WhySummary {
  records: number;
  models: WhyResult[];
}

function resultOf(model: string, records: WhyRecord[], rows: Row[]): WhyResult {
  const hidden = byGroup(rows, ['hidden'], (own) => {
    const count = /^(?:random|same-layers)-(\d+)$/.exec(`${own[0].fields.hidden}`)?.[1];
    const pairs = pairRows(own, where(rows, { hidden: `top-${count}` }), ['item']);
    return { ...estimatesOf(own, Object.values(measures)), topAgainst: differenceOf(pairs, measures.change) };
  });
  const rankingOf = (of: 'moves' | 'words'): Ranking => ({
    scans: scansOf(records, of).length,
    heads: rankedHeads(scansOf(records, of)),
  });
  return { model, hidden, moves: rankingOf('moves'), words: rankingOf('words') };
}

export function analyseWhy({ all, records }: WhyRows): WhySummary {
  return {
    records: [...records.values()].flat().length,
    models: [...records].map(([model, own]) => resultOf(model, own, where(all, { model }))),
  };
}
