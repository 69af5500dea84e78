/** Holds the arena's state, and does what the reducer cannot: waiting, playing a model, and reading and writing files. */
import { startEpisode } from '../arena/episode.ts';
import { probeFailure, whyAt } from '../arena/failure.ts';
import { tryFeedback } from '../arena/feedback.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { type ModelInfo, modelOfLane } from '../core/events.ts';
import { writeWhole } from '../core/files.ts';
import { harnessFileText } from '../core/harness.ts';
import { lanesAfter } from '../core/lane.ts';
import { probeCall, whyOfCall } from '../experiments/audit/scenes.ts';
import { canScore, type Model } from '../models/model.ts';
import { rememberChoice } from '../store/choice.ts';
import { caveatOf, keptInLibrary, type LiveEpisode, type Recording, readEpisode } from '../store/episodes.ts';
import { listLibrary } from '../store/library.ts';
import { pathToHold } from '../store/outputs.ts';
import { HeldModels, type Loader } from './held-models.ts';
import { selectedIn } from './state/library.ts';
import { wantsEvents } from './state/playback.ts';
import { reduce, timerOf } from './state/reducer.ts';
import type { Action, Effect, Library, Overlay, State } from './state/state.ts';

type EffectOf<Type> = Extract<Effect, { type: Type }>;

/** A preview waits this long, so that running down the library reads no file. */
const PREVIEW_MS = 60;

function previewOf(path: string): Library['preview'] {
  const { kind, header, events } = readEpisode(path);
  return { path, lane: kind === 'game' ? lanesAfter(header, events)[0] : undefined };
}

export class Session {
  /** The paths of the episodes and the harnesses that it has saved. */
  readonly episodes: string[] = [];
  readonly harnesses: string[] = [];
  /** The model for which the last harness was written. */
  savedFor?: string;
  /** `isPlayback` says that the episode merely went on, so that nobody is waiting to see it. */
  onChange = (_isPlayback: boolean): void => {};
  onQuit = (): void => {};
  private readonly models: HeldModels;
  private abort = new AbortController();
  private source?: { events: AsyncIterator<unknown>; isPulling: boolean };
  private timer?: { name: string; handle: NodeJS.Timeout };
  private preview?: { path: string; handle: NodeJS.Timeout };
  private answerOpponent?: (move?: string) => void;
  /** One wording is scored at a time, and of those typed meanwhile only the last. */
  private waitingFeedback?: EffectOf<'tryFeedback'>;
  private isTryingFeedback = false;

  constructor(
    public state: State,
    load: Loader,
  ) {
    this.models = new HeldModels(load, (loading) => this.dispatch({ type: 'loading', loading }));
  }

  dispatch(action: Action): void {
    this.change((state) => reduce(state, action), action.type === 'waited' || action.type === 'event');
  }

  change(next: (state: State) => State, isPlayback = false): void {
    const { effects, ...state } = next(this.state);
    this.state = { ...state, effects: [] };
    this.keepTime();
    this.keepPreview();
    this.onChange(isPlayback);
    void this.pull();
    for (const effect of effects) this.attempt(() => this.perform(effect));
  }

  /** A failure of the work is a message, and not the end of the arena. */
  attempt(work: () => unknown): void {
    (async () => work())().catch((error) => this.dispatch({ type: 'failed', message: messageOf(error) }));
  }

  open(recording: Recording, path: string): void {
    this.stop();
    this.dispatch({ type: 'opened', ...recording, path, caveat: caveatOf(recording) });
  }

  /** It settles once the episode is under way. `copy` is a second file to save it in. */
  play({ plan, models }: Pick<EffectOf<'play'>, 'plan' | 'models'>, copy?: string): Promise<boolean> {
    const askOpponent = (legal: Map<string, string>): Promise<string | undefined> => this.askOpponent(legal);
    return this.watch(models, (loaded, signal) => startEpisode(loaded, plan, { signal, askOpponent, why: true }), copy);
  }

  /** It gives false if something else was started meanwhile. */
  async watch(
    wanted: (string | ModelInfo)[],
    begin: (models: Model[], signal: AbortSignal) => LiveEpisode,
    copy?: string,
  ): Promise<boolean> {
    const signal = this.stop();
    const models = await this.models.only(wanted).catch((error) => {
      if (!signal.aborted) throw error;
      return [];
    });
    if (signal.aborted) return false;
    const { header, events, path } = keptInLibrary(begin(models, signal), copy);
    this.episodes.push(path);
    this.source = { events, isPulling: false };
    this.dispatch({ type: 'opened', header, path });
    return true;
  }

  close(): void {
    this.stop();
    clearTimeout(this.preview?.handle);
    this.models.close();
  }

  private async perform(effect: Effect): Promise<void> {
    switch (effect.type) {
      case 'play':
        // A choice that does not start would stop the next plain `backfire` too.
        if ((await this.play(effect)) && effect.remember) rememberChoice(effect.remember);
        return;
      case 'listLibrary':
        return this.dispatch({ type: 'listed', entries: listLibrary(effect.folder) });
      case 'openFile':
        return this.open(readEpisode(effect.path), effect.path);
      case 'askOfMove': {
        const { question, point } = effect;
        return this.ask(modelOfLane(point.header, point.lane), async (model, signal) =>
          question === 'why'
            ? { kind: 'why', back: 0, result: await whyAt(model, point, signal) }
            : { kind: 'probe', result: await probeFailure(model, point, signal) },
        );
      }
      case 'askOfCall': {
        const { question, model: name, conversation, call } = effect;
        return this.ask(name, async (model, signal) => {
          if (!canScore(model)) throw new InputError(`${name} gives no probabilities, so it cannot score a failure.`);
          return question === 'why'
            ? { kind: 'why', back: 0, result: await whyOfCall(model, conversation, call, signal) }
            : { kind: 'probe', result: await probeCall(model, conversation, call, signal) };
        });
      }
      case 'tryFeedback':
        return this.tryFeedback(effect);
      case 'saveHarness': {
        const text = harnessFileText(effect.harness);
        const path = pathToHold(text, 'feedback.yaml');
        writeWhole(path, text);
        const { show } = this.state;
        this.savedFor = show?.kind === 'game' ? modelOfLane(show.header, show.lane).model : undefined;
        this.harnesses.push(path);
        return this.dispatch({ type: 'said', message: `Saved. Use it with --harness ${path}` });
      }
      case 'answerOpponent':
        return this.answerOpponent?.(effect.move);
      case 'quit':
        return this.onQuit();
    }
  }

  /** A replay loads the model of its lane alone. A live episode holds it already, beside the other lanes'. */
  private async withModel(
    wanted: string | ModelInfo,
    work: (model: Model, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { signal } = this.abort;
    try {
      const [model] = this.source ? [await this.models.get(wanted)] : await this.models.only([wanted]);
      await work(model, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  private ask(
    wanted: string | ModelInfo,
    answer: (model: Model, signal: AbortSignal) => Promise<Overlay>,
  ): Promise<void> {
    const waiting = this.state.overlay;
    return this.withModel(wanted, async (model, signal) => {
      const overlay = await answer(model, signal);
      // The user may have gone on to ask of another failure meanwhile.
      if (this.state.overlay === waiting) this.dispatch({ type: 'answered', overlay });
    });
  }

  private async tryFeedback(latest: EffectOf<'tryFeedback'>): Promise<void> {
    this.waitingFeedback = latest;
    if (this.isTryingFeedback) return;
    this.isTryingFeedback = true;
    try {
      while (this.waitingFeedback) {
        const { point, harness } = this.waitingFeedback;
        this.waitingFeedback = undefined;
        await this.withModel(modelOfLane(point.header, point.lane), async (model, signal) => {
          const trial = await tryFeedback(canScore(model) ? model : undefined, point, harness, signal);
          this.dispatch({ type: 'feedbackTried', harness, trial });
        });
      }
    } finally {
      this.isTryingFeedback = false;
    }
  }

  private askOpponent(legal: Map<string, string>): Promise<string | undefined> {
    const { opposing, show } = this.state;
    if (!opposing || show?.kind !== 'game' || show.header.lanes.length !== 1) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      this.answerOpponent = resolve;
      this.dispatch({ type: 'asked', legal });
    });
  }

  /** Ends what is on the screen, and gives the signal of what follows. */
  private stop(): AbortSignal {
    this.abort.abort();
    this.abort = new AbortController();
    this.source?.events.return?.().catch(() => {});
    this.source = undefined;
    this.dispatch({ type: 'stopped' });
    return this.abort.signal;
  }

  private keepTime(): void {
    const wanted = timerOf(this.state);
    if (wanted?.name === this.timer?.name) return;
    clearTimeout(this.timer?.handle);
    const waited = (): void => {
      this.timer = undefined;
      this.dispatch({ type: 'waited' });
    };
    this.timer = wanted && { name: wanted.name, handle: setTimeout(waited, wanted.ms) };
  }

  private keepPreview(): void {
    const { overlay, library } = this.state;
    const entry = overlay?.kind === 'library' && library ? selectedIn(library) : undefined;
    const path = entry && !entry.error ? entry.path : undefined;
    if (path === this.preview?.path) return;
    clearTimeout(this.preview?.handle);
    this.preview = undefined;
    if (path === undefined) return;
    const read = (): void => this.attempt(() => this.dispatch({ type: 'previewed', preview: previewOf(path) }));
    this.preview = { path, handle: setTimeout(read, PREVIEW_MS) };
  }

  private async pull(): Promise<void> {
    const { source, state } = this;
    if (!source || source.isPulling || !state.show || !wantsEvents(state.show.playback)) return;
    source.isPulling = true;
    let action: Action;
    try {
      const { done, value } = await source.events.next();
      action = done ? { type: 'ended' } : { type: 'event', event: value };
    } catch (error) {
      // A model that failed may have lost its engine, and is loaded afresh.
      if (this.source === source && !(error instanceof InputError)) this.models.close();
      action = { type: 'ended', error: messageOf(error) };
    }
    source.isPulling = false;
    if (this.source === source) this.dispatch(action);
  }
}
