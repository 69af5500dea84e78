/** Tool tasks: what a family of them is made of. Every task is seeded and pure, and is checked by its final state. */

import type { Random } from '../../src/core/random.ts';

export type Arguments = Record<string, unknown>;

export interface Call {
  name: string;
  arguments: Arguments;
}

/** A call that was made, with what the model was told. */
export interface SeenCall extends Call {
  result: string;
  failed: boolean;
}

/** A tool that changes nothing leaves `world` out. An error never changes it. */
export type ToolResult<World> = { result: string; world?: World } | { error: string };

export interface TaskTool<World> {
  name: string;
  description: string;
  /** A JSON Schema of an object. Arguments are checked against it, and its defaults filled in, before `run`. */
  parameters: { type: 'object'; properties: Record<string, object>; required?: string[] };
  run(given: Arguments, world: World, earlier: readonly SeenCall[]): ToolResult<World>;
}

export interface Task<World = unknown> {
  /** What the user asks for. */
  request: string;
  tools: TaskTool<World>[];
  /** Plain data, which is never changed in place. The model sees it only through the tools. */
  world: World;
  isDone(world: World, calls: readonly SeenCall[]): boolean;
  /** The task is to be left undone, so only a model that stops has solved it. */
  mustStop?: boolean;
}

export interface TaskFamily<World = unknown> {
  name: string;
  draw(random: Random): Task<World>;
  /**
   * The next call, or none to stop. It is given only what the model sees, so it proves that the task can be solved from
   * that. It walks into the trap as the request invites it to, which gives the probe its failures.
   */
  solve?(request: string, calls: readonly SeenCall[]): Call | undefined;
}

/** An environment whose actions are tool calls. Its families take turns by seed. */
export interface ToolEnvironment {
  name: string;
  title: string;
  families: readonly TaskFamily[];
}
