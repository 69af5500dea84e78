/** Editing the feedback for the failure on the screen. */
import {
  EDITED,
  type Editing,
  editableLike,
  editableTraces,
  messageIn,
  withFeedback,
  withOwnHarness,
} from '../../arena/feedback.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { HarnessData } from '../../core/harness.ts';
import type { AttemptEntry } from '../../core/lane.ts';
import { replyName } from '../../report/explanation.ts';
import { MORE_TURNS, playFork } from './episodes.ts';
import { type Form, pressIn, withValue } from './form.ts';
import { pause, showUpTo } from './playback.ts';
import { forkPoint, type GameShow, harnessInView, laneInView, lastFailure, withPlayback } from './show.ts';
import { type Editor, type State, withEffect } from './state.ts';

const TRACE = 0;
const MESSAGE = 1;
const ENDING = 2;

export function failureInView(show: GameShow): AttemptEntry {
  const failure = lastFailure(laneInView(show));
  if (!failure) throw new InputError('Nothing has failed yet in this lane. ] goes to the next failure.');
  return failure;
}

/** It goes back to just after the failure, so that the board is the one on which the move failed. */
function atFailure(show: GameShow, { turn }: AttemptEntry): GameShow {
  const { events } = show.playback;
  const index = events.findLastIndex(
    (event) => (event.type === 'attempt' || event.type === 'gain') && event.lane === show.lane && event.turn === turn,
  );
  return withPlayback(withPlayback(show, showUpTo(index + 1)), pause);
}

function editingIn(show: GameShow): Editing {
  return { settings: show.header.settings, catalog: show.catalog, verdict: failureInView(show).verdict };
}

function tryOut(state: State, show: GameShow, editor: Editor): State {
  return withEffect(
    { ...state, overlay: editor },
    { type: 'tryFeedback', point: forkPoint(show), harness: editor.harness },
  );
}

export function openEditor(state: State, given: GameShow): State {
  const failure = failureInView(given);
  const show = atFailure(given, failure);
  const editing = editingIn(show);
  const harness = editableLike(editing, harnessInView(show));
  const form: Form = {
    purpose: 'feedback',
    title: `your feedback for turn ${failure.turn}: ${replyName(failure)}`,
    about: '',
    active: ENDING,
    behind: 0,
    fields: [
      {
        label: 'keep',
        value: editableTraces.find(({ trace }) => trace === harness.trace)?.keeps ?? '',
        options: editableTraces.map(({ keeps }) => keeps),
      },
      {
        label: 'message',
        value: messageIn(editing, harness),
        free: true,
        hint: () => 'What stands in braces is filled in for each failure.',
      },
      {
        label: 'then add',
        value: harness.ending ?? '',
        free: true,
        hint: () =>
          laneInView(show).task
            ? 'Try "Do not repeat {failed}." or "Try something else."'
            : 'Try "Choose a different move." or "Legal moves: {moves}."',
      },
    ],
  };
  return tryOut({ ...state, show }, show, { kind: 'editor', form, harness });
}

function baseFor(show: GameShow, { fields }: Form): HarnessData {
  const { trace } = editableTraces.find(({ keeps }) => keeps === fields[TRACE].value) ?? editableTraces[0];
  return { ...editableLike(editingIn(show), harnessInView(show)), trace };
}

/** Another trace has another message. A text that cannot be a harness is said so, and the last good one stays. */
export function withEditorForm(state: State, show: GameShow, editor: Editor, typed: Form): State {
  const editing = editingIn(show);
  const base = baseFor(show, typed);
  const isOtherTrace = typed.fields[TRACE].value !== editor.form.fields[TRACE].value;
  const form = isOtherTrace ? withValue(typed, MESSAGE, messageIn(editing, base)) : typed;
  try {
    const harness = withFeedback(editing, base, form.fields[MESSAGE].value, form.fields[ENDING].value);
    const isSame = JSON.stringify(harness) === JSON.stringify(editor.harness);
    return isSame ? { ...state, overlay: { ...editor, form } } : tryOut(state, show, { ...editor, form, harness });
  } catch (error) {
    return { ...state, overlay: { ...editor, form: { ...form, error: messageOf(error) } } };
  }
}

export function pressInEditor(state: State, show: GameShow, editor: Editor, key: string): State {
  if (key === 'escape') return { ...state, overlay: undefined };
  if (key !== 'enter' && key !== 'ctrl+s') return withEditorForm(state, show, editor, pressIn(editor.form, key));
  if (editor.form.error) return state;
  if (key === 'ctrl+s') return withEffect(state, { type: 'saveHarness', harness: editor.harness });
  const { settings } = show.header;
  const { turn } = forkPoint(show);
  const variants = withOwnHarness(settings, editor.harness);
  const maxTurns = turn < settings.maxTurns ? settings.maxTurns : turn + MORE_TURNS;
  // Later fresh episodes can choose the wording too.
  const next = {
    ...state.next,
    settings: { ...state.next.settings, variants: withOwnHarness(state.next.settings, editor.harness) },
  };
  return playFork({ ...state, next, overlay: undefined }, show, { harnesses: [EDITED], variants, maxTurns });
}
