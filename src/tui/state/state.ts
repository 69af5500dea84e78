/** All that the screen shows, as one value. `reducer.ts` changes it, and `session.ts` does what it asks for. */

import type { AgentCall } from '../../agents/conversation.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { BUILT_IN, type Catalog } from '../../arena/catalog.ts';
import type { EpisodePlan } from '../../arena/episode.ts';
import type { FailureProbe } from '../../arena/failure.ts';
import type { FeedbackTrial } from '../../arena/feedback.ts';
import type { ForkPoint } from '../../arena/fork.ts';
import type { ModelInfo, Why } from '../../core/events.ts';
import type { HarnessData } from '../../core/harness.ts';
import type { Lane } from '../../core/lane.ts';
import type { Settings } from '../../core/settings.ts';
import type { Progress } from '../../models/load.ts';
import type { MenuChoice } from '../../store/choice.ts';
import type { Recording } from '../../store/episodes.ts';
import type { LibraryEntry, LibraryOrder } from '../../store/library.ts';
import type { AgentFile } from './agent.ts';
import type { Form } from './form.ts';
import type { PlaybackChange } from './playback.ts';
import { type GameShow, type Show, withPlayback } from './show.ts';

export interface Size {
  columns: number;
  rows: number;
}

/** What the next fresh episode will be. */
export interface NextEpisode {
  settings: Settings;
  harnesses: string[];
  models: string[];
  /** Whether the next game and seed follow when an episode ends. */
  rotates: boolean;
}

export interface Library {
  /** The folder that it lists, when that is not the usual one. */
  folder?: string;
  entries: LibraryEntry[];
  query: string;
  order: LibraryOrder;
  selected: number;
  filtering: boolean;
  /** How the selected episode's first lane ends, once its file has been read. */
  preview?: { path: string; lane?: Lane };
}

export interface Editor {
  kind: 'editor';
  form: Form;
  /** The last harness that the form validly came to. */
  harness: HarnessData;
  /** The latest that has been tried, which may be a few keys behind. */
  tried?: { harness: HarnessData; trial: FeedbackTrial };
}

export type Overlay =
  | { kind: 'help' | 'charts' | 'library' }
  /** `back` is how many lines the view is scrolled up from the end. */
  | { kind: 'context'; back: number }
  | { kind: 'why'; back: number; result?: Why }
  | { kind: 'probe'; result?: FailureProbe }
  /** `resumes` says that the episode was playing when the form opened. */
  | { kind: 'form'; form: Form; resumes: boolean }
  | Editor;

/** One caption of a tour, over a stretch of a recording. */
export interface Beat {
  /** The scene's number, from 1, and its title. */
  scene: number;
  title: string;
  caption: string;
  /** Commands to try. */
  commands?: string[];
  /** It is shown in place of the recording. */
  why?: Why;
  /** At the beat's first event. */
  show: GameShow;
  /** It plays up to this many events, and then stays for so many milliseconds. */
  until: number;
  hold: number;
  speed?: number;
}

export interface Tour {
  beats: Beat[];
  beat: number;
  paused: boolean;
}

export interface Loading {
  name: string;
  progress?: Progress;
}

/** What a model can be asked of one failure. Each has an overlay that waits for the answer. */
export type Question = 'probe' | 'why';

/** Work that the reducer cannot do itself. A model is a name, or the very one that a recording names. */
export type Effect =
  | { type: 'play'; plan: EpisodePlan; models: (string | ModelInfo)[]; remember?: MenuChoice }
  | { type: 'listLibrary'; folder?: string }
  | { type: 'openFile'; path: string }
  | { type: 'askOfMove'; question: Question; point: ForkPoint }
  | { type: 'askOfCall'; question: Question; model: string; conversation: NamedConversation; call: AgentCall }
  | { type: 'tryFeedback'; point: ForkPoint; harness: HarnessData }
  | { type: 'saveHarness'; harness: HarnessData }
  | { type: 'answerOpponent'; move?: string }
  | { type: 'quit' };

export type Action =
  | { type: 'key'; key: string }
  | { type: 'paste'; text: string }
  | { type: 'resized'; size: Size }
  /** The wait that `timerOf` named is over. */
  | { type: 'waited' }
  | { type: 'loading'; loading?: Loading }
  | { type: 'stopped' }
  /** Without its events, the episode is live. */
  | { type: 'opened'; header: Recording['header']; path: string; events?: Recording['events']; caveat?: string }
  | { type: 'heard'; file: AgentFile; latest?: string; message?: string }
  | { type: 'openedAgent'; file: AgentFile; caveat?: string }
  | { type: 'event'; event: unknown }
  | { type: 'ended'; error?: string }
  | { type: 'asked'; legal: Map<string, string> }
  | { type: 'listed'; entries: LibraryEntry[] }
  | { type: 'previewed'; preview: Library['preview'] }
  | { type: 'answered'; overlay: Overlay }
  | { type: 'feedbackTried'; harness: HarnessData; trial: FeedbackTrial }
  | { type: 'said'; message: string }
  | { type: 'failed'; message: string };

export interface State {
  size: Size;
  catalog: Catalog;
  next: NextEpisode;
  show?: Show;
  /** It carries over from one episode to the next. */
  speed: number;
  overlay?: Overlay;
  /** It stays as it was left, for coming back from a replay. */
  library?: Library;
  tour?: Tour;
  loading?: Loading;
  /** A word to the user, until the next key. */
  message?: string;
  /** Whether a person plays the other side, and the question to them that waits for the screen to catch up. */
  opposing: boolean;
  question?: Form;
  effects: Effect[];
}

export function initialState(next: NextEpisode, size: Size, catalog: Catalog = BUILT_IN): State {
  return { size, catalog, next, speed: 1, opposing: false, effects: [] };
}

export function withEffect(state: State, effect: Effect): State {
  return { ...state, effects: [...state.effects, effect] };
}

export function changePlayback(state: State, change: PlaybackChange): State {
  return state.show ? { ...state, show: withPlayback(state.show, change) } : state;
}
