/** A user's item as a model meets it, in one format. */

import type { AnyHarness, Attempt } from '../../../harnesses/harness.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import { findFormat, leadOf, render } from '../../../transcripts/formats.ts';
import { say, type Wording } from '../../../transcripts/say.ts';
import { exchange, extend, type Transcript } from '../../../transcripts/transcript.ts';
import {
  endingNeedsGame,
  noteWithEnding,
  withEnding,
  withEndingFilled,
  wordingFor,
} from '../../../transcripts/wording.ts';
import { chunks } from '../../core/lists.ts';
import type { ProbeOptions } from './common.ts';
import { askDoses } from './curves.ts';
import type { Item } from './item-file.ts';
import type { Scene } from './scene.ts';
import { askVariants, type BeforeAndAfter, type WordedFailure } from './variants.ts';

/** It stands for a text that the item lacks. A harness that keeps it cannot be scored on that item. */
const LACKING = '\u0000lacking\u0000';

/** With the listed conditions only. */
export function itemScene(item: Item, format: FormatName, changes?: Wording): Scene {
  const chosen = withEndingFilled(wordingFor([], format, changes), { failed: item.failed_action });
  // In plain text a call has a label of its own. A chat's wording has always held the entry too, and its hash counts it.
  const { labelKey = 'completion.move' } = findFormat(format);
  const wording = { ...chosen, [labelKey]: chosen['items.action'] };
  const observed = (said: string): string => say(wording, 'items.observation', { text: said });
  const failedWith = (said: string): string => observed(withEnding(wording, said));
  const ifSaid = (said: string | undefined): string | undefined => said && observed(said);
  const written = (action: string): string => (/^\s/.test(action) ? '' : leadOf(format)) + action;
  const [distractor] = item.distractors ?? [];
  const prefix = (item.prefix_actions ?? []).flatMap((action, index) =>
    exchange(action, observed(item.prefix_observations?.[index] ?? '')),
  );
  return {
    about: {
      format,
      game: 'items',
      notation: 'call',
      item: item.item_id,
      position: item.task_id ?? item.item_id,
      source: 'items',
      verdict: 'failed',
    },
    wording,
    render: (transcript) => render(transcript, format, wording),
    context: { system: item.system_prompt ?? '', turns: [{ kind: 'observation', text: item.goal }, ...prefix] },
    records: {
      action: item.failed_action,
      fail: failedWith(item.obs_fail),
      neutral: ifSaid(item.obs_neutral),
      success: ifSaid(item.obs_success),
      echo: item.obs_fail_echo && failedWith(item.obs_fail_echo),
      other:
        distractor && item.obs_fail_other ? { action: distractor, fail: failedWith(item.obs_fail_other) } : undefined,
      abstract: item.abstract && withEnding(wording, item.abstract),
      marker: noteWithEnding(wording, say(wording, 'marker', { number: 1 })),
      instruction: say(wording, 'items.instruction'),
    },
    failed: written(item.failed_action),
    correct: item.gold_action && written(item.gold_action),
  };
}

async function keptBy({ context, records }: Scene, harness: AnyHarness): Promise<BeforeAndAfter> {
  const [task, ...prefix] = context.turns;
  const attempts: Attempt[] = chunks(prefix, 2).map(([action, answer]) => ({
    action: action.text,
    observation: answer.text,
  }));
  const { action, fail, abstract = LACKING, echo = LACKING } = records;
  const contextWith = async (history: Attempt[]): Promise<Transcript> => {
    const turns = await harness.keep(history, { system: context.system, task: task.text });
    return extend({ ...context, turns: [task] }, turns, harness.instructs ? records.instruction : undefined);
  };
  const after = await contextWith([...attempts, { action, observation: fail, failure: { abstract, echo } }]);
  const isWhole = after.turns.every(({ text }) => !text.includes(LACKING));
  return { before: await contextWith(attempts), after: isWhole ? after : undefined };
}

export async function wholeItemScene(item: Item, format: FormatName, options: ProbeOptions): Promise<Scene> {
  const { wording, variants = [], curves = [] } = options;
  function worded(changes: Wording): WordedFailure {
    const own = itemScene(item, format, { ...wording, ...changes });
    return { ...own, keptBy: (harness) => keptBy(own, harness) };
  }
  const scene = itemScene(item, format, wording);
  const possible = variants.filter((variant) => !endingNeedsGame(variant.wording));
  const added = [
    ...(await askVariants(worded, possible, options.catalog)),
    ...(curves.includes('dose') ? askDoses(scene) : []),
  ];
  return { ...scene, added };
}
