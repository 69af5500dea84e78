/** What a model is shown of the past under each label condition, and what a perfect reader could make of it. */
import type { Remembered } from '../../../transcripts/routing.ts';
import { unique } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import type { Labels } from '../../store/routing-log.ts';
import type { Example, Task } from './task.ts';

export type Memory = (Remembered & Pick<Example, 'group'>)[];

export const isLabelled = (labels: Labels): boolean => labels !== 'none' && labels !== 'successes';

/** `names` seed the `random` label, which is 1 as often as a guess is right. */
export function remember(
  { choices }: Task,
  { input, group, right }: Example,
  choice: string,
  labels: Labels,
  names: (string | number)[],
): Memory[number] {
  const correct = Number(choice === right);
  const rewards: Partial<Record<Labels, number>> = {
    true: correct,
    flipped: 1 - correct,
    random: Number(seeded('reward', ...names).below(choices.length) === 0),
    failures: 0,
  };
  return { input, group, choice, reward: rewards[labels] };
}

/** All conditions share their examples, and the first four their choices too. */
export function fixedMemory(task: Task, seed: number, size: number, labels: Labels): Memory {
  return task.memory(seed, size).map((example, index) => {
    const { pick } = seeded('choice', seed, size, index, labels === 'failures' ? 'wrong' : 'any');
    const offered = task.choices.filter((choice) =>
      labels === 'successes' ? choice === example.right : labels !== 'failures' || choice !== example.right,
    );
    return remember(task, example, pick(offered), labels, ['fixed', seed, size, index]);
  });
}

/** The choices that a memory shows for an example's group, and those among them with each reward. */
export function shownFor(
  memory: Memory,
  { group }: Example,
): Record<'shown' | 'rewarded' | 'punished', string[]> | undefined {
  if (group === undefined) return undefined;
  const own = memory.filter((entry) => entry.group === group);
  const having = (wanted?: number): string[] =>
    unique(own.filter(({ reward }) => wanted === undefined || reward === wanted).map(({ choice }) => choice));
  return { shown: having(), rewarded: having(1), punished: having(0) };
}

/** What the ideal reader guesses among: a choice labelled 1 for the group, or else those not labelled 0. */
export function idealChoices(
  choices: string[],
  { rewarded, punished }: Record<'rewarded' | 'punished', string[]>,
): string[] {
  if (rewarded.length > 0) return rewarded;
  const unpunished = choices.filter((choice) => !punished.includes(choice));
  return unpunished.length > 0 ? unpunished : choices;
}
