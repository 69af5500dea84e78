/** A stream of events, live or recorded, played at a watchable pace and in both directions. It knows no kind of event. */

/** What a kind of episode tells the playback of its events. */
export interface Pacing<Event, State> {
  reduce(state: State, event: Event): State;
  /** Milliseconds to stay on an event at normal speed. */
  dwellOn(event: Event): number;
  /** Whether stepping comes to rest just before `events[index]`. */
  restsBefore(events: readonly Event[], index: number): boolean;
  isFailure(event: Event): boolean;
}

export interface Playback<Event, State> {
  events: readonly Event[];
  /** How many events are shown, and what they come to. */
  cursor: number;
  state: State;
  /** The state after every so many events, so that seeking is quick. */
  checkpoints: readonly State[];
  live: boolean;
  /** Whether the last event has come. */
  complete: boolean;
  error?: string;
  paused: boolean;
  speed: number;
  /** Milliseconds that the event on the screen still has to stay, at normal speed. */
  dwell: number;
  /** While it is set, events are shown without dwelling, up to the first rest after this place that meets it. */
  goal?: { after: number; needsFailure: boolean };
}

/** A change that works on the playback of any kind of episode. */
export type PlaybackChange = <Event, State>(
  playback: Playback<Event, State>,
  pacing: Pacing<Event, State>,
) => Playback<Event, State>;

type AnyPlayback = Playback<unknown, unknown>;

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 32];
const CHECKPOINT_EVERY = 128;
/** A live episode runs this far ahead, so that the model computes while the screen dwells. */
const LOOKAHEAD = 12;

/** With no events it is live, and they come through `withEvent`. It starts paused. */
export function newPlayback<Event, State>(initial: State, events?: readonly Event[]): Playback<Event, State> {
  const live = events === undefined;
  return {
    events: events ?? [],
    cursor: 0,
    state: initial,
    checkpoints: [initial],
    live,
    complete: !live,
    paused: true,
    speed: 1,
    dwell: 0,
  };
}

export const isAtHead = ({ cursor, events }: AnyPlayback): boolean => cursor === events.length;
export const isFinished = (playback: AnyPlayback): boolean => isAtHead(playback) && playback.complete;
export const wantsEvents = ({ complete, events, cursor }: AnyPlayback): boolean =>
  !complete && events.length - cursor < LOOKAHEAD;

function rests<Event>(events: readonly Event[], index: number, pacing: Pacing<Event, unknown>): boolean {
  return index < events.length && pacing.restsBefore(events, index);
}

const showNext: PlaybackChange = (playback, pacing) => {
  const cursor = playback.cursor + 1;
  const state = pacing.reduce(playback.state, playback.events[playback.cursor]);
  const isCheckpoint = cursor === playback.checkpoints.length * CHECKPOINT_EVERY;
  return {
    ...playback,
    cursor,
    state,
    checkpoints: isCheckpoint ? [...playback.checkpoints, state] : playback.checkpoints,
  };
};

export function showUpTo(index: number): PlaybackChange {
  return (playback, pacing) => {
    const nearest = Math.min(Math.floor(index / CHECKPOINT_EVERY), playback.checkpoints.length - 1);
    let shown = { ...playback, cursor: nearest * CHECKPOINT_EVERY, state: playback.checkpoints[nearest], dwell: 0 };
    while (shown.cursor < index) shown = showNext(shown, pacing);
    return shown;
  };
}

function meetsGoal<Event>({ goal, cursor, events }: Playback<Event, unknown>, pacing: Pacing<Event, unknown>): boolean {
  if (!goal || cursor <= goal.after || !rests(events, cursor, pacing)) return false;
  return !goal.needsFailure || events.slice(goal.after, cursor).some(pacing.isFailure);
}

/** Shows events until one must be dwelt on, a goal is met while paused, or there are no more. */
export const run: PlaybackChange = (given, pacing) => {
  let playback = given;
  while (!isAtHead(playback) && playback.dwell === 0) {
    if (meetsGoal(playback, pacing)) playback = { ...playback, goal: undefined };
    if (playback.paused && !playback.goal) break;
    const dwell = playback.goal ? 0 : pacing.dwellOn(playback.events[playback.cursor]);
    playback = { ...showNext(playback, pacing), dwell };
  }
  return playback;
};

function resume(paused: boolean, goal?: AnyPlayback['goal']): PlaybackChange {
  return (playback, pacing) => run({ ...playback, paused, goal, dwell: 0 }, pacing);
}

export const play: PlaybackChange = resume(false);
export const pause: PlaybackChange = resume(true);
export const afterDwelling: PlaybackChange = (playback, pacing) => run({ ...playback, dwell: 0 }, pacing);

/** A recording that has ended starts again. */
export const togglePause: PlaybackChange = (playback, pacing) => {
  if (isFinished(playback) && !playback.live) return play(showUpTo(0)(playback, pacing), pacing);
  return resume(!playback.paused)(playback, pacing);
};

export function changeSpeed(by: number): PlaybackChange {
  return (playback) => ({ ...playback, speed: SPEEDS[SPEEDS.indexOf(playback.speed) + by] ?? playback.speed });
}

export const stepOn: PlaybackChange = (playback, pacing) =>
  resume(true, { after: playback.cursor, needsFailure: false })(playback, pacing);

export const toNextFailure: PlaybackChange = (playback, pacing) =>
  resume(true, { after: playback.cursor, needsFailure: true })(playback, pacing);

/** Pauses at the last rest that is not past `index`, or else at the first. */
export function seek(index: number): PlaybackChange {
  return (playback, pacing) => {
    const { events } = playback;
    let target = Math.max(0, Math.min(index, events.length));
    while (target > 0 && target < events.length && !rests(events, target, pacing)) target--;
    const goal = target === 0 ? { after: -1, needsFailure: false } : undefined;
    return resume(true, goal)(showUpTo(target)(playback, pacing), pacing);
  };
}

export const stepBack: PlaybackChange = (playback, pacing) => seek(playback.cursor - 1)(playback, pacing);

export const toLastFailure: PlaybackChange = (playback, pacing) => {
  const { events } = playback;
  let rest = playback.cursor - 1;
  while (rest > 0 && !rests(events, rest, pacing)) rest--;
  const failure = events.slice(0, Math.max(0, rest)).findLastIndex(pacing.isFailure);
  return failure < 0 ? seek(0)(playback, pacing) : toNextFailure(showUpTo(failure)(playback, pacing), pacing);
};

/** The event must be of the playback's own kind. */
export function withEvent(event: unknown): PlaybackChange {
  return (playback, pacing) => run({ ...playback, events: [...playback.events, event as never] }, pacing);
}

export function ended(error?: string): PlaybackChange {
  return (playback) => ({ ...playback, complete: true, error });
}
