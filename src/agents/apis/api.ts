/** One vendor's way of writing down a conversation with tools. */
import { restoreLongIntegers } from '../integers.ts';

export type Item = Record<string, unknown>;

/** What a message holds, in order. `source` is the very object, by which an edit finds it again. */
export type Piece =
  | { kind: 'text'; role: 'system' | 'user' | 'assistant'; text: string }
  | { kind: 'built-in' }
  | { kind: 'call'; source: Item; id: string; name: string; arguments: string }
  | {
      kind: 'result';
      source: Item;
      id: string;
      text: string;
      /** The format's own word, where it has one. */
      isError?: boolean;
    };

/** What becomes of a call or a result. One that has no edit stays as it is. */
export type Edit = { drop: true; note?: string } | { drop: false; text: string };

export interface Api {
  name: 'openai-chat' | 'openai-responses' | 'anthropic' | 'inspect';
  /** Whether this message could only be this API's. */
  recognizes(message: Item): boolean;
  read(message: Item): Piece[];
  /** Gives new messages, and changes none of the old. A note becomes a user's turn after the results of its own turn. */
  edit(messages: Item[], edits: Map<Item, Edit>): Item[];
}

export const isItem = (value: unknown): value is Item =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const itemsIn = (value: unknown): Item[] => (Array.isArray(value) ? value.filter(isItem) : []);
export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : restoreLongIntegers(JSON.stringify(value) ?? '');

/** The text of a string, or of a list of parts. Images and thoughts have none. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return content === null ? '' : asText(content);
  return itemsIn(content)
    .flatMap(({ text }) => (typeof text === 'string' ? [text] : []))
    .join('\n');
}

export function spoken({ role, content }: Item): Piece[] {
  const text = textOf(content);
  const known = role === 'developer' ? 'system' : role;
  return text && (known === 'system' || known === 'user' || known === 'assistant')
    ? [{ kind: 'text', role: known, text }]
    : [];
}

export function notesOf(sources: Item[], edits: Map<Item, Edit>): string[] {
  return sources.flatMap((source) => {
    const edit = edits.get(source);
    return edit?.drop && edit.note ? [edit.note] : [];
  });
}

/** The sources that stay, with `change` applied to those whose text is edited. */
export function surviving(
  sources: Item[],
  edits: Map<Item, Edit>,
  change: (source: Item, text: string) => Item,
): Item[] {
  return sources.flatMap((source) => {
    const edit = edits.get(source);
    return edit ? (edit.drop ? [] : [change(source, edit.text)]) : [source];
  });
}

/** Cuts a list where `together` stops holding between neighbours. */
export function runsOf(items: Item[], together: (item: Item, before: Item) => boolean): Item[][] {
  const runs: Item[][] = [];
  for (const [index, item] of items.entries()) {
    if (index > 0 && together(item, items[index - 1])) runs[runs.length - 1].push(item);
    else runs.push([item]);
  }
  return runs;
}
