import { Box } from 'ink';
import type { ReactElement } from 'react';
import { attemptsOf } from '../../core/lane.ts';
import { plural } from '../../core/text.ts';
import { explainFailure } from '../../report/explanation.ts';
import { libraryColumns } from '../../report/library.ts';
import type { LibraryEntry } from '../../store/library.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Paragraph, Sentences, Words } from '../components/words.tsx';
import { boardSize } from '../draw/board.ts';
import type { Area } from '../draw/cells.ts';
import { asManyAsFit, textWidth, wrappedLines } from '../draw/text.ts';
import { BoardPicture } from '../panels/board.tsx';
import { listedIn, selectedIn } from '../state/library.ts';
import type { Library } from '../state/state.ts';

/** What sets an episode apart from a plain one in the chat format. */
function marksOf({ parent, format }: LibraryEntry): string {
  return [parent && 'fork', format !== 'chat' && format].filter(Boolean).join(' ');
}

function lanesOf({ harness }: LibraryEntry): string {
  return harness.includes(',') ? plural(harness.split(',').length, 'lane') : harness;
}

/** The later ones are left out where there is no room. */
const ORDER = ['saved', 'game', 'harness', 'kind', 'repeats', 'model', 'seed', 'outcome'];
const COLUMNS = ORDER.map(
  (name) =>
    [{ heading: 'harness', of: lanesOf }, { heading: 'kind', of: marksOf }, ...libraryColumns].find(
      ({ heading }) => heading === name,
    ) as (typeof libraryColumns)[number],
);
const WIDEST_COLUMN = 26;

function List({ library, width, height }: Area & { library: Library }): ReactElement {
  const listed = listedIn(library);
  const count = height - 1;
  const first = Math.max(0, Math.min(library.selected - Math.floor(count / 2), listed.length - count));
  const shown = listed.slice(first, first + count);
  const sized = COLUMNS.map((column) => {
    const texts = [column.heading, ...shown.map(column.of)];
    return { ...column, width: Math.min(WIDEST_COLUMN, Math.max(...texts.map(textWidth))) + 1 };
  });
  const columns = asManyAsFit(sized, (column) => column.width + 1, width);
  return (
    <>
      <Inline paddingLeft={2}>
        {columns.map(({ heading, width: own }) => (
          <Words key={heading} tone="dim" width={own}>
            {heading}
          </Words>
        ))}
      </Inline>
      {shown.map((entry, index) => {
        const isChosen = first + index === library.selected;
        const style = { bold: isChosen, tone: isChosen ? 'accent' : undefined } as const;
        return (
          <Inline key={entry.path}>
            <Words {...style}>{isChosen ? '▸' : ' '}</Words>
            {entry.error ? (
              <Words tone="bad" grows>{`unreadable: ${entry.path.split(/[/\\]/).at(-1)}`}</Words>
            ) : (
              columns.map(({ heading, of, width: own }) => (
                <Words key={heading} width={own} {...style} {...(heading === 'kind' && { tone: 'warn' })}>
                  {of(entry)}
                </Words>
              ))
            )}
          </Inline>
        );
      })}
    </>
  );
}

function Preview({ library, ...area }: Area & { library: Library }): ReactElement {
  const { width, height } = inside(area);
  const entry = selectedIn(library);
  if (!entry || entry.error) {
    return (
      <Panel title="preview" {...area}>
        <Paragraph tone={entry ? 'bad' : 'dim'}>{entry?.error ?? 'No episode matches.'}</Paragraph>
      </Panel>
    );
  }
  const lane = library.preview?.path === entry.path ? library.preview.lane : undefined;
  const board = lane?.board ? boardSize(lane.board, { width: Math.round(width * 0.4), height }).width + 2 : 0;
  const failure = lane && attemptsOf(lane).find(({ failed, inherited }) => failed && !inherited);
  const room = width - board;
  const sentences = [
    `${entry.model} played ${plural(entry.turns, 'turn')} under ${entry.harness.replaceAll(',', ', ')}.`,
    ...(entry.parent ? [`It is a fork of ${entry.parent}.`] : []),
    ...(failure ? explainFailure(failure, false) : []),
  ];
  const path = Math.min(height - 2, wrappedLines(entry.path, room).length);
  return (
    <Panel title="preview: how it ends" {...area}>
      <Box>
        {lane && <BoardPicture lane={lane} width={board} height={height} />}
        <Box flexDirection="column" width={room} height={height} justifyContent="space-between">
          <Sentences sentences={sentences} width={room} height={height - path} />
          <Paragraph tone="dim">{entry.path}</Paragraph>
        </Box>
      </Box>
    </Panel>
  );
}

export function LibraryView({ library, width, height }: Area & { library: Library }): ReactElement {
  const { query, order, filtering } = library;
  const preview = Math.max(11, Math.round(height * 0.5));
  const area = { width, height: height - preview };
  const room = inside(area);
  const hint = 'words, game:, model:, harness:, repeats:N';
  return (
    <Box flexDirection="column">
      <Panel title={`library: ${plural(listedIn(library).length, 'episode')}`} tone="accent" {...area}>
        <Inline>
          <Words tone="dim">sort</Words>
          <Words bold>{order}</Words>
          <Words tone="dim">{'  filter'}</Words>
          <Words tone={query ? 'warn' : undefined} bold grows>
            {filtering ? `${query}_` : query || 'none'}
          </Words>
          {filtering && !query && <Words tone="dim">{hint}</Words>}
        </Inline>
        <List library={library} width={room.width} height={room.height - 1} />
      </Panel>
      <Preview library={library} width={width} height={preview} />
    </Box>
  );
}
