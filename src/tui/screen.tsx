/** The whole screen as a function of the arena's state and the terminal's size. */

import type { ReactElement } from 'react';
import { range } from '../core/lists.ts';
import { type Area, Block } from './draw/block.tsx';
import { Box, renderToString } from './draw/ink.ts';
import { type Line, span, wrapWords } from './draw/line.ts';
import { type Look, LookContext } from './draw/look.ts';
import { footer, gameTitle, measuresLine, routingMeasures, routingTitle, timeline, titleLine } from './panels/bars.ts';
import { ContextPanel } from './panels/context.tsx';
import { scopesOf } from './state/actions.ts';
import type { Arena } from './state/arena.ts';
import type { Size } from './terminal.ts';
import { FormView } from './views/form.tsx';
import { HelpView } from './views/help.tsx';
import { LaneView } from './views/lane.tsx';
import { LanesView } from './views/lanes.tsx';
import { LibraryView } from './views/library.tsx';
import { LoadingView } from './views/loading.tsx';
import { ProbeView } from './views/probe.tsx';
import { RoutingView } from './views/routing.tsx';

const SMALLEST: Size = { columns: 80, rows: 24 };

function Body({ arena, ...area }: Area & { arena: Arena }): ReactElement {
  const { overlay, show, models } = arena;
  if (overlay?.kind === 'help') return <HelpView {...area} />;
  if (overlay?.kind === 'library') return <LibraryView library={overlay} {...area} />;
  const form =
    overlay?.kind === 'form' ? (room: Area): ReactElement => <FormView form={overlay.form} {...room} /> : undefined;
  if (!show || models.loading) return form?.(area) ?? <LoadingView loading={models.loading} {...area} />;
  if (show.kind === 'routing') return form?.(area) ?? <RoutingView show={show} {...area} />;
  if (overlay?.kind === 'probe') return <ProbeView result={overlay.result} {...area} />;
  const lane = show.current;
  if (overlay?.kind === 'context')
    return <ContextPanel segments={lane.context} turn={lane.turn} scroll={overlay} {...area} />;
  if (!show.open && !form) return <LanesView show={show} {...area} />;
  return <LaneView reasons={show.reasons} lane={lane} harness={show.harness} lower={form} {...area} />;
}

/** Two lines: the measures and the timeline, unless there is something to say. */
function statusLines(arena: Arena, width: number): Line[] {
  const { show, overlay, message, goingOn } = arena;
  const stopped =
    show?.player.finished && show.player.error instanceof Error ? `Stopped: ${show.player.error.message}` : undefined;
  const word = message ?? stopped ?? (goingOn ? 'The next game starts in a moment. Space stays here.' : undefined);
  const said = word
    ? wrapWords(word, width - 2, 'warn')
        .slice(0, 4)
        .map((line) => [' ', ...line])
    : [];
  if (!show || overlay?.kind === 'library') return said;
  const [measures, track] =
    show.kind === 'routing'
      ? [routingMeasures(show), timeline(show.player, width)]
      : [measuresLine(show, show.open ? show.current : undefined, width), timeline(show.player, width)];
  return [said[0] && !goingOn ? said[0] : measures, (goingOn ? said[0] : said[1]) ?? track];
}

function Screen({ arena, width, height }: Area & { arena: Arena }): ReactElement {
  if (width < SMALLEST.columns || height < SMALLEST.rows) {
    const text = `The terminal is ${width}×${height}, and Backfire needs ${SMALLEST.columns}×${SMALLEST.rows}. Make it larger, or press q to quit.`;
    return <Block lines={wrapWords(text, width)} width={width} height={height} />;
  }
  const { show, overlay } = arena;
  const title =
    show && overlay?.kind !== 'library'
      ? show.kind === 'routing'
        ? routingTitle(show, width)
        : gameTitle(show, width)
      : titleLine([[span('do models repeat the move that just failed?', 'dim')]], [], width);
  const below = [...statusLines(arena, width), footer(scopesOf(arena), overlay !== undefined, width)];
  return (
    <Box flexDirection="column">
      <Block lines={[title]} width={width} height={1} />
      <Body arena={arena} width={width} height={height - 1 - below.length} />
      <Block lines={below} width={width} height={below.length} />
    </Box>
  );
}

/** One string for each row. Ink lays the frame out; writing it is left to the caller, who sends only what changed. */
export function drawFrame(arena: Arena, { columns, rows }: Size, look: Look): string[] {
  const screen = (
    <LookContext value={look}>
      <Screen arena={arena} width={columns} height={rows} />
    </LookContext>
  );
  const lines = renderToString(screen, { columns }).split('\n');
  return range(rows).map((row) => lines[row] ?? '');
}
