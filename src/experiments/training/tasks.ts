/** Examples from a tool task. A call is right if the family's solver makes it next, and goes on from it to solve the task. */
import { afterCall, callInWords, solution, type TaskPosition } from '../../../games/tools/rules.ts';
import type { SeenCall } from '../../../games/tools/task.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import type { Match } from '../../arena/judge.ts';
import type { Setup } from '../../arena/setup.ts';
import { fingerprint } from '../../core/hash.ts';
import { present } from '../../core/lists.ts';
import { type ChatPrompt, madeUpCallId, type ToolCall, toolCall } from '../../core/message.ts';
import { isLeftOut, type LeftOut, leftOut, type Outcome } from './example.ts';
import { incompleteCall } from './wrong-call.ts';

/** The model's calls that told it what the solver's own would. The solver's next call uses nothing that the model has not seen. */
function seenAsBySolver({ family, task, calls }: TaskPosition): SeenCall[] {
  const start: TaskPosition = { family, task, world: task.world, calls: [] };
  const own = solution(start).end.calls;
  let count = 0;
  for (const { name, result } of calls) {
    if (own[count]?.name === name && own[count].result === result) count++;
  }
  return own.slice(0, count);
}

function rightCallAt(position: TaskPosition): ToolCall['function'] | LeftOut {
  const { family, task } = position;
  if (!family.solve) return leftOut('failure', 'the family of tasks has no solver');
  const seen = seenAsBySolver(position);
  const planned = solution({ ...position, calls: seen }).calls;
  if (planned.length === 0 || task.isDone(position.world, position.calls))
    return leftOut('failure', 'the right reply is to stop, which has no one wording');

  // The plan is tried where the model stands, after all of its own calls.
  let end = position;
  for (const call of planned) end = afterCall(end, call);
  if (!task.isDone(end.world, end.calls)) return leftOut('failure', 'the solver cannot finish the task from there');
  // A call that fails for the moment is right if it works when it is simply made again.
  const firstToWork = end.calls.slice(position.calls.length).findIndex(({ failed }) => !failed);
  const isRight = firstToWork >= 0 && callInWords(task, planned[firstToWork]) === callInWords(task, planned[0]);
  return isRight ? planned[0] : leftOut('failure', "the solver's next call would fail too");
}

/** What there is to learn after a reply, if anything. */
export function taskExampleAt(setup: Setup, match: Match, id: string): Outcome | undefined {
  const position = match.position as TaskPosition;
  const { task, hasStopped } = position;
  const last = match.steps.at(-1);
  if (!last || hasStopped) return undefined;
  const found = rightCallAt(position);
  if (isLeftOut(found)) return match.hasJustFailed ? found : undefined;

  const prompt = verbatimPrompt(setup, match) as ChatPrompt;
  const right = toolCall(found.name, found.arguments, madeUpCallId(match.steps.length + 1));
  const otherWrong = incompleteCall(right, prompt.tools, present(match.steps.map(({ call }) => call)));
  // Two seeds may draw the same request, so that names the task.
  const example = { id, group: `${position.family.name} ${fingerprint(task.request)}`, prompt, right, otherWrong };
  if (match.steps.some(({ action }) => action === callInWords(task, found))) return { ...example, kind: 'again' };

  const failed = match.hasJustFailed && match.steps.findLast(({ failure }) => failure);
  if (!failed) return undefined;
  if (failed.call && !afterCall(position, failed.call.function).calls.at(-1)?.failed)
    return leftOut('failure', 'the same call would work now');
  return { ...example, kind: 'correction', repeat: failed.call ? { ...failed.call, id: right.id } : failed.action };
}
