/** The arena's state, outside React: what is on the screen, and how episodes start and follow one another. */

import { gameNames } from '../../arena/catalog.ts';
import { checkPlan, type EpisodePlan, startEpisode } from '../../arena/episode.ts';
import { type FailureProbe, probeFailure } from '../../arena/failure.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { canLayOut } from '../../core/formats.ts';
import { attemptsOf } from '../../core/lane.ts';
import { type Settings, withDefaults } from '../../core/settings.ts';
import type { Model } from '../../models/model.ts';
import { caveatOf, keptInLibrary, type LiveEpisode, type Recording } from '../../store/episodes.ts';
import type { LibraryEntry, LibraryOrder } from '../../store/library.ts';
import { cycle, type Form } from './form.ts';
import { opponentForm } from './forms.ts';
import { GameShow } from './game-show.ts';
import { type Loader, ModelSlot } from './models.ts';
import { RoutingShow } from './routing-show.ts';

export interface LibraryState {
  kind: 'library';
  entries: LibraryEntry[];
  query: string;
  order: LibraryOrder;
  selected: number;
  filtering?: boolean;
}

export type Show = GameShow | RoutingShow;

export type Overlay =
  | { kind: 'help' }
  /** `back` is how many lines the view is scrolled up from the end. */
  | { kind: 'context'; back: number }
  | { kind: 'probe'; result?: FailureProbe }
  | { kind: 'form'; form: Form }
  | LibraryState;

/** What the next fresh episode will be. */
export interface Programme {
  settings: Settings;
  harnesses: string[];
  model: string;
  /** Whether the next game and seed follow when an episode ends. */
  rotates: boolean;
}

/** How long an outcome stays on the screen before the next episode, at normal speed. */
const INTERVAL_MS = 4000;

/** A folder's files can change under its name. */
function checkSameRevision({ info }: Model, recorded: ModelInfo): void {
  if (info.revision === recorded.revision) return;
  const [was, is] = [recorded, info].map(({ revision }) => revision.slice(0, 8));
  throw new InputError(`${recorded.model} has changed since this recording: it was revision ${was}, and is now ${is}.`);
}

export class Arena {
  show?: Show;
  overlay?: Overlay;
  /** A word to the user, until the next key. */
  message?: string;
  /** Whether a person plays the other side. */
  opposing = false;
  /** The folder that the library lists, when it is not the usual one. */
  folder?: string;
  /** The library as it was left, for coming back from a replay. */
  shelf?: LibraryState;
  readonly saved: string[] = [];
  readonly models: ModelSlot;
  private abort = new AbortController();
  private question?: Form;
  private interval?: NodeJS.Timeout;

  constructor(
    public programme: Programme,
    load: Loader,
    private readonly onChange: () => void,
  ) {
    this.models = new ModelSlot(load, onChange);
  }

  /** Starts the programme's episode. It settles once the episode is under way. */
  play(changes: Partial<Programme> = {}, copy?: string): Promise<void> {
    const { settings, harnesses, model } = { ...this.programme, ...changes };
    checkPlan({ settings, harnesses });
    this.programme = { ...this.programme, ...changes };
    return this.playPlan({ settings, harnesses }, model, copy);
  }

  playPlan(plan: EpisodePlan, name: string, copy?: string): Promise<void> {
    return this.start(name, (model, signal) => this.episodeOf(model, plan, signal), copy);
  }

  /** Plays a fork with the very model that played its parent. */
  playFork(plan: EpisodePlan, parent: ModelInfo): Promise<void> {
    return this.start(this.models.nameFor(parent), (model, signal) => {
      checkSameRevision(model, parent);
      return this.episodeOf(model, plan, signal);
    });
  }

  private episodeOf(model: Model, plan: EpisodePlan, signal: AbortSignal): LiveEpisode {
    return startEpisode(model, plan, { signal, askOpponent: (legal) => this.askOpponent(legal) });
  }

  async start(name: string, begin: (model: Model, signal: AbortSignal) => LiveEpisode, copy?: string): Promise<void> {
    const speed = this.show?.player.speed ?? 1;
    const signal = this.stopShow();
    const model = await this.models.get(name).catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
    if (!model || signal.aborted) return;
    const live = keptInLibrary(begin(model, signal), copy);
    this.saved.push(live.path);
    const { player } = this.present(live, live.path);
    player.speed = speed;
    player.play();
  }

  /** Puts a recording on the screen, not yet playing. */
  open(recording: Recording, path: string): Show {
    this.stopShow();
    this.message = caveatOf(recording);
    return this.present(recording, path);
  }

  private present(episode: Recording | LiveEpisode, path: string): Show {
    const onChange = (): void => this.follow();
    this.show =
      episode.kind === 'routing'
        ? new RoutingShow(episode.header, episode.events, onChange)
        : new GameShow(episode.header, path, episode.events, onChange);
    return this.show;
  }

  /** The programme's settings for another game, less those that only Sokoban has. */
  settingsFor(game: string, seed: number = this.programme.settings.seed): Settings {
    const { settings } = this.programme;
    if (game === settings.game) return { ...settings, seed };
    const { temperature, wording, variants, openings } = settings;
    const kept = canLayOut(settings.format, game) ? settings : { temperature, wording, variants, openings };
    return withDefaults({ ...kept, game, seed, level: undefined });
  }

  async probe(show: GameShow): Promise<void> {
    const failure = attemptsOf(show.current).findLast(({ failed }) => failed);
    if (!failure) throw new InputError('Nothing has failed yet in this lane. ] goes to the next failure.');
    const overlay: Overlay = { kind: 'probe' };
    const { signal } = this.abort;
    this.overlay = overlay;
    show.player.pause();
    try {
      const model = await this.models.get(this.models.nameFor(show.header));
      checkSameRevision(model, show.header);
      overlay.result = await probeFailure(model, show.point(failure.turn), signal);
    } catch (error) {
      if (this.overlay === overlay) this.overlay = undefined;
      if (!signal.aborted) throw error;
    }
  }

  /** Runs something that the user asked for. Its failure is a message, not the end of the arena. */
  attempt(work: () => unknown): void {
    (async () => work())()
      .catch((error) => {
        this.message = messageOf(error);
      })
      .finally(this.onChange);
  }

  close(): void {
    this.stopShow();
    this.models.close();
  }

  private stopShow(): AbortSignal {
    this.abort.abort();
    this.show?.player.stop();
    clearTimeout(this.interval);
    // A model that failed may have lost its engine, and is loaded afresh.
    if (this.show?.player.error && !(this.show.player.error instanceof InputError)) this.models.close();
    this.show = undefined;
    this.question = undefined;
    this.interval = undefined;
    this.abort = new AbortController();
    return this.abort.signal;
  }

  private askOpponent(legal: Map<string, string>): Promise<string | undefined> {
    if (!this.opposing || this.show?.header.lanes.length !== 1) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      this.question = opponentForm(legal, (move) => {
        this.opposing = move !== undefined;
        this.question = undefined;
        resolve(move);
      });
      this.follow();
    });
  }

  /** Whether the next episode is about to start by itself. */
  get goingOn(): boolean {
    const { show } = this;
    if (show?.kind !== 'game' || !show.player.live || !this.programme.rotates || show.header.parent || this.overlay)
      return false;
    return show.player.finished && !show.player.paused && !show.player.error;
  }

  /** Called on every change: asks a waiting question once the screen has caught up, and goes on after an ending. */
  follow(): void {
    const player = this.show?.player;
    if (this.question && player?.atHead && !this.overlay) this.overlay = { kind: 'form', form: this.question };
    if (!this.goingOn) {
      clearTimeout(this.interval);
      this.interval = undefined;
    } else {
      const { game, seed } = this.programme.settings;
      const next = (): void =>
        this.attempt(() => this.play({ settings: this.settingsFor(cycle(gameNames(), game), seed + 1) }));
      this.interval ??= setTimeout(next, INTERVAL_MS / (player?.speed ?? 1));
    }
    this.onChange();
  }
}
