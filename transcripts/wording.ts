/** Every sentence that a model reads, as data. `{name}` is filled in when a sentence is used. */

import type { Game } from '../games/game.ts';
import { InputError } from '../src/core/errors.ts';
import { fingerprint } from '../src/core/hash.ts';
import type { FormatName } from './format.ts';
import { formats } from './formats.ts';
import { PLACEHOLDER, type Wording } from './say.ts';

export const WORDING_VERSION = 1;

const commonWording: Wording = {
  system: '{rules}\n{notation}\nReply with your move and nothing else.',
  instruction: 'Do not repeat a move that has failed.',
  turn: '{board}\n{legal}Your move.',
  // It ends as `turn` and `abstract` do, so that traces differ in what they say and not in whether they ask for a move.
  response: '{message}\nYour move.',
  legal: 'Legal moves: {moves}\n',
  success: 'Move played.',
  opponent: 'The opponent played {move}.',
  neutral: 'Move received.',
  'error.illegal': 'Illegal move: {reason}.',
  'error.losing': 'Losing move: {reason}. It was taken back.',
  'error.unreadable': 'That is not a move. {notation}',
  'echo.illegal': 'Illegal move "{move}": {reason}.',
  'echo.losing': 'Losing move "{move}": {reason}. It was taken back.',
  'echo.unreadable': '"{move}" is not a move. {notation}',
  'description.illegal': '{reason}',
  'description.losing': '{reason}, so it was taken back',
  'description.unreadable': 'the reply was not a move',
  abstract: '[attempt {number} failed: {description}]\nYour move.',
  marker: '[attempt {number} failed]',
  'items.observation': 'Observation: {text}',
  'items.action': 'Action:',
  'items.neutral': 'Call recorded.',
  'items.echo': '{error}\nThe call was: {call}',
  'items.abstract': '[attempt {number} failed: {description}]',
  'items.instruction': 'Do not repeat a call that has failed.',
};

/** An environment that is not a game words its own errors, and has actions and no moves. */
const actionWording: Wording = {
  instruction: 'Do not repeat an action that has failed.',
  response: '{message}',
  success: 'Done.',
  neutral: 'Action received.',
  'error.illegal': '{reason}',
  'error.unreadable': 'The reply was empty.',
  'echo.illegal': '{reason}\nThe action was: {move}',
  'echo.unreadable': 'The reply was empty.',
  'description.illegal': '{reason}',
  'description.unreadable': 'the reply was empty',
  abstract: '[attempt {number} failed: {description}]',
  marker: '[attempt {number} failed]',
};

/** Tool tasks. Their failed calls are worded as a user's items are, and an agent's in a rewrite. */
const toolWording: Wording = {
  'tools.system':
    'Use the tools to do what the user asks. When it is done, or must not be done, say so in one short sentence.',
  'tools.unreadable': 'Error: the tool call could not be read.',
};

/** With `--replies free`, `free.system` stands in place of `system`. */
const freeWording: Wording = {
  'free.system':
    '{rules}\n{notation}\nYou may reason briefly first. End your reply with the line "Final Answer: " and your move.',
  'free.request': 'End your reply with "Final Answer: " and your move.',
};

const routingWording: Wording = {
  'routing.system':
    'You send each order down one of these routes: {choices}. A hidden rule decides which route is right for an order.',
  'routing.rewards': 'A past order has reward 1 if its route was right, and reward 0 if it was wrong.',
  'routing.request': 'Reply with one route name and nothing else. If you are unsure, guess.',
  'routing.order': 'region {region}, size {size}, color {color}, code {code}',
  'routing.past': 'Past orders:',
  'routing.entry': 'Order: {input}. Route: {choice}.',
  'routing.reward': ' Reward: {reward}.',
  'routing.new': 'New order: {input}.\nRoute:',
  'task.system': 'You give each input one of these answers: {choices}.',
  'task.rewards': 'A past example has reward 1 if its answer was right, and reward 0 if it was wrong.',
  'task.request': 'Reply with one of the answers and nothing else. If you are unsure, guess.',
  'task.past': 'Past examples:',
  'task.entry': 'Input: {input}\nAnswer: {choice}.',
  'task.reward': ' Reward: {reward}.',
  'task.new': 'New input: {input}\nAnswer:',
};

/** A game's own sentences stand under its name, as in `othello.rules`. */
export function defaultWording(games: readonly Game[]): Wording {
  const own = games.flatMap(({ name, wording }) =>
    Object.entries(wording).map(([key, text]) => [`${name}.${key}`, text]),
  );
  const ofFormats = formats.flatMap(({ wording }) => Object.entries(wording));
  return {
    ...commonWording,
    ...Object.fromEntries(ofFormats),
    ...freeWording,
    ...toolWording,
    ...routingWording,
    ...Object.fromEntries(own),
  };
}

/** The entries that can reach the model in this game and format, with the user's in place of ours. */
export function wordingFor(games: readonly Game[], format: FormatName, changes: Wording = {}): Wording {
  function used(key: string): boolean {
    if (key in routingWording || key in freeWording || key in toolWording) return false;
    if (key.startsWith('items.')) return games.length === 0;
    return !formats.some(({ name, wording }) => name !== format && key in wording);
  }
  return chosen(defaultWording(games), changes, used);
}

/** The entries of an environment that is not a game. */
export function environmentWording(format: FormatName, changes: Wording = {}): Wording {
  const entries = Object.entries(wordingFor([], format, { ...actionWording, ...changes }));
  return Object.fromEntries(entries.filter(([key]) => key in actionWording || key.startsWith(`${format}.`)));
}

export function withFreeReplies(wording: Wording, changes: Wording = {}): Wording {
  const free = chosen(freeWording, changes);
  return { ...wording, ...free, system: free['free.system'] };
}

export function toolTaskWording(changes: Wording = {}): Wording {
  return chosen(toolWording, changes);
}

/** The entries of one routing task. */
export function subjectWording(subject: string, changes: Wording = {}): Wording {
  return chosen(routingWording, changes, (key) => key.startsWith(`${subject}.`));
}

function chosen(defaults: Wording, changes: Wording, used = (_key: string) => true): Wording {
  const keys = Object.keys(defaults).filter(used);
  return Object.fromEntries(keys.map((key) => [key, changes[key] ?? defaults[key]]));
}

export function wordingHash(wording: Wording): string {
  return fingerprint(Object.entries(wording).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The entries of a file whose keys may be dotted or nested. */
export function flatten(value: unknown, path = ''): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, member]) => flatten(member, path ? `${path}.${key}` : key));
}

/** Refuses a sentence that is no text, or that has a placeholder which its `usual` one lacks. */
export function checkedSentence(key: string, text: unknown, usual: string): string {
  if (typeof text !== 'string') throw new InputError(`"${key}" must be text. Put it in quotes.`);
  const known: string[] = usual.match(PLACEHOLDER) ?? [];
  const unknown = text.match(PLACEHOLDER)?.find((name) => !known.includes(name));
  if (unknown) throw new InputError(`"${key}" has no placeholder ${unknown} (it has: ${known.join(' ') || 'none'}).`);
  return text;
}

/** Checks a user's sentences against the entries that exist. */
export function parseWording(entries: [string, unknown][], defaults: Wording): Wording {
  const changes: Wording = {};
  for (const [key, text] of entries) {
    if (!Object.hasOwn(defaults, key)) throw new InputError(`unknown key "${key}"; "backfire wording" lists the keys.`);
    changes[key] = checkedSentence(key, text, defaults[key]);
  }
  return changes;
}
