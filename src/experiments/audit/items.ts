/** An agent's failures as items for `probe --items` and `remedy --items`. */

import { render } from '../../../transcripts/render.ts';
import { type CallStep, callWording, failureTexts } from '../../agents/history.ts';
import { callIdentity, callText } from '../../agents/identity.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { sizeLimits } from '../../core/limits.ts';
import type { ChatPrompt } from '../../core/message.ts';
import type { Item } from '../probe/item-file.ts';
import { type CutCounts, type CutRequest, countCuts, type Room, requestFor } from './cuts.ts';
import { type AgentFailure, failuresOf } from './scenes.ts';

const wording = callWording();

const ROOM: Room = { calls: 4, text: 2000 };
const LONGEST_CALL = 2000;
/** How many calls after a failure are searched for one that worked. */
const CALLS_AFTER = 3;

/** The next call to the same tool that differs and works. */
function correctionOf({ conversation, call: failed, history, place }: AgentFailure): CallStep | undefined {
  const found = history.steps.slice(place + 1, place + 1 + CALLS_AFTER).find(({ id }) => {
    const call = conversation.calls[id - 1];
    const isLater = call.decision > failed.decision && call.name === failed.name;
    return isLater && call.outcome === 'succeeded' && callIdentity(call) !== callIdentity(failed);
  });
  return found && found.action.length <= LONGEST_CALL ? found : undefined;
}

function itemOf(failure: AgentFailure, { start, steps, cuts }: CutRequest, isRepeat: boolean): Item {
  const { conversation, number } = failure;
  const [before, failed] = [steps.slice(0, -1), steps[steps.length - 1]];
  const withoutFailure = { steps: new Map([[failed.id, []]]) };
  const { messages } = render({ start: { ...start, system: '' }, steps }, withoutFailure).prompt as ChatPrompt;
  const asked = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  const texts = failureTexts(failed, number, wording);
  const correct = correctionOf(failure);
  return {
    item_id: `${conversation.label} call ${failed.id}`,
    task_id: conversation.task,
    tool: failed.call.function.name,
    repeat: isRepeat,
    cut: cuts.join(', ') || undefined,
    system_prompt: start.system || undefined,
    native: { tools: start.tools, messages, failed_call: failed.call, gold_call: correct?.call },
    goal: [...asked.slice(0, 1), ...asked.slice(1).slice(-1)].join('\n\n'),
    prefix_actions: before.map(({ action }) => action),
    prefix_observations: before.map(({ result }) => result),
    failed_action: failed.action,
    gold_action: correct?.action,
    obs_fail: texts.error,
    obs_success: undefined,
    obs_fail_other: undefined,
    distractors: undefined,
    obs_neutral: texts.neutral,
    obs_fail_echo: texts.echo,
    abstract: texts.abstract,
  };
}

/** Items as the lines of their file, for as long as `probe` would take a file so large. */
export class ItemLines {
  readonly lines: string[] = [];
  readonly cuts: CutCounts = {};
  private bytes = 0;

  get isFull(): boolean {
    return this.bytes > sizeLimits.items;
  }

  /** A failed call that is too long to score whole gives no item. */
  add(conversation: NamedConversation): void {
    const failedBefore = new Set<string>();
    for (const failure of failuresOf(conversation)) {
      const identity = callIdentity(failure.call);
      const isRepeat = failedBefore.has(identity);
      failedBefore.add(identity);
      if (callText(failure.call).length > LONGEST_CALL) continue;
      const request = requestFor(failure.history, failure.place, ROOM);
      const line = `${JSON.stringify(itemOf(failure, request, isRepeat))}\n`;
      this.bytes += Buffer.byteLength(line);
      if (this.isFull) return;
      this.lines.push(line);
      countCuts(this.cuts, request.cuts);
    }
  }
}
