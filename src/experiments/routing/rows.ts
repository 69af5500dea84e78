/** One row for each trial. */
import { compareSequences } from '../../core/lists.ts';
import { labelConditions } from '../../store/routing-log.ts';
import { scoreErrors } from '../agreement.ts';
import { keyOf, modelLabels } from '../keys.ts';
import type { Row, Rows } from '../rows.ts';
import type { StoredRun } from '../runs.ts';
import { readTrials } from './analysis.ts';
import { anyChoice, HEADLINE_MEMORY, isRight, isUnreadable, rightShare } from './measures.ts';
import type { RoutingRecord } from './plan.ts';

/** Trials are recorded as they end. Here the headline's memory comes first, no memory last, and true labels lead. */
function inOrder(a: RoutingRecord, b: RoutingRecord): number {
  const placeOf = ({ experiment, memory, labels, temperature, seed, trial }: RoutingRecord): number[] => [
    temperature,
    Number(memory !== HEADLINE_MEMORY),
    -memory,
    Number(experiment === 'fixed'),
    labelConditions.indexOf(labels),
    seed,
    trial,
  ];
  return compareSequences(placeOf(a), placeOf(b));
}

export function routingRows(runs: StoredRun[]): Rows {
  const { records, choices } = readTrials(runs);
  const label = modelLabels(records);
  const errorOf = scoreErrors(runs);
  const trialOf = (record: RoutingRecord): string =>
    keyOf(label(record), record.temperature, record.experiment, record.memory, record.seed, record.trial);
  const flipped = new Map(
    records.filter(({ labels }) => labels === 'flipped').map((record) => [trialOf(record), record]),
  );
  const all = records.sort(inOrder).map((record): Row => {
    const { key, call, logprobs, shown, rewarded, punished, choice, ...plain } = record;
    const twin = record.labels === 'true' ? flipped.get(trialOf(record)) : undefined;
    return {
      cluster: `${record.seed}`,
      scoreError: errorOf(record),
      fields: {
        ...plain,
        model: label(record),
        choice: choice ?? undefined,
        shown: shown?.join(', '),
        rewarded: rewarded?.join(', '),
        punished: punished?.join(', '),
        accuracy: Number(isRight(record)),
        gap: twin && Number(isRight(record)) - Number(isRight(twin)),
        exact: rightShare(choices)(record),
        anyChoice: anyChoice(record),
        unreadable: Number(isUnreadable(record)),
        ...Object.fromEntries(choices.map((name, index) => [`logprob.${name}`, logprobs?.[index]])),
        inputTokens: call?.inputTokens,
        outputTokens: call?.outputTokens,
        unreadableWhenFlipped: twin && Number(isUnreadable(twin)),
      },
    };
  });
  return {
    of: 'trials',
    all,
    poolable: all,
    measures: [
      { name: 'accuracy', heading: 'accuracy', kind: 'percent', main: true, replies: ['unreadable'] },
      { name: 'gap', heading: 'gap', kind: 'gap', main: true, replies: ['unreadable', 'unreadableWhenFlipped'] },
      { name: 'exact', heading: 'exact', kind: 'percent', scored: true },
      { name: 'anyChoice', heading: 'any choice', kind: 'percent', scored: true },
      { name: 'unreadable', heading: 'unreadable', kind: 'percent' },
    ],
    identity: ['experiment', 'seed', 'trial', 'right'],
    setByOptions: ['model', 'temperature', 'memory', 'labels'],
    strata: ['model', 'temperature', 'experiment', 'memory', 'labels'],
    contents: ['input'],
    warnings: [],
  };
}
