/** The whole screen, as a function of the state. */

import chalk from 'chalk';
import { Box, renderToString } from 'ink';
import type { ReactElement } from 'react';
import { range } from '../core/lists.ts';
import { Paragraph } from './components/words.tsx';
import type { Area } from './draw/cells.ts';
import { type Look, LookContext } from './draw/look.ts';
import { ContextPanel } from './panels/context.tsx';
import { Footer } from './panels/footer.tsx';
import { StatusLines, statusHeight } from './panels/status.tsx';
import { TitleLine } from './panels/title.tsx';
import { laneInView } from './state/show.ts';
import type { Size, State } from './state/state.ts';
import { rowsOf } from './terminal/frames.ts';
import { AgentView } from './views/agent.tsx';
import { ChartsView } from './views/charts.tsx';
import { EditorView } from './views/editor.tsx';
import { FormView } from './views/form.tsx';
import { HelpView } from './views/help.tsx';
import { LaneView } from './views/lane.tsx';
import { LanesView } from './views/lanes.tsx';
import { LibraryView } from './views/library.tsx';
import { LoadingView } from './views/loading.tsx';
import { ProbeView } from './views/probe.tsx';
import { RoutingView } from './views/routing.tsx';
import { TourView } from './views/tour.tsx';
import { WhyView } from './views/why.tsx';

const SMALLEST: Size = { columns: 80, rows: 24 };

function Body({ state, ...area }: Area & { state: State }): ReactElement {
  const { overlay, show, library, loading, tour } = state;
  if (overlay?.kind === 'help') return <HelpView state={state} {...area} />;
  if (overlay?.kind === 'library' && library) return <LibraryView library={library} {...area} />;
  if (overlay?.kind === 'editor' && show?.kind === 'game')
    return <EditorView show={show} editor={overlay} loading={loading} {...area} />;
  const form =
    overlay?.kind === 'form' ? (room: Area): ReactElement => <FormView form={overlay.form} {...room} /> : undefined;
  if (!show || loading) return form?.(area) ?? <LoadingView loading={loading} introduces={!show} {...area} />;
  const unit = show.kind === 'agent' ? 'call' : 'turn';
  if (overlay?.kind === 'probe') return <ProbeView result={overlay.result} unit={unit} {...area} />;
  if (overlay?.kind === 'why') return <WhyView why={overlay.result} back={overlay.back} unit={unit} {...area} />;
  if (show.kind === 'agent') return form?.(area) ?? <AgentView show={show} {...area} />;
  if (show.kind === 'routing') return form?.(area) ?? <RoutingView show={show} {...area} />;
  if (overlay?.kind === 'charts') return <ChartsView show={show} {...area} />;
  if (overlay?.kind === 'context') {
    const { context, turn } = laneInView(show);
    return <ContextPanel segments={context} turn={turn} back={overlay.back} {...area} />;
  }
  if (form) return <LaneView show={show} lower={form} {...area} />;
  if (tour) return <TourView tour={tour} show={show} {...area} />;
  return show.open ? <LaneView show={show} {...area} /> : <LanesView show={show} explains {...area} />;
}

export function Screen({ state, look }: { state: State; look: Look }): ReactElement {
  const { columns, rows } = state.size;
  if (columns < SMALLEST.columns || rows < SMALLEST.rows) {
    const needs = `${SMALLEST.columns}×${SMALLEST.rows}`;
    return (
      <Paragraph>{`The terminal is ${columns}×${rows}, and Backfire needs ${needs}. Make it larger, or press q to quit.`}</Paragraph>
    );
  }
  const height = rows - 2 - statusHeight(state);
  return (
    <LookContext value={look}>
      <Box flexDirection="column" width={columns} height={rows}>
        <TitleLine state={state} />
        <Box height={height} flexShrink={0} overflowY="hidden">
          <Body state={state} width={columns} height={height} />
        </Box>
        <StatusLines state={state} />
        <Footer state={state} />
      </Box>
    </LookContext>
  );
}

/** One string for each row, with no terminal: for a cast, a picture or a test. */
export function drawFrame(state: State, look: Look): string[] {
  chalk.level = look.colours;
  const frame = renderToString(<Screen state={state} look={look} />, { columns: state.size.columns });
  const lines = rowsOf(frame, look);
  return range(state.size.rows).map((row) => lines[row] ?? '');
}
