/** The pure reducer: a state and an action in, the next state out. It reads no file and no clock, and calls no model. */
import { messageOf } from '../../core/errors.ts';
import { heardMore, newAgentShow } from './agent.ts';
import { withEditorForm } from './editor.ts';
import { isGoingOn, playNextInTurn } from './episodes.ts';
import { pasteInto } from './form.ts';
import { opponentForm } from './forms.ts';
import { press } from './keys.ts';
import { afterDwelling, ended, isAtHead, play, withEvent } from './playback.ts';
import { newShow, withPlayback } from './show.ts';
import { type Action, changePlayback, type State } from './state.ts';
import { heldAtBeatEnd, isTourOver, toBeat } from './tour.ts';

/** How long an outcome stays on the screen before the next episode, at normal speed. */
const INTERVAL_MS = 4000;

export interface Timer {
  /** While this stays the same, the same wait goes on. */
  name: string;
  ms: number;
}

/** What the screen is waiting for, if anything. The action `waited` follows it. */
export function timerOf(state: State): Timer | undefined {
  const { show, tour, overlay } = state;
  if (!show || (tour && (tour.paused || overlay))) return undefined;
  const { dwell, speed, cursor } = show.playback;
  if (dwell > 0) return { name: `event ${cursor} ${tour?.beat}`, ms: dwell / speed };
  if (tour) return isTourOver(tour) ? undefined : { name: `beat ${tour.beat}`, ms: tour.beats[tour.beat].hold };
  return isGoingOn(state) ? { name: 'interval', ms: INTERVAL_MS / speed } : undefined;
}

function afterWaiting(state: State): State {
  if (state.show?.playback.dwell) return changePlayback(state, afterDwelling);
  if (state.tour) return toBeat(state, state.tour.beat + 1);
  return isGoingOn(state) ? playNextInTurn(state) : state;
}

/** Pasted text goes into a field, if one is open. It never presses a key. */
function paste(state: State, text: string): State {
  const { overlay, show, library } = state;
  if (overlay?.kind === 'form') return { ...state, overlay: { ...overlay, form: pasteInto(overlay.form, text) } };
  if (overlay?.kind === 'editor' && show?.kind === 'game')
    return withEditorForm(state, show, overlay, pasteInto(overlay.form, text));
  if (overlay?.kind === 'library' && library?.filtering)
    return { ...state, library: { ...library, query: library.query + text, selected: 0 } };
  return state;
}

function opened(state: State, { header, path, events, caveat }: Extract<Action, { type: 'opened' }>): State {
  const show = newShow(header, path, events, state.catalog);
  const paced = withPlayback(show, (playback) => ({ ...playback, speed: events ? 1 : state.speed }));
  const overlay = state.overlay?.kind === 'library' ? undefined : state.overlay;
  return { ...state, show: withPlayback(paced, play), overlay, message: caveat ?? state.message };
}

/** An overlay that belongs to one failure goes with its episode. */
function stopped(state: State): State {
  const speed = state.tour ? 1 : (state.show?.playback.speed ?? state.speed);
  const overlay = ['probe', 'why', 'editor'].includes(state.overlay?.kind ?? '') ? undefined : state.overlay;
  return { ...state, speed, overlay, show: undefined, tour: undefined, question: undefined };
}

function apply(state: State, action: Action): State {
  const { overlay, library } = state;
  switch (action.type) {
    case 'key':
      return press(state, action.key);
    case 'paste':
      return paste(state, action.text);
    case 'resized':
      return { ...state, size: action.size };
    case 'waited':
      return afterWaiting(state);
    case 'loading':
      return { ...state, loading: action.loading };
    case 'stopped':
      return stopped(state);
    case 'opened':
      return opened(state, action);
    case 'openedAgent':
      return { ...state, show: withPlayback(newAgentShow(action.file, 0), play), message: action.caveat };
    case 'heard': {
      const show = heardMore(state.show?.kind === 'agent' ? state.show : undefined, action.file, action.latest);
      return { ...state, show, message: action.message ?? state.message };
    }
    case 'event':
      return changePlayback(state, withEvent(action.event));
    case 'ended':
      return changePlayback(state, ended(action.error));
    case 'asked':
      return { ...state, question: opponentForm(action.legal) };
    case 'listed':
      return { ...state, library: library && { ...library, entries: action.entries } };
    case 'previewed':
      return { ...state, library: library && { ...library, preview: action.preview } };
    case 'answered':
      return { ...state, overlay: action.overlay };
    case 'feedbackTried':
      return overlay?.kind === 'editor' ? { ...state, overlay: { ...overlay, tried: action } } : state;
    case 'said':
      return { ...state, message: action.message };
    case 'failed':
      return {
        ...state,
        message: action.message,
        overlay: ['probe', 'why'].includes(overlay?.kind ?? '') ? undefined : overlay,
      };
  }
}

/** The opponent's question is put once the screen has caught up with the game. */
function withQuestionPut(state: State): State {
  const { question, show, overlay } = state;
  const isDue = question && show && isAtHead(show.playback) && !overlay;
  return isDue ? { ...state, overlay: { kind: 'form', form: question, resumes: false } } : state;
}

/** What the user asked for and cannot have is a message, and not the end of the arena. */
export function reduce(state: State, action: Action): State {
  try {
    return withQuestionPut(heldAtBeatEnd(apply(state, action)));
  } catch (error) {
    return { ...state, message: messageOf(error) };
  }
}
