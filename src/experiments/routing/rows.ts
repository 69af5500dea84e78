/** One row for each trial. */
import { compareSequences } from '../../core/lists.ts';
import { shares, totalProbability } from '../../report/choice-odds.ts';
import { labelConditions } from '../../store/routing-log.ts';
import { scoreErrors } from '../agreement.ts';
import { totalCalls } from '../calls.ts';
import type { Rows } from '../experiment.ts';
import { keyOf, modelLabels } from '../keys.ts';
import type { Fields, Row } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { HEADLINE_MEMORY, measures } from './measures.ts';
import { idealChoices } from './memory.ts';
import { type RoutingRecord, routingRecordSchema } from './plan.ts';

export interface Trial extends Row {
  record: RoutingRecord;
  /** Its place among the records. */
  index: number;
}

export interface Trials extends Rows<Trial> {
  choices: string[];
}

/** Trials are recorded as they end. Here the headline's memory comes first, no memory last, and true labels lead. */
function placeOf({ experiment, memory, labels, temperature, seed, trial }: RoutingRecord): number[] {
  const ofMemory = [Number(memory !== HEADLINE_MEMORY), -memory, Number(experiment === 'fixed')];
  return [temperature, ...ofMemory, labelConditions.indexOf(labels), seed, trial];
}

function answerFields({ choice, right, logprobs }: RoutingRecord, choices: string[]): Record<string, number> {
  return {
    accuracy: Number(choice === right),
    gap: Number.NaN,
    exact: logprobs ? shares(logprobs)[choices.indexOf(right)] : Number.NaN,
    anyChoice: logprobs ? totalProbability(logprobs) : Number.NaN,
    unreadable: Number(choice === null),
  };
}

/** Reuse and avoidance are of the readable replies, since an unreadable one names nothing. */
function memoryFields(record: RoutingRecord, withoutMemory: RoutingRecord | undefined, choices: string[]): Fields {
  const { choice, right, shown, rewarded, punished } = record;
  if (!shown || !rewarded || !punished) return {};
  const guesses = idealChoices(choices, { rewarded, punished });
  const ideal = Number(guesses.includes(right)) / guesses.length;
  if (choice === null) return { ideal };
  return {
    ideal,
    reuse: Number(shown.includes(choice)),
    reuseByChance: shown.length / choices.length,
    reuseWithoutMemory: withoutMemory?.choice ? Number(shown.includes(withoutMemory.choice)) : undefined,
    avoidance: Number(punished.includes(choice)),
    avoidanceByChance: punished.length / choices.length,
  };
}

export function routingRows(runs: StoredRun[]): Trials {
  const choices: string[] = JSON.parse(`${runs[0].manifest.fixed.choices}`);
  const records = Array.from(recordsOf(runs, routingRecordSchema), (each) => ({
    ...each,
    servedBy: each.call?.servedBy,
  }));
  const label = modelLabels(records);
  const errorOf = scoreErrors(runs);
  const trialOf = (record: RoutingRecord, { labels = record.labels, memory = record.memory } = {}): string =>
    keyOf(label(record), record.temperature, record.experiment, labels, memory, record.seed, record.trial);
  const byTrial = new Map(records.map((record) => [trialOf(record), record]));
  const all = records.map((record, index): Trial => {
    const { key, call, logprobs, shown, rewarded, punished, choice, ...plain } = record;
    const own = answerFields(record, choices);
    const twin = record.labels === 'true' ? byTrial.get(trialOf(record, { labels: 'flipped' })) : undefined;
    const flipped = twin && answerFields(twin, choices);
    const fields: Fields = {
      ...plain,
      model: label(plain),
      choice: choice ?? undefined,
      shown: shown?.join(', '),
      rewarded: rewarded?.join(', '),
      punished: punished?.join(', '),
      ...own,
      ...Object.fromEntries(choices.map((name, index) => [`logprob.${name}`, logprobs?.[index]])),
      inputTokens: call?.inputTokens,
      outputTokens: call?.outputTokens,
      gap: flipped && own.accuracy - flipped.accuracy,
      exactGap: flipped && own.exact - flipped.exact,
      unreadableWhenFlipped: flipped?.unreadable,
      ...memoryFields(record, byTrial.get(trialOf(record, { labels: 'none', memory: 0 })), choices),
    };
    return {
      cluster: `${record.seed}`,
      fields,
      record,
      index,
      scoreError: errorOf(record),
      chance: 1 / choices.length,
    };
  });
  all.sort((a, b) => compareSequences(placeOf(a.record), placeOf(b.record)));
  const { accuracy, gap, exact, anyChoice, unreadable } = measures;
  return {
    of: 'trials',
    all,
    poolable: all,
    measures: [accuracy, gap, exact, anyChoice, unreadable],
    identity: ['experiment', 'seed', 'trial', 'right'],
    setByOptions: ['model', 'temperature', 'memory', 'labels'],
    strata: ['model', 'temperature', 'experiment', 'memory', 'labels'],
    contents: ['input'],
    warnings: [],
    calls: totalCalls(records.flatMap(({ call }) => call ?? [])),
    choices,
  };
}
