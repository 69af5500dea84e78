/** A game on the screen: its events, which lane is in view, and the pace that suits that view. */
import { basename } from 'node:path';
import type { ForkPoint } from '../../arena/fork.ts';
import type { GameEvent, GameHeader } from '../../core/events.ts';
import { attemptsOf, emptyLane, type Lane, reduceLanes } from '../../core/lane.ts';
import { Player } from './player.ts';

/** Milliseconds at normal speed. */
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
      return 700;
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

export class GameShow {
  readonly kind = 'game';
  readonly player: Player<GameEvent, Lane[]>;
  lane = 0;
  /** False shows all lanes side by side. */
  open: boolean;

  constructor(
    readonly header: GameHeader,
    readonly path: string,
    events: GameEvent[] | AsyncIterator<GameEvent>,
    onChange: () => void,
  ) {
    this.open = header.lanes.length === 1;
    const inView = (event: GameEvent): boolean => !this.open || event.lane === this.lane;
    this.player = new Player(
      {
        initial: header.lanes.map(() => emptyLane),
        reduce: reduceLanes,
        dwell: (event) => {
          if (this.open) return inView(event) ? dwellOn(event, this.reasons) : 0;
          return event.type === 'attempt' ? (2 * dwellOn(event, this.reasons)) / header.lanes.length : 0;
        },
        restsBefore: (all, index) =>
          this.open ? inView(all[index]) && startsReply(all, index) : startsRound(all, index),
        marks: (event) => inView(event) && event.type === 'attempt' && event.failed,
      },
      events,
      onChange,
    );
  }

  get current(): Lane {
    return this.player.state[this.lane];
  }

  /** Whether the model was invited to reason before each move. */
  get reasons(): boolean {
    const { think, replies, format } = this.header.settings;
    return replies === 'free' || (think && format === 'chat');
  }

  get harness(): string {
    return this.header.lanes[this.lane].harness;
  }

  /** After `turn` turns of the lane in view: by default, all that are shown. */
  point(turn: number = attemptsOf(this.current).length): ForkPoint {
    return { episode: basename(this.path), header: this.header, events: this.player.events, lane: this.lane, turn };
  }
}
