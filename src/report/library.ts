import { isShipped, type LibraryEntry } from '../store/library.ts';
import { shortModel } from './names.ts';
import { textTable } from './text-table.ts';

/** The local time, as month, day, hour and minute. */
function when({ savedAt }: LibraryEntry): string {
  return new Date(savedAt).toLocaleString('sv').slice(5, 16);
}

export const libraryColumns: { heading: string; of(entry: LibraryEntry): string }[] = [
  { heading: 'saved', of: (entry) => (isShipped(entry) ? 'shipped' : when(entry)) },
  { heading: 'game', of: ({ game }) => game },
  {
    heading: 'harness',
    of: ({ harness }) => (harness.includes(',') ? `${harness.split(',').length} lanes: ${harness}` : harness),
  },
  { heading: 'model', of: ({ model }) => model.split(',').map(shortModel).join(',') },
  { heading: 'seed', of: ({ seed }) => `${seed}` },
  { heading: 'repeats', of: ({ repeats, failures }) => (failures > 0 ? `${repeats}/${failures}` : '') },
  { heading: 'outcome', of: ({ outcome }) => outcome },
];

export function libraryTable(entries: LibraryEntry[]): string {
  const headings = [...libraryColumns.map(({ heading }) => heading), 'file'];
  const rows = entries
    .filter(({ error }) => !error)
    .map((entry) => [...libraryColumns.map(({ of }) => of(entry)), entry.path]);
  const faults = entries.flatMap(({ error }) => (error ? [`unreadable: ${error}`] : []));
  return [rows.length > 0 ? textTable([headings, ...rows], headings.length) : 'No episodes.', ...faults].join('\n');
}
