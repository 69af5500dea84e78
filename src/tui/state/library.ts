/** The library's keys. */
import { arrange, type LibraryEntry, libraryOrders } from '../../store/library.ts';
import { cycle, edited } from './form.ts';
import { pause } from './playback.ts';
import { changePlayback, type Library, type State, withEffect } from './state.ts';

export const listedIn = ({ entries, query, order }: Library): LibraryEntry[] => arrange(entries, query, order);
export const selectedIn = (library: Library): LibraryEntry | undefined => listedIn(library)[library.selected];

export function openLibrary(state: State, start: Partial<Library> = {}): State {
  const usual: Library = { entries: [], query: '', order: 'newest', selected: 0, filtering: false };
  const library = { ...usual, ...state.library, ...start };
  const opened: State = { ...changePlayback(state, pause), library, overlay: { kind: 'library' } };
  return withEffect(opened, { type: 'listLibrary', folder: library.folder });
}

export function moveSelection(library: Library, by: number): Library {
  return { ...library, selected: Math.max(0, Math.min(listedIn(library).length - 1, library.selected + by)) };
}

export function withNextOrder(library: Library): Library {
  return { ...library, order: cycle(libraryOrders, library.order), selected: 0 };
}

export function pressInFilter(library: Library, key: string): Library {
  const filtering = !['enter', 'escape', 'down', 'up'].includes(key);
  return { ...library, filtering, query: key === 'escape' ? '' : edited(library.query, key), selected: 0 };
}
