/** What the formats that can be rewritten share. */
import type { Item } from '../json.ts';
import type { Edit } from './format.ts';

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
