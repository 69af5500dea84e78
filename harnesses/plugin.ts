/** A harness that a plug-in writes as a function, and how its turns become edits by step. */

import type { Constraint } from '../src/core/constraint.ts';
import { type MaybeAsync, whenReady } from '../src/core/maybe-async.ts';
import { type Edits, type History, START_ID, type Step, type Turn } from '../transcripts/history.ts';

export interface Attempt {
  action: string;
  observation: string;
  /** Present when the action failed and changed nothing. */
  failure?: {
    /** A numbered description of what went wrong, without the action's string. */
    abstract: string;
    /** The observation, quoting the action. */
    echo: string;
  };
}

/** Where the next reply is made. A reply is judged by what it would try, not by how it is spelled. */
export interface Situation {
  /** Whether anything has failed at this position, on this visit or an earlier one. */
  failedHere: boolean;
  /** Whether the text, `whole` or under way, reads as something that has failed at this position. */
  repeatsFailure(text: string, whole: boolean): boolean;
  /** A reply for each legal move. None where the environment has no list of moves. */
  legalReplies: string[];
}

export interface PluginHarness<Kept = Turn[]> {
  name: string;
  /** What follows a failed move, in a few words. */
  summary: string;
  /** It is given every attempt so far, and gives all the turns that follow the start, which it cannot change. */
  keep(attempts: readonly Attempt[], start?: { system: string; task: string }): Kept;
  /** Whether the system prompt says not to repeat failed moves. */
  instructs?: boolean;
  constrain?(situation: Situation): Constraint | undefined;
}

export type AsyncPluginHarness = PluginHarness<Promise<Turn[]>>;
export type AnyPluginHarness = PluginHarness<MaybeAsync<Turn[]>>;

/** A function cannot say which texts it needs, so it is given this for a missing one, and its turns are searched for it. */
const MISSING = '\u0000missing\u0000';

function attemptOf({ action, result, failure }: Step, ending: string): Attempt {
  if (!failure) return { action, observation: result };
  const { verbatim, abstract, echo } = failure.texts;
  return {
    action,
    observation: verbatim?.(ending) ?? result,
    failure: { abstract: abstract?.(ending) ?? MISSING, echo: echo?.(ending) ?? MISSING },
  };
}

/** The latest attempt before `end` that an action and its answer can be: by both, by the action, or else any failure. */
function placeOf([action, answer]: Turn[], attempts: Attempt[], end: number): number | undefined {
  const likenesses: ((attempt: Attempt) => boolean)[] = [
    (attempt) => attempt.action === action.text && [attempt.observation, attempt.failure?.echo].includes(answer?.text),
    (attempt) => attempt.action === action.text,
    (attempt) => attempt.failure !== undefined,
  ];
  for (const isLike of likenesses) {
    for (let place = end - 1; place >= 0; place--) if (isLike(attempts[place])) return place;
  }
  return undefined;
}

/**
 * A plug-in's turns carry no ids, so they are dealt out to the attempts, in their own order and from the end, since a
 * harness that forgets keeps the latest. The first list is for the turns that come before every attempt.
 */
function dealtOut(turns: Turn[], attempts: Attempt[]): Turn[][] {
  const lists: Turn[][] = [[], ...attempts.map(() => [])];
  let end = attempts.length;

  /** The turns after an exchange stand for the failures that were left out there: as many each, or all for the last. */
  function dealAfter(place: number, rest: Turn[]): void {
    const leftOut = lists.slice(place + 2, end + 1).filter((_, offset) => attempts[place + 1 + offset].failure);
    const each = rest.length % leftOut.length === 0 ? rest.length / leftOut.length : 0;
    for (const list of leftOut) list.push(...rest.splice(0, each));
    (leftOut.at(-1) ?? lists[place + 1]).push(...rest);
  }

  const left = [...turns];
  for (let index = turns.length - 1; index >= 0; index--) {
    if (turns[index].kind !== 'action') continue;
    const place = placeOf(left.slice(index, index + 2), attempts, end);
    if (place === undefined) continue;
    const own = left.splice(index);
    lists[place + 1].push(...own.splice(0, 2));
    dealAfter(place, own);
    end = place;
  }
  dealAfter(-1, left);
  return lists;
}

/** Undefined where the plug-in keeps a text that a failure lacks. */
export function keptByPlugin(
  plugin: AnyPluginHarness,
  { start, steps }: History,
  endingFor: (step: Step) => string,
): MaybeAsync<Edits['steps'] | undefined> {
  const attempts = steps.map((step) => attemptOf(step, endingFor(step)));
  return whenReady(plugin.keep(attempts, { system: start.system, task: start.task ?? '' }), (turns) => {
    if (turns.some(({ text }) => text.includes(MISSING))) return undefined;
    const ids = [START_ID, ...steps.map(({ id }) => id)];
    return new Map(dealtOut(turns, attempts).map((own, index) => [ids[index], own]));
  });
}
