/** What the built-in families are written with. */

import type { Arguments, Call, TaskFamily, TaskTool } from './task.ts';

export const text = (description: string): object => ({ type: 'string', description });
export const integer = (description: string): object => ({ type: 'integer', description });

/** Every parameter that has no default is required. */
export function tool<World>(
  name: string,
  description: string,
  properties: Record<string, object>,
  run: TaskTool<World>['run'],
): TaskTool<World> {
  const required = Object.keys(properties).filter((key) => !('default' in properties[key]));
  return { name, description, parameters: { type: 'object', properties, required }, run };
}

export const call = (name: string, given: Arguments): Call => ({ name, arguments: given });

/** The groups of a pattern in a text that a solver has been shown. */
export function found(pattern: RegExp, shown: string): string[] {
  return pattern.exec(shown)?.slice(1) ?? [];
}

/** A solver that makes a script's calls in turn, and then stops. Each `yield` gives back that call's result. */
export function inTurn(script: (request: string) => Generator<Call, void, string>): TaskFamily['solve'] {
  return (request, calls) => {
    const steps = script(request);
    let next = steps.next();
    for (const { result } of calls) next = steps.next(result);
    return next.done ? undefined : next.value;
  };
}

export const PEOPLE = [
  'Amara',
  'Bruno',
  'Chen',
  'Dalia',
  'Emil',
  'Farah',
  'Goran',
  'Hana',
  'Ivo',
  'Jun',
  'Keira',
  'Luis',
];
export const THINGS = [
  'billing',
  'catalog',
  'mailer',
  'metrics',
  'orders',
  'payroll',
  'search',
  'uploads',
  'reviews',
  'tickets',
];
