/** What a call does in a task. */

import { z } from 'zod';
import { fingerprint, withSortedKeys } from '../../src/core/hash.ts';
import type { Tool, ToolCall } from '../../src/core/message.ts';
import { seeded } from '../../src/core/random.ts';
import type { Environment } from '../environment.ts';
import type { Arguments, SeenCall, Task, TaskFamily, TaskTool, ToolEnvironment, ToolResult } from './task.ts';

/** A task under way. */
export interface TaskPosition {
  family: TaskFamily;
  task: Task;
  world: unknown;
  calls: readonly SeenCall[];
  /** The model has replied with no call. */
  hasStopped?: boolean;
}

/** Seed 1 is of the first family, and the families then take turns. */
export function familyOf({ families }: ToolEnvironment, seed: number): TaskFamily {
  return families[(seed + families.length - 1) % families.length];
}

/** Every third family takes no part in the choice of a remedy, so that the choice can be tried on what it never saw. */
export function isHeldOut({ families }: ToolEnvironment, family: TaskFamily): boolean {
  return families.indexOf(family) % 3 === 2;
}

export function startTask(environment: ToolEnvironment, seed: number): TaskPosition {
  const family = familyOf(environment, seed);
  const task = family.draw(seeded('task', environment.name, family.name, seed));
  return { family, task, world: task.world, calls: [] };
}

/** As a model is shown them. */
export function toolsOf({ tools }: Task): Tool[] {
  return tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
}

const schemas = new WeakMap<TaskTool<unknown>, z.ZodType>();

/** The arguments that the tool knows, with its defaults filled in, or what is wrong with them. */
function argumentsFor(tool: TaskTool<unknown>, written: string): { given: Arguments } | { error: string } {
  let value: Arguments;
  try {
    value = JSON.parse(written.trim() || '{}');
  } catch {
    return { error: 'Error: the arguments are not valid JSON.' };
  }
  const schema = schemas.get(tool) ?? z.fromJSONSchema(tool.parameters as Parameters<typeof z.fromJSONSchema>[0]);
  schemas.set(tool, schema);
  const { data, error } = schema.safeParse(value);
  if (!error)
    return {
      given: Object.fromEntries(Object.keys(tool.parameters.properties).map((key) => [key, (data as Arguments)[key]])),
    };
  const [{ path, message }] = error.issues;
  if (path.length === 0) return { error: 'Error: the arguments must be an object.' };
  const isMissing = path.length === 1 && value[`${path[0] as string}`] === undefined;
  return { error: `Error: the argument "${path.join('.')}" is ${isMissing ? 'missing' : `wrong. ${message}`}.` };
}

/** A call's one spelling. Spacing, the order of keys, a default that is written out and a key that is ignored all go. */
export function callInWords({ tools }: Task, { name, arguments: written }: ToolCall['function']): string {
  const tool = tools.find((each) => each.name === name);
  const read = tool && argumentsFor(tool, written);
  try {
    return `${name}(${JSON.stringify(read && 'given' in read ? read.given : JSON.parse(written), withSortedKeys)})`;
  } catch {
    return `${name}(${written})`;
  }
}

export function parseCall(text: string): ToolCall['function'] | undefined {
  const [, name, written] = /^\s*([\w.-]+)\((.*)\)\s*$/s.exec(text) ?? [];
  return name === undefined ? undefined : { name, arguments: written || '{}' };
}

/** The last of the position's `calls` says what the model is told. */
export function afterCall(position: TaskPosition, { name, arguments: written }: ToolCall['function']): TaskPosition {
  const { task, world, calls } = position;
  const tool = task.tools.find((each) => each.name === name);
  const names = task.tools.map((each) => each.name).join(', ');
  const read = tool
    ? argumentsFor(tool, written)
    : { error: `Error: there is no tool "${name}". The tools are: ${names}.` };
  const given = 'given' in read ? read.given : {};
  const answer = tool && 'given' in read ? tool.run(given, world, calls) : (read as ToolResult<unknown>);
  const failed = 'error' in answer;
  const seen = { name, arguments: given, result: failed ? answer.error : answer.result, failed };
  return { ...position, world: failed ? world : (answer.world ?? world), calls: [...calls, seen] };
}

/** The action of a reply that holds no call. */
export const STOP = '';

/** One task as an environment. An action is a call in its one spelling. */
export function asEnvironment(environment: ToolEnvironment): Environment<TaskPosition> {
  return {
    name: environment.name,
    title: environment.title,
    start: (seed) => startTask(environment, seed),
    key: ({ world }) => fingerprint([world]),
    play(before, action) {
      if (action === STOP) return { position: { ...before, hasStopped: true } };
      const position = afterCall(before, parseCall(action) ?? { name: action.split('(')[0], arguments: '' });
      const { result, failed } = position.calls[position.calls.length - 1];
      return failed ? { illegal: result, position } : { position, said: result };
    },
    result: (position) => (position.hasStopped ? (isSolved(position) ? 'solved' : 'gave-up') : undefined),
    isSolved,
  };
}

function isSolved({ task, world, calls, hasStopped }: TaskPosition): boolean {
  return task.isDone(world, calls) && (hasStopped === true || !task.mustStop);
}

/** No solver needs more calls than this. */
const LONGEST_SOLUTION = 50;

/** The calls that the family's solver makes, and where they lead. */
export function solution(start: TaskPosition): { calls: ToolCall['function'][]; end: TaskPosition } {
  const calls: ToolCall['function'][] = [];
  let position = start;
  while (calls.length < LONGEST_SOLUTION) {
    const next = start.family.solve?.(start.task.request, position.calls);
    if (!next) return { calls, end: { ...position, hasStopped: true } };
    calls.push({ name: next.name, arguments: JSON.stringify(next.arguments) });
    position = afterCall(position, calls[calls.length - 1]);
  }
  return { calls, end: position };
}
