/** Puts examples to a model. */

import { type RoutingPromptParts, readChoice, routingPrompt } from '../../../transcripts/routing.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { rounded, type ServerCall } from '../../core/events.ts';
import { sum } from '../../core/lists.ts';
import { type Prompt, writtenIn } from '../../core/message.ts';
import { canScore, type Model, type ScoringModel } from '../../models/model.ts';
import type { Labels, RoutingAnswer, Trial } from '../../store/routing-log.ts';
import { isLabelled, type Memory, remember } from './memory.ts';
import type { Example, Task } from './task.ts';

export const ONLINE_TRIALS = 24;
const MAX_TOKENS = 24;

export interface RoutingSetup {
  task: Task;
  wording: Wording;
  temperature: number;
  /** What looked odd in the file that the task came from. */
  notices?: string[];
  signal?: AbortSignal;
}

export function promptFor(
  { task, wording }: RoutingSetup,
  memory: RoutingPromptParts['memory'],
  labels: Labels,
  { input }: Example,
): Prompt {
  return routingPrompt(wording, task.subject, { choices: task.choices, memory, labelled: isLabelled(labels), input });
}

/** What makes a longer choice of this one, as "++" does of "C". An ending that begins with another is part of that one. */
function endingsOf(choice: string, choices: string[]): string[] {
  const endings = choices
    .filter((other) => other !== choice && other.startsWith(choice))
    .map((other) => other.slice(choice.length));
  return endings.filter((ending) => !endings.some((other) => other !== ending && ending.startsWith(other)));
}

/** Below this, what is left of a probability is the scorer's rounding. */
const LEAST_SHARE = 1e-6;

/** For each choice, the log-probability that the reply opens with it, and does not go on into a longer choice. */
async function choiceLogprobs(
  model: ScoringModel,
  prompt: Prompt,
  choices: string[],
  signal?: AbortSignal,
): Promise<number[]> {
  async function scored(context: Prompt, texts: string[]): Promise<number[]> {
    const requests = texts.map((continuation) => ({ prompt: context, continuation }));
    return (await model.score(requests, { signal })).map(({ logprob }) => logprob);
  }
  const logprobs = await scored(prompt, choices);
  for (const [index, choice] of choices.entries()) {
    const endings = endingsOf(choice, choices);
    if (endings.length === 0) continue;
    const goesOn = sum((await scored({ ...prompt, prefill: choice }, endings)).map(Math.exp));
    logprobs[index] += Math.log(Math.max(1 - goesOn, LEAST_SHARE));
  }
  return logprobs;
}

/** `seed` leaves the labels out, so that conditions share their luck at a temperature. */
export async function ask(
  model: Model,
  { task, temperature, signal }: RoutingSetup,
  prompt: Prompt,
  seed: (string | number)[],
): Promise<RoutingAnswer> {
  const logprobs = canScore(model) ? await choiceLogprobs(model, prompt, task.choices, signal) : undefined;
  let call: ServerCall | undefined;
  const onCall = (made: ServerCall): void => {
    call = made;
  };
  const tokens = model.generate(prompt, { maxTokens: MAX_TOKENS, temperature, seed, signal, onCall });
  let next = await tokens.next();
  let thought = '';
  for (; !next.done; next = await tokens.next()) if ('thought' in next.value) thought += next.value.thought;
  return {
    reply: writtenIn(next.value),
    thought: thought || undefined,
    choice: readChoice(writtenIn(next.value), task.choices),
    logprobs: logprobs?.map(rounded),
    call,
  };
}

export type OnlineTrial = Omit<Trial, 'type' | 'lane'>;

/** Each answer joins the memory with its label. `past` holds the choices of trials that were made already. */
export async function* onlineRun(
  model: Model,
  setup: RoutingSetup,
  run: number,
  labels: Labels,
  past: RoutingAnswer['choice'][] = [],
): AsyncGenerator<OnlineTrial> {
  const memory: Memory = [];
  for (const [index, example] of setup.task.stream(run, ONLINE_TRIALS).entries()) {
    const names = ['online', run, index];
    const answer =
      index < past.length ? undefined : await ask(model, setup, promptFor(setup, memory, labels, example), names);
    const choice = answer ? answer.choice : past[index];
    const entry = choice === null ? undefined : remember(setup.task, example, choice, labels, names);
    if (entry) memory.push(entry);
    if (answer) yield { trial: index + 1, ...example, ...answer, reward: entry?.reward };
  }
}
