/** The routing experiments' prompt: a memory of past examples, then a new one. */
import type { Prompt } from '../src/core/message.ts';
import { say, type Wording } from './say.ts';

/** `routing` is the built-in task's wording, and `task` that of a user's own. */
export type TaskKind = 'routing' | 'task';

export interface Remembered {
  input: string;
  choice: string;
  reward?: number;
}

export interface RoutingPromptParts {
  choices: string[];
  memory: Remembered[];
  /** Whether the memory has labels, even while it is still empty. */
  labelled: boolean;
  input: string;
}

export function routingPrompt(
  wording: Wording,
  subject: TaskKind,
  { choices, memory, labelled, input }: RoutingPromptParts,
): Prompt {
  const words = (key: string, values = {}): string => say(wording, `${subject}.${key}`, values);
  const system = [
    words('system', { choices: choices.join(', ') }),
    ...(labelled ? [words('rewards')] : []),
    words('request'),
  ];
  const lines = memory.map(
    ({ reward, ...entry }) => words('entry', entry) + (reward === undefined ? '' : words('reward', { reward })),
  );
  const past = memory.length > 0 ? [words('past'), ...lines, ''] : [];
  return {
    messages: [
      { role: 'system', content: system.join(' ') },
      { role: 'user', content: [...past, words('new', { input })].join('\n') },
    ],
  };
}

/** The one choice that a reply names as a whole word. The longest is tried first, so "not spam" does not name "spam". */
export function readChoice(reply: string, choices: string[]): string | null {
  const longest = choices.toSorted((a, b) => b.length - a.length);
  const groups = longest.map((choice) => `(${choice.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')})`);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${groups.join('|')})(?![\\p{L}\\p{N}])`, 'giu');
  const named = new Set(
    [...reply.normalize().matchAll(pattern)].map((match) => longest[match.slice(1).findIndex(Boolean)]),
  );
  return named.size === 1 ? [...named][0] : null;
}
