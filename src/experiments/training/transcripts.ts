/** Examples from an agent's conversation. Nothing can be run, so a call is right only where the transcript shows that it worked. */
import { render } from '../../../transcripts/render.ts';
import { hasFailed } from '../../agents/conversation.ts';
import { type CallHistory, callWording, historyOf } from '../../agents/history.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { type NumberedCall, numberedCalls, type RepeatOptions } from '../../agents/repeats.ts';
import type { ChatPrompt, ToolCall } from '../../core/message.ts';
import { type CutCounts, countCuts, requestFor } from '../audit/cuts.ts';
import { type Example, isLeftOut, type LeftOut, leftOut, type Outcome } from './example.ts';
import { incompleteCall } from './wrong-call.ts';

export interface TranscriptOptions extends RepeatOptions {
  /** How many of the calls before a reply stay in its prompt. By default all do. */
  lastCalls?: number;
}

/** A call to another tool is a step toward a recovery only if the failed tool works within so many calls. */
const RECOVERY_CALLS = 3;

const worked = ({ call }: NumberedCall): boolean => call.outcome === 'succeeded';

/** `later` are the calls of later replies. Plain repeats are passed over, since they told the model nothing new. */
function correctionOf(failed: NumberedCall, later: NumberedCall[]): NumberedCall | LeftOut {
  const place = later.findIndex(({ streak }) => streak !== failed.streak);
  if (place < 0) return leftOut('failure', 'no other call follows');
  const next = later[place];
  if (next.key === failed.key && worked(next)) return leftOut('failure', 'the same call worked later');
  if (next.state !== failed.state) return leftOut('failure', 'something changed before the next call');
  if (!worked(next)) return leftOut('failure', 'the next call is not known to have worked');
  const soon = later.slice(place, place + RECOVERY_CALLS);
  const recovers = soon.some((each) => each.call.name === failed.call.name && worked(each));
  return recovers ? next : leftOut('failure', 'the tool did not work again soon after');
}

/** The request that the call with this number answered. */
function promptOf(history: CallHistory, number: number, calls: number, cuts: CutCounts): ChatPrompt {
  const place = history.steps.findIndex(({ id }) => id === number);
  const request = requestFor(history, place, { calls });
  countCuts(cuts, request.cuts);
  return render(request, { steps: new Map([[number, []]]) }).prompt as ChatPrompt;
}

/** It adds to `cuts` what the prompts lose. */
export function transcriptExamples(
  conversation: NamedConversation,
  options: TranscriptOptions,
  cuts: CutCounts,
): Outcome[] {
  const { label, task, tools, reward } = conversation;
  const { lastCalls = Number.POSITIVE_INFINITY } = options;
  const history = historyOf(conversation, callWording());
  const calls = new Map(history.steps.map(({ id, call }) => [id, call]));
  const all = numberedCalls(conversation, options).filter(({ number }) => calls.has(number));
  const failures = all.filter(({ call }) => hasFailed(call));
  if (reward !== undefined && reward <= 0) return failures.map(() => leftOut('failure', 'the run earned no reward'));

  const callOf = ({ number }: NumberedCall): ToolCall => calls.get(number) as ToolCall;
  function exampleOf(kind: Example['kind'], reply: NumberedCall, right: NumberedCall): Example {
    return {
      id: `${label} call ${reply.number}`,
      group: task,
      kind,
      prompt: promptOf(history, reply.number, lastCalls, cuts),
      right: callOf(right),
      otherWrong: incompleteCall(callOf(right), tools, failures.map(callOf)),
    };
  }

  const outcomes: Outcome[] = [];
  const lastTries = new Map<string, NumberedCall>();
  for (const [index, each] of all.entries()) {
    const lastTry = lastTries.get(each.key);
    lastTries.set(each.key, each);
    if (lastTry?.streak && lastTry.call.decision < each.call.decision && worked(each))
      outcomes.push(exampleOf('again', each, each));
    if (!hasFailed(each.call)) continue;
    const later = all.slice(index + 1).filter(({ call }) => call.decision > each.call.decision);
    const right = correctionOf(each, later);
    if (isLeftOut(right)) outcomes.push(right);
    else if (all.indexOf(later[0]) - index > lastCalls) outcomes.push(leftOut('failure', '--last-calls cuts it out'));
    else
      outcomes.push({ ...exampleOf('correction', later[0], right), repeat: { ...callOf(each), id: callOf(right).id } });
  }
  return outcomes;
}
