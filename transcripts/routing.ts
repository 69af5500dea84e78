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

/** Choices that a sentence also uses as plain words, as in "a billing question" or "no way to tell". */
const EVERYDAY = /^(a|an|i|no|none|other|any|all|both|one|it|us|in|on|off|out|up|to|or|and)$/i;
const GOES_ON = /^(['’-]| +(?!(is|because|since)\b))[\p{L}\p{N}]/iu;
const DENIED = /(\b(not|never|neither|nor)|n['’]t) +((a|an|the) +)?[*"'`]*$|\bnon[- ]$/i;

/** Whether `word`, which spells a choice, is meant as that choice where it stands between these texts. */
function isNamed(choice: string, before: string, word: string, after: string): boolean {
  if (DENIED.test(before)) return false;
  // A part of "I'm" or of "2.5".
  if (/\p{L}['’]$|\d\.$/u.test(before) || (/\d$/.test(word) && /^\.\d/.test(after))) return false;
  const opensSentence = /(^|[.!?:\n])[^\p{L}\p{N}]*$/u.test(before);
  if (/^\p{L}$/u.test(word) && word !== choice) return opensSentence && !/[\p{L}\p{N}]/u.test(after);
  // Inside a sentence, only a name has a capital, and the word "I".
  const isCapitalName = !opensSentence && word !== 'I' && /^\p{Lu}/u.test(word);
  return !EVERYDAY.test(word) || isCapitalName || !GOES_ON.test(after);
}

/** The one choice that a reply names as a whole word. The longest is tried first, so "not spam" does not name "spam". */
export function readChoice(reply: string, choices: string[]): string | null {
  const text = reply.normalize();
  const longest = choices.toSorted((a, b) => b.length - a.length);
  const groups = longest.map((choice) => `(${choice.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')})`);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${groups.join('|')})(?![\\p{L}\\p{N}])`, 'giu');
  const named = new Set<string>();
  for (const match of text.matchAll(pattern)) {
    const [word, ...byChoice] = match;
    const choice = longest[byChoice.findIndex(Boolean)];
    if (isNamed(choice, text.slice(0, match.index), word, text.slice(match.index + word.length))) named.add(choice);
  }
  return named.size === 1 ? [...named][0] : null;
}
