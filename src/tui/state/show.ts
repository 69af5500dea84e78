/** An episode on the screen: its playback, which lane is in view, and the pace that suits that view. */

import { basename } from 'node:path';
import { hasFixedNotation } from '../../../transcripts/formats.ts';
import type { Catalog } from '../../arena/catalog.ts';
import type { ForkPoint } from '../../arena/fork.ts';
import type { GameEvent, GameHeader, Why } from '../../core/events.ts';
import { type AttemptEntry, attemptsOf, type Lane, lanesAfter, reduceLanes } from '../../core/lane.ts';
import type { Recording } from '../../store/episodes.ts';
import { type RoutingEvent, type RoutingHeader, reduceTrials, type Trial } from '../../store/routing-log.ts';
import { type AgentShow, agentPacing } from './agent.ts';
import { newPlayback, type Pacing, type Playback, type PlaybackChange, showUpTo } from './playback.ts';

export interface GameShow {
  kind: 'game';
  header: GameHeader;
  path: string;
  /** What its game and harnesses are looked up in, for a fork. */
  catalog: Catalog;
  playback: Playback<GameEvent, Lane[]>;
  lane: number;
  /** False shows all lanes side by side. */
  open: boolean;
}

export interface RoutingShow {
  kind: 'routing';
  header: RoutingHeader;
  playback: Playback<RoutingEvent, Trial[][]>;
}

export type Show = GameShow | RoutingShow | AgentShow;

/** Without its events, the episode is live. */
export function newShow(
  header: Recording['header'],
  path: string,
  events: Recording['events'] | undefined,
  catalog: Catalog,
): Show {
  if (header.kind === 'routing') {
    const trials = header.lanes.map((): Trial[] => []);
    return { kind: 'routing', header, playback: newPlayback(trials, events as RoutingEvent[] | undefined) };
  }
  const lanes = lanesAfter(header);
  const playback = newPlayback(lanes, events as GameEvent[] | undefined);
  return { kind: 'game', header, path, catalog, playback, lane: 0, open: lanes.length === 1 };
}

export const laneInView = ({ playback, lane }: GameShow): Lane => playback.state[lane];
export const harnessInView = ({ header, lane }: GameShow): string => header.lanes[lane].harness;

export function lastFailure(lane: Lane): AttemptEntry | undefined {
  return attemptsOf(lane).findLast(({ failed }) => failed);
}

/** It comes a little after its failure, so the screen may not have reached it. */
export function recordedWhy(show: GameShow, turn: number): Why | undefined {
  const index = show.playback.events.findIndex(
    (event) => event.type === 'why' && event.lane === show.lane && event.turn === turn,
  );
  return index < 0 ? undefined : lastFailure(laneInView(withPlayback(show, showUpTo(index + 1))))?.hiding;
}

/** Whether the model was invited to reason before each move. */
export function reasonsFirst({ header }: GameShow): boolean {
  const { think, replies, format } = header.settings;
  return replies === 'free' || (think && !hasFixedNotation(format));
}

/** After `turn` turns of the lane in view: by default, all that are shown. */
export function forkPoint(show: GameShow, turn: number = attemptsOf(laneInView(show)).length): ForkPoint {
  const { path, header, playback, lane, catalog } = show;
  return { episode: basename(path), header, events: playback.events, lane, turn, catalog };
}

/** Milliseconds at normal speed. A failure stays long enough for its sentence to be read. */
function dwellOn(event: GameEvent, reasons: boolean): number {
  switch (event.type) {
    case 'moves':
      return 600;
    case 'thought':
      return Math.min(200, 4 * event.text.length);
    case 'token':
      return reasons ? 30 : 110;
    case 'attempt':
      return event.inherited ? 0 : 450;
    case 'gain':
      return 1000;
    case 'move':
      return event.actor === 'given' ? 150 : 200;
    default:
      return 0;
  }
}

/** Whether a reply, or a move of the opening, starts at this event. */
function startsReply(events: readonly GameEvent[], index: number): boolean {
  const event = events[index];
  if (event.type === 'move') return event.actor === 'given';
  const writing = ['thought', 'token'];
  return [...writing, 'attempt'].includes(event.type) && !writing.includes(events[index - 1]?.type);
}

/** Whether a round starts here: the lanes play in rising order, and each turn opens with its context. */
function startsRound(events: readonly GameEvent[], index: number): boolean {
  return index > 0 && events[index].type === 'context' && events[index].lane <= events[index - 1].lane;
}

function gamePacing(show: GameShow): Pacing<GameEvent, Lane[]> {
  const reasons = reasonsFirst(show);
  const inView = (event: GameEvent): boolean => !show.open || event.lane === show.lane;
  return {
    reduce: reduceLanes,
    dwellOn(event) {
      if (show.open) return inView(event) ? dwellOn(event, reasons) : 0;
      return event.type === 'attempt' ? (2 * dwellOn(event, reasons)) / show.header.lanes.length : 0;
    },
    restsBefore: (all, index) => (show.open ? inView(all[index]) && startsReply(all, index) : startsRound(all, index)),
    isFailure: (event) => inView(event) && event.type === 'attempt' && event.failed,
  };
}

/** The lanes move together, so only the last one's trial is dwelt on. */
function routingPacing({ header }: RoutingShow): Pacing<RoutingEvent, Trial[][]> {
  return {
    reduce: reduceTrials,
    dwellOn: ({ lane }) => (lane === header.lanes.length - 1 ? 1100 : 0),
    restsBefore: (all, index) => index > 0 && all[index].lane === 0,
    isFailure: (event) => event.type === 'trial' && event.lane === 0 && event.choice !== event.right,
  };
}

export function pacingOf(show: Show): Pacing<unknown, unknown> {
  if (show.kind === 'agent') return agentPacing;
  return show.kind === 'game' ? gamePacing(show) : routingPacing(show);
}

export function withPlayback<Shown extends Show>(show: Shown, change: PlaybackChange): Shown {
  return { ...show, playback: change<unknown, unknown>(show.playback, pacingOf(show)) };
}
