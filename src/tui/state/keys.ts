/** What each key does. */
import { gameNames, harnessesFor, hasOpponent, SIDE_BY_SIDE } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { DEFAULT_HARNESS } from '../../core/settings.ts';
import { type Command, commandFor, type Scope } from '../keys.ts';
import { type AgentShow, lastFailedCall, newAgentShow } from './agent.ts';
import { contextRows, whyContextWidth } from './context.ts';
import { failureInView, openEditor, pressInEditor } from './editor.ts';
import { playFresh, playOn, settingsFor } from './episodes.ts';
import { cycle } from './form.ts';
import { forkForm, menuForm, openForm, pressInForm, typeForm } from './forms.ts';
import { moveSelection, openLibrary, pressInFilter, selectedIn, withNextOrder } from './library.ts';
import {
  changeSpeed,
  isFinished,
  pause,
  play,
  seek,
  stepBack,
  stepOn,
  togglePause,
  toLastFailure,
  toNextFailure,
} from './playback.ts';
import { forkPoint, type GameShow, harnessInView, laneInView, recordedWhy, type Show } from './show.ts';
import { changePlayback, type Library, type Overlay, type Question, type State, withEffect } from './state.ts';
import { toBeat, toggleTour } from './tour.ts';

const PAGE = 15;
const FAR = 1e9;
const DISTANCES: Record<string, number> = { up: -1, down: 1, pageup: -PAGE, pagedown: PAGE, home: -FAR, end: FAR };

function canPlayOn(show: GameShow): boolean {
  return isFinished(show.playback) && show.playback.state.some(({ outcome }) => outcome === 'turn-limit');
}

/** Whose keys are in force, the strongest first. A running proxy keeps the screen. */
export function scopesOf(state: State): Scope[] {
  const own = scopesOfView(state);
  const isProxy = state.show?.kind === 'agent' && state.show.file.proxy;
  return own.includes('always') && !isProxy ? [...own, 'elsewhere'] : own;
}

function scopesOfView({ overlay, show, library, tour }: State): Scope[] {
  if (overlay?.kind === 'form') return ['form'];
  if (overlay?.kind === 'editor') return ['editor'];
  if (overlay?.kind === 'library') return library?.filtering ? [] : ['library', 'always'];
  if (!show || overlay?.kind === 'help') return ['always'];
  if (overlay?.kind === 'why') return ['scroll', 'always'];
  if (tour) return ['tour', 'always'];
  if (show.kind === 'agent')
    return ['playback', 'agent', ...(show.file.conversations.length > 1 ? (['conversations'] as const) : []), 'always'];
  if (show.kind !== 'game') return ['playback', 'always'];
  const scopes: (Scope | false)[] = [
    overlay?.kind === 'context' && 'scroll',
    'playback',
    show.header.lanes.length > 1 && 'lanes',
    canPlayOn(show) && 'ended',
    'game',
    show.playback.live && 'live',
    'always',
  ];
  return scopes.filter((scope) => scope !== false);
}

type Handlers = Partial<Record<Command, () => State>>;

function toggled(state: State, overlay: Overlay): State {
  return { ...state, overlay: state.overlay?.kind === overlay.kind ? undefined : overlay };
}

function close(state: State): State {
  const { overlay, show, library, tour } = state;
  if (overlay) return { ...state, overlay: undefined };
  if (tour) return { ...state, tour: undefined };
  if (show?.kind === 'game' && show.open && show.header.lanes.length > 1)
    return { ...state, show: { ...show, open: false } };
  return library && !show?.playback.live ? openLibrary(state) : state;
}

function libraryHandlers(state: State, library: Library, key: string): Handlers {
  const entry = selectedIn(library);
  return {
    move: () => ({ ...state, library: moveSelection(library, DISTANCES[key]) }),
    filter: () => ({ ...state, library: { ...library, filtering: true } }),
    sort: () => ({ ...state, library: withNextOrder(library) }),
    open: () => (entry ? withEffect(state, { type: 'openFile', path: entry.path }) : state),
  };
}

function playbackHandlers(state: State, { playback }: Show, key: string): Handlers {
  return {
    pause: () => changePlayback(state, togglePause),
    step: () => changePlayback(state, stepOn),
    back: () => changePlayback(state, stepBack),
    nextFailure: () => changePlayback(state, toNextFailure),
    lastFailure: () => changePlayback(state, toLastFailure),
    faster: () => changePlayback(state, changeSpeed(1)),
    slower: () => changePlayback(state, changeSpeed(-1)),
    toStart: () => changePlayback(state, seek(0)),
    toEnd: () => changePlayback(state, seek(playback.events.length)),
    seek: () => changePlayback(state, seek(Math.round((Number(key) / 10) * playback.events.length))),
  };
}

/** The most rows that stand above and below a scrolled text, with its frame. */
const ROUND_THE_TEXT = { context: 6, why: 11 };

function scrolled(state: State, by: number): State {
  const { overlay, show, size } = state;
  let rows: unknown[];
  if (overlay?.kind === 'why' && overlay.result)
    rows = contextRows([{ text: overlay.result.context }], whyContextWidth(size.columns));
  else if (overlay?.kind === 'context' && show?.kind === 'game')
    rows = contextRows(laneInView(show).context, size.columns);
  else return state;
  const most = Math.max(0, rows.length - (size.rows - ROUND_THE_TEXT[overlay.kind]));
  return { ...state, overlay: { ...overlay, back: Math.max(0, Math.min(most, overlay.back - by)) } };
}

function waitingFor(state: State, question: Question): State {
  return {
    ...changePlayback(state, pause),
    overlay: question === 'why' ? { kind: 'why', back: 0 } : { kind: 'probe' },
  };
}

/** An episode holds its own answer to "why", unless an older Backfire played it. */
function askOfMove(state: State, show: GameShow, question: Question): State {
  if (state.overlay?.kind === question) return close(state);
  const { turn } = failureInView(show);
  const result = question === 'why' ? recordedWhy(show, turn) : undefined;
  if (result) return { ...changePlayback(state, pause), overlay: { kind: 'why', back: 0, result } };
  return withEffect(waitingFor(state, question), { type: 'askOfMove', question, point: forkPoint(show, turn) });
}

function oppose(state: State, { header }: GameShow): State {
  if (!hasOpponent(header.settings.game, state.catalog)) throw new InputError(`${header.title} has no opponent.`);
  if (header.lanes.length > 1) throw new InputError('Play the opponent in one lane: f forks this one alone.');
  const opposing = !state.opposing;
  const message = opposing
    ? "You play the opponent from the model's next legal move."
    : 'The seeded opponent plays again.';
  return { ...state, opposing, message };
}

function gameHandlers(state: State, show: GameShow): Handlers {
  const { settings, harnesses } = state.next;
  const withLane = (by: number): State => ({
    ...state,
    show: { ...show, lane: cycle([...show.header.lanes.keys()], show.lane, by) },
  });
  return {
    nextLane: () => withLane(1),
    lastLane: () => withLane(-1),
    toggleLane: () => ({ ...state, show: { ...show, open: !show.open } }),
    context: () => toggled(state, { kind: 'context', back: 0 }),
    charts: () => toggled(state, { kind: 'charts' }),
    why: () => askOfMove(state, show, 'why'),
    probe: () => askOfMove(state, show, 'probe'),
    edit: () => openEditor(state, show),
    fork: () => openForm(state, forkForm(show)),
    type: () => openForm(state, typeForm(show)),
    playOn: () => playOn(state, show),
    oppose: () => oppose(state, show),
    nextGame: () =>
      playFresh(state, {
        settings: settingsFor(settings, cycle(gameNames(state.catalog), settings.game), state.catalog),
      }),
    nextHarness: () =>
      playFresh(state, { harnesses: [cycle(harnessesFor(settings, state.catalog), harnessInView(show))] }),
    nextSeed: () => playFresh(state, { settings: { ...settings, seed: settings.seed + 1 } }),
    sideBySide: () => playFresh(state, { harnesses: harnesses.length > 1 ? [DEFAULT_HARNESS] : SIDE_BY_SIDE }),
    restart: () => playFresh(state),
  };
}

function askOfCall(state: State, show: AgentShow, question: Question): State {
  if (state.overlay?.kind === question) return close(state);
  const { model, conversations } = show.file;
  const failed = lastFailedCall(show);
  if (!model) throw new InputError('To score a failure, open this file with --model NAME.');
  if (!failed) throw new InputError('No call has failed so far. ] goes to the next failure.');
  return withEffect(waitingFor(state, question), {
    type: 'askOfCall',
    question,
    model,
    conversation: conversations[show.index],
    call: failed.call,
  });
}

function agentHandlers(state: State, show: AgentShow): Handlers {
  function withConversation(by: number): State {
    const next = newAgentShow(show.file, cycle([...show.file.conversations.keys()], show.index, by));
    // A proxy's view would leave it again for the next conversation to speak.
    return changePlayback({ ...state, show: next, overlay: undefined }, show.file.proxy ? pause : play);
  }
  return {
    why: () => askOfCall(state, show, 'why'),
    probeCall: () => askOfCall(state, show, 'probe'),
    nextConversation: () => withConversation(1),
    lastConversation: () => withConversation(-1),
  };
}

function tourHandlers(state: State, beat: number): Handlers {
  return {
    pauseTour: () => toggleTour(state),
    nextBeat: () => toBeat(state, beat + 1),
    lastBeat: () => toBeat(state, beat - 1),
    firstBeat: () => toBeat(state, 0),
    finalBeat: () => toBeat(state, FAR),
    explore: () => close(state),
  };
}

export function press(given: State, key: string): State {
  const state = { ...given, message: undefined };
  const { overlay, show, library, tour } = state;
  if (key === 'ctrl+c') return withEffect(state, { type: 'quit' });
  if (overlay?.kind === 'form') return pressInForm(state, overlay, key);
  if (overlay?.kind === 'editor' && show?.kind === 'game') return pressInEditor(state, show, overlay, key);
  if (overlay?.kind === 'library' && library?.filtering) return { ...state, library: pressInFilter(library, key) };
  if (overlay?.kind === 'why' && key === 'w') return close(state);
  const handlers: Handlers = {
    ...(show && playbackHandlers(state, show, key)),
    ...(show?.kind === 'game' && gameHandlers(state, show)),
    ...(show?.kind === 'agent' && agentHandlers(state, show)),
    ...(library && libraryHandlers(state, library, key)),
    ...(tour && tourHandlers(state, tour.beat)),
    scroll: () => scrolled(state, DISTANCES[key]),
    pick: () => openForm(state, menuForm(state.next, state.catalog)),
    library: () => openLibrary(state),
    close: () => close(state),
    help: () => toggled(state, { kind: 'help' }),
    quit: () => withEffect(state, { type: 'quit' }),
  };
  const command = commandFor(key, scopesOf(state));
  return (command && handlers[command]?.()) || state;
}
