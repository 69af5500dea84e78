/** A user's item as a model meets it, in one format. */

import { callFailure } from '../../../transcripts/calls.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import { findFormat, labelOf, leadOf } from '../../../transcripts/formats.ts';
import type { History, Step } from '../../../transcripts/history.ts';
import { say, type Wording } from '../../../transcripts/say.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { historyOfMessages } from '../../agents/history.ts';
import type { Item } from './item-file.ts';
import type { Scene } from './scene.ts';

/** In plain text a call has a label of its own. A chat's wording has always held the entry too, and its hash counts it. */
function wordingOf(format: FormatName, changes?: Wording): Wording {
  const chosen = wordingFor([], format, changes);
  const { labelKey = 'completion.move' } = findFormat(format);
  return { ...chosen, [labelKey]: chosen['items.action'] };
}

/** Plain text has no tools, so there the item's calls stay text. */
const nativeIn = (item: Item, format: FormatName): Item['native'] => (leadOf(format) ? undefined : item.native);

function historyOf(item: Item, format: FormatName, wording: Wording): History {
  const { obs_fail_echo: echo, obs_neutral: neutral, obs_success: success, abstract } = item;
  const texts = { number: 1, echo, neutral, success, abstract };
  const native = nativeIn(item, format);
  if (native) {
    const whole = [
      { role: 'system', content: item.system_prompt ?? '' },
      ...native.messages.map((message) => ({ ...message })),
      { role: 'assistant', tool_calls: [native.failed_call] },
      { role: 'tool', tool_call_id: native.failed_call.id, content: item.obs_fail },
    ];
    const { start, steps } = historyOfMessages(whole, native.tools, wording);
    const failure = callFailure({ ...texts, call: item.failed_action, error: item.obs_fail }, wording);
    return { start, steps: steps.with(-1, { ...steps[steps.length - 1], failure }) };
  }
  const { prefix_actions: actions = [], prefix_observations: results = [], distractors = [] } = item;
  const asResult = (text: string): string => say(wording, 'items.observation', { text });
  const prefix = actions.map((action, index): Step => ({ id: index + 1, action, result: asResult(results[index]) }));
  function failedStep(action: string, error: string): Required<Pick<Step, 'id' | 'action' | 'result' | 'failure'>> {
    const failure = callFailure({ ...texts, call: action, error }, wording, asResult);
    return { id: prefix.length + 1, action, result: asResult(error), failure };
  }
  const failed = failedStep(item.failed_action, item.obs_fail);
  if (distractors[0] && item.obs_fail_other) failed.failure.other = failedStep(distractors[0], item.obs_fail_other);
  const start = {
    system: item.system_prompt ?? '',
    task: item.goal,
    instruction: say(wording, 'items.instruction'),
    label: labelOf(format, wording),
  };
  return { start, steps: [...prefix, failed] };
}

export function itemScene(item: Item, format: FormatName, changes?: Wording): Scene {
  const wording = wordingOf(format, changes);
  const native = nativeIn(item, format);
  const written = (action: string): string => (/^\s/.test(action) ? '' : leadOf(format)) + action;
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
    history: historyOf(item, format, wording),
    reworded: (own) => historyOf(item, format, wordingOf(format, { ...changes, ...own })),
    failed: native?.failed_call ?? written(item.failed_action),
    correct: native ? native.gold_call : item.gold_action && written(item.gold_action),
  };
}
