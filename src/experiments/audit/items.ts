/** An agent's failures as items for `probe --items` and `remedy --items`. */

import { say } from '../../../transcripts/say.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { type AgentCall, hasFailed } from '../../agents/conversation.ts';
import type { NamedConversation } from '../../agents/document.ts';
import { callIdentity, callText } from '../../agents/identity.ts';
import { failedAttempt } from '../../agents/rewrite.ts';
import type { Item } from '../probe/item-file.ts';
import { clipped, LONGEST_TEXT } from './scenes.ts';

const wording = wordingFor([], 'chat');

/** How many calls before a failure stand in its item, and how many after it are searched for one that worked. */
const CALLS_BEFORE = 4;
const CALLS_AFTER = 3;
const LONGEST_OBSERVATION = 600;

/** A guess: the next call to the same tool that differs and works. */
function correctionOf(failed: AgentCall, later: AgentCall[]): string | undefined {
  const identity = callIdentity(failed);
  const found = later.find(
    (call) => call.name === failed.name && call.outcome === 'succeeded' && callIdentity(call) !== identity,
  );
  return found && callText(found).length <= LONGEST_TEXT ? callText(found) : undefined;
}

/** A failed call that is too long to score whole gives no item. */
export function itemsOf({ label, task, parts, calls }: NamedConversation): Item[] {
  const said = { system: [] as string[], user: [] as string[], assistant: [] as string[] };
  const failedBefore = new Set<string>();
  const items: Item[] = [];
  let place = 0;
  let failures = 0;
  for (const part of parts) {
    if (part.kind === 'text') {
      said[part.role].push(part.text);
      continue;
    }
    place++;
    if (!hasFailed(part)) continue;
    const { action, observation, failure } = failedAttempt(part, ++failures);
    const isRepeat = failedBefore.has(callIdentity(part));
    failedBefore.add(callIdentity(part));
    if (action.length > LONGEST_TEXT) continue;
    const before = calls.slice(Math.max(0, place - 1 - CALLS_BEFORE), place - 1).filter(({ result }) => result);
    const error = clipped(observation, LONGEST_OBSERVATION);
    items.push({
      item_id: `${label} call ${place}`,
      task_id: task,
      tool: part.name,
      repeat: isRepeat,
      system_prompt: clipped(said.system[0] ?? '') || undefined,
      goal: [...said.user.slice(0, 1), ...said.user.slice(1).slice(-1)].map((text) => clipped(text)).join('\n\n'),
      prefix_actions: before.map((call) => clipped(callText(call), LONGEST_OBSERVATION)),
      prefix_observations: before.map(({ result }) => clipped(result?.text ?? '', LONGEST_OBSERVATION)),
      failed_action: action,
      gold_action: correctionOf(part, calls.slice(place, place + CALLS_AFTER)),
      obs_fail: error,
      obs_success: undefined,
      obs_fail_other: undefined,
      distractors: undefined,
      obs_neutral: say(wording, 'items.neutral'),
      obs_fail_echo: say(wording, 'items.echo', { error, call: action }),
      abstract: clipped(failure.abstract, LONGEST_OBSERVATION),
    });
  }
  return items;
}
