/** Editing the feedback for the failure on the screen. */
import { EDITED, editableRecords, messageIn, variantLike, withFeedback, withVariant } from '../../arena/feedback.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import type { AttemptEntry } from '../../core/lane.ts';
import type { Variant } from '../../core/settings.ts';
import { replyName } from '../../report/explanation.ts';
import { MORE_TURNS, playFork } from './episodes.ts';
import { type Form, pressIn, withValue } from './form.ts';
import { pause, showUpTo } from './playback.ts';
import { forkPoint, type GameShow, harnessInView, laneInView, lastFailure, withPlayback } from './show.ts';
import { type Editor, type State, withEffect } from './state.ts';

const RECORD = 0;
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

function tryOut(state: State, show: GameShow, editor: Editor): State {
  return withEffect(
    { ...state, overlay: editor },
    { type: 'tryFeedback', point: forkPoint(show), variant: editor.variant },
  );
}

export function openEditor(state: State, given: GameShow): State {
  const failure = failureInView(given);
  const show = atFailure(given, failure);
  const { settings } = show.header;
  const variant = variantLike(settings, harnessInView(show), show.catalog);
  const form: Form = {
    purpose: 'feedback',
    title: `your feedback for turn ${failure.turn}: ${replyName(failure)}`,
    about: '',
    active: ENDING,
    behind: 0,
    fields: [
      {
        label: 'keep',
        value: editableRecords.find(({ record }) => record === variant.record)?.keeps ?? '',
        options: editableRecords.map(({ keeps }) => keeps),
      },
      {
        label: 'message',
        value: messageIn(settings, variant, failure.verdict),
        free: true,
        hint: () => 'What stands in braces is filled in for each failure.',
      },
      {
        label: 'then add',
        value: variant.wording.ending ?? '',
        free: true,
        hint: () => 'Try "Choose a different move." or "Legal moves: {moves}."',
      },
    ],
  };
  return tryOut({ ...state, show }, show, { kind: 'editor', form, variant });
}

function baseFor(show: GameShow, { fields }: Form): Variant {
  const { record } = editableRecords.find(({ keeps }) => keeps === fields[RECORD].value) ?? editableRecords[0];
  return { ...variantLike(show.header.settings, harnessInView(show), show.catalog), record };
}

/** Another record has another message. A text that cannot be a variant is said so, and the last good one stays. */
export function withEditorForm(state: State, show: GameShow, editor: Editor, typed: Form): State {
  const { settings } = show.header;
  const { verdict } = failureInView(show);
  const base = baseFor(show, typed);
  const isOtherRecord = typed.fields[RECORD].value !== editor.form.fields[RECORD].value;
  const form = isOtherRecord ? withValue(typed, MESSAGE, messageIn(settings, base, verdict)) : typed;
  try {
    const variant = withFeedback(settings, base, verdict, form.fields[MESSAGE].value, form.fields[ENDING].value);
    const isSame = JSON.stringify(variant) === JSON.stringify(editor.variant);
    return isSame ? { ...state, overlay: { ...editor, form } } : tryOut(state, show, { ...editor, form, variant });
  } catch (error) {
    return { ...state, overlay: { ...editor, form: { ...form, error: messageOf(error) } } };
  }
}

export function pressInEditor(state: State, show: GameShow, editor: Editor, key: string): State {
  if (key === 'escape') return { ...state, overlay: undefined };
  if (key !== 'enter' && key !== 'ctrl+s') return withEditorForm(state, show, editor, pressIn(editor.form, key));
  if (editor.form.error) return state;
  if (key === 'ctrl+s') return withEffect(state, { type: 'saveVariant', variant: editor.variant });
  const { settings } = show.header;
  const { turn } = forkPoint(show);
  const variants = withVariant(settings, editor.variant);
  const maxTurns = turn < settings.maxTurns ? settings.maxTurns : turn + MORE_TURNS;
  // Later fresh episodes can choose the wording too.
  const next = {
    ...state.next,
    settings: { ...state.next.settings, variants: withVariant(state.next.settings, editor.variant) },
  };
  return playFork({ ...state, next, overlay: undefined }, show, { harnesses: [EDITED], variants, maxTurns });
}
