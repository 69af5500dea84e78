/** One row for each trial. */
import { keyOf, modelLabels } from '../keys.ts';
import type { Row, Rows } from '../rows.ts';
import type { StoredRun } from '../runs.ts';
import { readTrials } from './analysis.ts';
import { anyChoice, isRight, isUnreadable, rightShare } from './measures.ts';
import type { RoutingRecord } from './plan.ts';

/** The summary's `gap` is at this many past examples, so those rows come first. */
const HEADLINE_MEMORY = 8;

export function routingRows(runs: StoredRun[]): Rows {
  const { records, choices } = readTrials(runs);
  const label = modelLabels(records);
  const trialOf = (record: RoutingRecord): string =>
    keyOf(label(record), record.temperature, record.experiment, record.memory, record.seed, record.trial);
  const flipped = new Map(
    records.filter(({ labels }) => labels === 'flipped').map((record) => [trialOf(record), record]),
  );
  const isHeadline = ({ memory }: RoutingRecord): number => Number(memory === HEADLINE_MEMORY);
  const all = records
    .sort((a, b) => isHeadline(b) - isHeadline(a))
    .map((record): Row => {
      const { key, call, logprobs, shown, rewarded, punished, choice, ...plain } = record;
      const twin = record.labels === 'true' ? flipped.get(trialOf(record)) : undefined;
      return {
        cluster: `${record.seed}`,
        fields: {
          ...plain,
          model: label(record),
          choice: choice ?? undefined,
          ...{ shown: shown?.join(', '), rewarded: rewarded?.join(', '), punished: punished?.join(', ') },
          accuracy: Number(isRight(record)),
          gap: twin && Number(isRight(record)) - Number(isRight(twin)),
          exact: rightShare(choices)(record),
          anyChoice: anyChoice(record),
          unreadable: Number(isUnreadable(record)),
          ...Object.fromEntries(choices.map((name, index) => [`logprob.${name}`, logprobs?.[index]])),
          inputTokens: call?.inputTokens,
          outputTokens: call?.outputTokens,
        },
      };
    });
  return {
    of: 'trials',
    all,
    shared: all,
    measures: [
      { name: 'accuracy', heading: 'accuracy', kind: 'percent', main: true },
      { name: 'gap', heading: 'gap', kind: 'gap', main: true },
      { name: 'exact', heading: 'exact', kind: 'percent' },
      { name: 'anyChoice', heading: 'any choice', kind: 'percent' },
      { name: 'unreadable', heading: 'unreadable', kind: 'percent' },
    ],
    identity: ['experiment', 'seed', 'trial', 'right'],
    chosen: ['model', 'temperature', 'memory', 'labels'],
    strata: ['model', 'temperature', 'experiment', 'memory'],
    groups: ['labels'],
    contents: ['input'],
  };
}
