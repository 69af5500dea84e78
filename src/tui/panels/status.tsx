/** The lines below the panels: the measures and the timeline, or a message in their place. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { describeEngine, isServed, type ModelInfo, modelOfLane } from '../../core/events.ts';
import { range } from '../../core/lists.ts';
import { mostlyUnreadable, tally } from '../../core/measures.ts';
import { rightCount } from '../../store/routing-log.ts';
import { Picture } from '../components/picture.tsx';
import { Inline, Paragraph, Words } from '../components/words.tsx';
import { joined, type Stroke } from '../draw/cells.ts';
import type { Tone } from '../draw/look.ts';
import { textWidth, wrappedLines } from '../draw/text.ts';
import { type AgentShow, shownMoments } from '../state/agent.ts';
import { isGoingOn } from '../state/episodes.ts';
import { isAtHead, isFinished, type Playback } from '../state/playback.ts';
import { type GameShow, laneInView, pacingOf, type RoutingShow, type Show } from '../state/show.ts';
import type { State } from '../state/state.ts';
import { type Phrase, Phrases } from './title.tsx';

/** A narrow screen has room for the precision alone. */
function engineOf(info: ModelInfo, width: number): string {
  if (!isServed(info)) return `float32 ${info.device}`;
  const whole = describeEngine(info);
  return whole.length <= width - 60 ? whole : (info.server?.precision ?? 'precision unknown');
}

const LEGEND = ['✓ legal', '✗ illegal', '↻ a repeat', '? unreadable', '! losing'];
const CALL_LEGEND = ['✓ a call worked', '✗ it failed', '↻ a repeat', '■ the model stopped'];

function gameMeasures(show: GameShow): Phrase[] {
  const { task } = laneInView(show);
  if (!show.open) return (task?.tools ? CALL_LEGEND : LEGEND).map((text) => ({ text, tone: 'dim' }));
  const { attempts, failures, repeats, repeatsHere, unreadable, losing } = tally(laneInView(show));
  return [
    mostlyUnreadable({ attempts, unreadable })
      ? { text: 'most replies are unreadable', tone: 'warn', bold: true }
      : { text: `repeats ${repeats}/${failures}`, tone: repeats > 0 ? 'bad' : undefined, bold: true },
    { text: `${task ? 'failed' : 'illegal'} ${failures}/${attempts}` },
    { text: `unreadable ${unreadable}`, tone: 'dim' },
    ...(task ? [] : [{ text: `losing ${losing}`, tone: 'dim' } as const]),
    { text: `repeats ${task ? 'with nothing changed' : 'at the same position'} ${repeatsHere}`, tone: 'dim' },
  ];
}

function routingMeasures({ header, playback: { state } }: RoutingShow): Phrase[] {
  return [
    ...header.lanes.map(({ labels }, lane) => ({
      text: `${labels} ${rightCount(state[lane])}/${state[lane].length} right`,
      bold: true,
    })),
    { text: 'only the rewards differ', tone: 'dim' },
  ];
}

function agentMeasures(show: AgentShow): Phrase[] {
  const calls = shownMoments(show).filter((moment) => moment.kind === 'call');
  const failures = calls.filter(({ failure }) => failure).length;
  const repeats = calls.filter(({ failure }) => failure?.repeat).length;
  return [
    { text: `repeats ${repeats}/${failures}`, tone: repeats > 0 ? 'bad' : undefined, bold: true },
    { text: `failed ${failures}/${calls.length}` },
    { text: `calls in loops ${calls.filter(({ loop }) => loop).length}`, tone: 'dim' },
    ...(show.file.proxy?.tally ?? []).map((text): Phrase => ({ text, tone: 'accent' })),
  ];
}

function measuresOf(show: Show): Phrase[] {
  if (show.kind === 'agent') return agentMeasures(show);
  return show.kind === 'game' ? gameMeasures(show) : routingMeasures(show);
}

function Measures({ show, width }: { show: Show; width: number }): ReactElement {
  const right =
    show.kind === 'game'
      ? `seed ${show.header.settings.seed} · ${engineOf(modelOfLane(show.header, show.lane), width)}`
      : '';
  return (
    <Inline paddingLeft={1}>
      <Phrases phrases={measuresOf(show)} width={width - 4 - textWidth(right)} />
      <Words tone="dim" grows right>
        {right}
      </Words>
    </Inline>
  );
}

function statusOf({ kind, playback }: { kind: Show['kind']; playback: Playback<unknown, unknown> }): {
  text: string;
  tone: Tone;
} {
  const pace = playback.speed === 1 ? '' : ` ${playback.speed}×`;
  if (isFinished(playback)) return { text: 'ended', tone: 'dim' };
  if (playback.paused) return { text: `‖ paused${pace}`, tone: 'warn' };
  if (isAtHead(playback) && kind === 'agent') return { text: '● listening', tone: 'good' };
  return isAtHead(playback)
    ? { text: `… thinking${pace}`, tone: 'accent' }
    : { text: `► playing${pace}`, tone: 'good' };
}

const COUNT_WIDTH = 20;
const STATUS_WIDTH = 16;

/** A bar of how far the episode has come, red where something failed, and in words which failure this is. */
function Timeline({ show, width }: { show: Show; width: number }): ReactElement {
  const playback: Playback<unknown, unknown> = show.playback;
  const { events, cursor } = playback;
  const { isFailure } = pacingOf(show);
  const length = width - COUNT_WIDTH - STATUS_WIDTH - 3;
  const placeOf = (index: number): number =>
    Math.min(length - 1, Math.floor((index / Math.max(1, events.length)) * length));
  const failures = [...events.keys()].filter((index) => isFailure(events[index]));
  const places = new Set(failures.map(placeOf));
  const track = range(length).map((cell): Stroke => {
    if (cell === placeOf(cursor)) return { text: '◆', color: 'cyan' };
    if (cell > placeOf(cursor)) return { text: '─', color: places.has(cell) ? 'red' : 'gray' };
    return { text: '━', color: places.has(cell) ? 'red' : 'cyan' };
  });
  const passed = failures.filter((index) => index < cursor).length;
  const status = statusOf(show);
  return (
    <Inline paddingLeft={1}>
      <Picture rows={[joined(track)]} />
      <Words tone={passed > 0 ? 'bad' : 'dim'} width={COUNT_WIDTH}>
        {passed > 0 ? `failure ${passed} of ${failures.length}` : 'no failure so far'}
      </Words>
      <Words tone={status.tone} width={STATUS_WIDTH} right>
        {status.text}
      </Words>
    </Inline>
  );
}

const MOST_LINES = 8;

function partsOf(state: State): { message?: string; messageLines: number; show?: Show } {
  const { show, overlay, tour, size } = state;
  const stopped =
    show && isFinished(show.playback) && show.playback.error ? `Stopped: ${show.playback.error}` : undefined;
  const message =
    state.message ?? stopped ?? (isGoingOn(state) ? 'The next game starts in a moment. Space stays here.' : undefined);
  const messageLines = message ? Math.min(MOST_LINES, wrappedLines(message, size.columns - 2).length) : 0;
  return { message, messageLines, show: overlay?.kind === 'library' || tour ? undefined : show };
}

/** A long message takes rows from the panels, so that it is not cut. */
export function statusHeight(state: State): number {
  const { messageLines, show } = partsOf(state);
  return Math.max(messageLines, show ? 2 : 0);
}

export function StatusLines({ state }: { state: State }): ReactElement {
  const { message, messageLines, show } = partsOf(state);
  const width = state.size.columns;
  return (
    <Box flexDirection="column" height={statusHeight(state)} flexShrink={0} overflowY="hidden">
      {show && messageLines < 2 && <Measures show={show} width={width} />}
      {message && (
        <Box paddingX={1} flexShrink={0}>
          <Box width={width - 2} flexDirection="column">
            <Paragraph tone="warn">{message}</Paragraph>
          </Box>
        </Box>
      )}
      {show && !message && <Timeline show={show} width={width} />}
    </Box>
  );
}
