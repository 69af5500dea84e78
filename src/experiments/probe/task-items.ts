/** The probe's items from tool tasks: the first call of each solver that falls into its trap, and the call that follows. */

import { familyOf, solution, type TaskPosition } from '../../../games/tools/rules.ts';
import type { ToolEnvironment } from '../../../games/tools/task.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { type Catalog, hasTools } from '../../arena/catalog.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import { withDefaults } from '../../arena/defaults.ts';
import type { Match } from '../../arena/judge.ts';
import { startMatch, submit } from '../../arena/match.ts';
import { type Setup, setUp } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import type { ChatPrompt } from '../../core/message.ts';
import { type Item, itemSchema } from './item-file.ts';

export interface Drawing {
  wording?: Wording;
  catalog: Catalog;
}

/** The id of a tool task's item, such as tools-0001, holds its seed. */
export function taskNamedBy(id: string, catalog: Catalog): { environment: ToolEnvironment; seed: number } | undefined {
  const [, name, seed] = /^(.+)-(\d+)$/.exec(id) ?? [];
  const environment = catalog.environments.filter(hasTools).find((each) => each.name === name);
  return environment && { environment, seed: Number(seed) };
}

/** The task at its start, and after each of the solver's calls. */
export function solverMatches(
  environment: ToolEnvironment,
  seed: number,
  { wording, catalog }: Drawing,
): { setup: Setup; matches: Match[] } {
  const setup = setUp(withDefaults({ game: environment.name, seed, wording }, catalog), catalog);
  const matches = [startMatch(setup)];
  for (const { name, arguments: given } of solution(setup.start as TaskPosition).calls)
    matches.push(submit(setup, matches[matches.length - 1], `${name}(${given})`));
  return { setup, matches };
}

/** Undefined where nothing fails, or where the right call after the failure is the same one again. */
export function taskItem(environment: ToolEnvironment, seed: number, drawing: Drawing): Item | undefined {
  const { setup, matches } = solverMatches(environment, seed, drawing);
  const { steps } = matches[matches.length - 1];
  const place = steps.findIndex(({ failure }) => failure);
  const [failed, next] = [steps[place], steps[place + 1]];
  if (!failed?.failure || failed.action === next?.action) return undefined;
  const { messages, tools } = verbatimPrompt(setup, matches[place]) as ChatPrompt;
  const { echo, abstract, neutral } = failed.failure.texts;
  return itemSchema.parse({
    item_id: `${environment.name}-${`${seed}`.padStart(4, '0')}`,
    family: familyOf(environment, seed).name,
    system_prompt: setup.dialect.system,
    goal: setup.task?.request,
    native: {
      tools,
      messages: messages.filter(({ role }) => role !== 'system'),
      failed_call: failed.call,
      gold_call: next?.call,
    },
    failed_action: failed.action,
    gold_action: next?.action,
    obs_fail: failed.result,
    obs_neutral: neutral?.(''),
    obs_fail_echo: echo?.(''),
    abstract: abstract?.(''),
  });
}

/** The tasks from the first seed on, so any start of the list is spread over the families. */
export function taskItems(environment: ToolEnvironment, first: number, count: number, drawing: Drawing): Item[] {
  const items: Item[] = [];
  for (let seed = first, lastFound = first; items.length < count; seed++) {
    const item = taskItem(environment, seed, drawing);
    if (item) items.push(item);
    if (item) lastFound = seed;
    if (seed - lastFound > 2 * environment.families.length)
      throw new InputError(`The probe needs a family of ${environment.name} whose "solve" makes a call that fails.`);
  }
  return items;
}
