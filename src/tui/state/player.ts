/** Plays a stream of events, live or recorded, at a watchable pace and in both directions. It knows no kind of event. */

export interface Reel<Event, State> {
  initial: State;
  reduce(state: State, event: Event): State;
  /** Milliseconds to stay on an event at normal speed. */
  dwell(event: Event): number;
  /** Whether stepping comes to rest just before `events[index]`. */
  restsBefore(events: readonly Event[], index: number): boolean;
  /** Whether the timeline marks an event as a failure. */
  marks(event: Event): boolean;
}

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 32];

/** A state is kept for every so many events, so that seeking is quick and memory stays small. */
const CHECKPOINT_EVERY = 128;
/** A live source runs this far ahead, so that the model computes while the screen dwells. */
const LOOKAHEAD = 12;

export class Player<Event, State> {
  /** How many events are shown. */
  cursor = 0;
  readonly events: Event[];
  state: State;
  paused = false;
  speed = 1;
  /** Whether the source has given its last event. */
  complete: boolean;
  error?: unknown;
  private readonly source?: AsyncIterator<Event>;
  private readonly checkpoints: State[];
  /** While set, events are shown without dwelling until it holds. */
  private arrived?: () => boolean;
  private timer?: NodeJS.Timeout;
  private pulling = false;
  private stopped = false;

  constructor(
    readonly reel: Reel<Event, State>,
    events: Event[] | AsyncIterator<Event>,
    private readonly onChange: () => void,
  ) {
    this.events = Array.isArray(events) ? events : [];
    this.source = Array.isArray(events) ? undefined : events;
    this.state = reel.initial;
    this.checkpoints = [reel.initial];
    this.complete = !this.source;
  }

  get live(): boolean {
    return this.source !== undefined;
  }

  get atHead(): boolean {
    return this.cursor === this.events.length;
  }

  get finished(): boolean {
    return this.atHead && this.complete;
  }

  play(): void {
    this.resume(false);
  }

  togglePause(): void {
    const again = this.finished && !this.live;
    if (again) this.show(0);
    this.resume(!again && !this.paused);
  }

  pause(): void {
    this.resume(true);
  }

  changeSpeed(by: number): void {
    this.speed = SPEEDS[SPEEDS.indexOf(this.speed) + by] ?? this.speed;
    this.onChange();
  }

  step(): void {
    const from = this.cursor;
    this.resume(true, () => this.cursor > from && this.rests(this.cursor));
  }

  back(): void {
    this.seek(this.cursor - 1);
  }

  /** Pauses at the last rest that is not past `index`, or else at the first. */
  seek(index: number): void {
    let target = Math.max(0, Math.min(index, this.events.length));
    while (target > 0 && target < this.events.length && !this.rests(target)) target--;
    this.show(target);
    this.resume(true, target === 0 ? () => this.rests(this.cursor) : undefined);
  }

  nextMark(): void {
    const from = this.cursor;
    this.resume(true, () => this.rests(this.cursor) && this.events.slice(from, this.cursor).some(this.reel.marks));
  }

  lastMark(): void {
    let rest = this.cursor - 1;
    while (rest > 0 && !this.rests(rest)) rest--;
    const mark = this.events.slice(0, Math.max(0, rest)).findLastIndex(this.reel.marks);
    if (mark < 0) this.seek(0);
    else {
      this.show(mark);
      this.nextMark();
    }
  }

  /** It is never resumed. */
  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
    this.source?.return?.().catch(() => {});
  }

  private rests(index: number): boolean {
    return index < this.events.length && this.reel.restsBefore(this.events, index);
  }

  private resume(paused: boolean, arrived?: () => boolean): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.paused = paused;
    this.arrived = arrived;
    this.tick();
  }

  private show(index: number): void {
    const nearest = Math.min(Math.floor(index / CHECKPOINT_EVERY), this.checkpoints.length - 1);
    this.cursor = nearest * CHECKPOINT_EVERY;
    this.state = this.checkpoints[nearest];
    while (this.cursor < index) this.advance();
  }

  /** Shows one more event, and gives the time to stay on it. */
  advance(): number {
    const event = this.events[this.cursor++];
    this.state = this.reel.reduce(this.state, event);
    if (this.cursor === this.checkpoints.length * CHECKPOINT_EVERY) this.checkpoints.push(this.state);
    return this.reel.dwell(event);
  }

  private tick(): void {
    if (this.stopped) return;
    while (!this.atHead && !this.timer) {
      if (this.arrived?.()) this.arrived = undefined;
      if (this.paused && !this.arrived) break;
      const dwell = this.advance();
      if (this.arrived || dwell === 0) continue;
      this.timer = setTimeout(() => {
        this.timer = undefined;
        this.tick();
      }, dwell / this.speed);
    }
    void this.pull();
    this.onChange();
  }

  private async pull(): Promise<void> {
    if (!this.source || this.pulling || this.complete || this.events.length - this.cursor >= LOOKAHEAD) return;
    this.pulling = true;
    try {
      const next = await this.source.next();
      if (next.done) this.complete = true;
      else this.events.push(next.value);
    } catch (error) {
      this.complete = true;
      this.error = error;
    }
    this.pulling = false;
    this.tick();
  }
}
