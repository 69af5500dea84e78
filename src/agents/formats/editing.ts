/** What the formats that can be rewritten share. */
import type { JsonObject } from '../json.ts';
import type { Edit } from './format.ts';

export function notesOf(sources: JsonObject[], edits: Map<JsonObject, Edit>): string[] {
  return sources.flatMap((source) => {
    const edit = edits.get(source);
    return edit?.drop && edit.note ? [edit.note] : [];
  });
}

/** The sources that stay, with `change` applied to those whose text is edited. */
export function surviving(
  sources: JsonObject[],
  edits: Map<JsonObject, Edit>,
  change: (source: JsonObject, text: string) => JsonObject,
): JsonObject[] {
  return sources.flatMap((source) => {
    const edit = edits.get(source);
    return edit ? (edit.drop ? [] : [change(source, edit.text)]) : [source];
  });
}

/** Cuts a list where `together` stops holding between neighbours. */
export function runsOf(
  items: JsonObject[],
  together: (item: JsonObject, before: JsonObject) => boolean,
): JsonObject[][] {
  const runs: JsonObject[][] = [];
  for (const [index, item] of items.entries()) {
    if (index > 0 && together(item, items[index - 1])) runs[runs.length - 1].push(item);
    else runs.push([item]);
  }
  return runs;
}
