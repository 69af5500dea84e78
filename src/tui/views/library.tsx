import type { ReactElement } from 'react';
import { plural } from '../../core/text.ts';
import { libraryColumns } from '../../report/library.ts';
import { arrange, type LibraryEntry } from '../../store/library.ts';
import type { Area } from '../draw/block.tsx';
import { bold, dim, fit, type Line, span, wrapWords } from '../draw/line.ts';
import { inside, Panel } from '../draw/panel.tsx';
import type { LibraryState } from '../state/arena.ts';

export function LibraryView({ library, ...area }: Area & { library: LibraryState }): ReactElement {
  const { width, height } = inside(area);
  const { query, order, selected, filtering } = library;
  const listed = arrange(library.entries, query, order);
  const spare = Math.min(60, width - 76);
  const widths = [
    12,
    9,
    13 + Math.floor(spare * 0.55),
    22 + Math.floor(spare * 0.15),
    5,
    8,
    5 + Math.floor(spare * 0.3),
  ].slice(0, spare > 20 ? 7 : 6);
  const cells = (texts: string[]): Line => widths.flatMap((each, column) => [...fit([texts[column]], each - 1), ' ']);
  const row = (entry: LibraryEntry, chosen: boolean): Line => {
    const line = entry.error
      ? [`unreadable: ${entry.path.split(/[/\\]/).at(-1)}`]
      : cells(libraryColumns.map(({ of }) => of(entry)));
    return fit([chosen ? '▸ ' : '  ', ...line], width).map((part) => ({
      ...part,
      inverse: chosen,
      tone: entry.error ? 'bad' : undefined,
    }));
  };
  const count = height - 5;
  const first = Math.max(0, Math.min(selected - (count >> 1), listed.length - count));
  const rows = listed.slice(first, first + count).map((entry, index) => row(entry, first + index === selected));
  const current = listed[selected];
  const about =
    current?.error ??
    (current ? `${current.path}${current.parent ? `, a fork of ${current.parent}` : ''}` : 'No episode matches.');
  const hint = filtering ? '  words, game:, model:, harness:, repeats:N' : '';
  const lines: Line[] = [
    [
      dim('sort '),
      bold(order),
      dim('   filter '),
      bold(query, 'warn'),
      span(filtering ? '_' : query ? '' : 'none'),
      dim(hint),
    ],
    fit(['  ', ...cells(libraryColumns.map(({ heading }) => heading))], width).map((part) => ({
      ...part,
      tone: 'dim',
    })),
    ...rows,
    ...Array(count + 1 - rows.length).fill([]),
    ...wrapWords(about, width, current?.error ? 'bad' : 'dim'),
  ];
  return <Panel title={`library: ${plural(listed.length, 'episode')}`} tone="accent" lines={lines} {...area} />;
}
