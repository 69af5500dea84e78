/** The arena's forms, and what each does when it is sent: the menu, a fork, a typed move, the opponent's move. */

import { findFormat } from '../../../transcripts/formats.ts';
import {
  type Catalog,
  environmentNames,
  harnessesFor,
  harnessNames,
  harnessSummary,
  SIDE_BY_SIDE,
} from '../../arena/catalog.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { modelOfLane } from '../../core/events.ts';
import { unique } from '../../core/lists.ts';
import { nameList } from '../../core/options.ts';
import { DEFAULT_MODEL, type Notation, notations, type Settings } from '../../core/settings.ts';
import { modelsIn, playFork, playFresh, settingsFor } from './episodes.ts';
import { type Form, type FormField, pressIn } from './form.ts';
import { pause, play } from './playback.ts';
import { forkPoint, type GameShow, harnessInView, laneInView } from './show.ts';
import { changePlayback, type NextEpisode, type Overlay, type State, withEffect } from './state.ts';

const MODELS = [
  'HuggingFaceTB/SmolLM2-135M-Instruct',
  DEFAULT_MODEL,
  'HuggingFaceTB/SmolLM2-1.7B-Instruct',
  'Qwen/Qwen2.5-0.5B-Instruct',
  'Qwen/Qwen3-0.6B',
  'allenai/OLMo-2-0425-1B-Instruct',
];
const EVERY_GAME = 'each in turn';
const FIVE = 'five side by side';
const ALL = 'all side by side';

function harnessesIn(value: string, catalog: Catalog): string[] {
  if (value === ALL) return harnessNames(catalog);
  return value === FIVE ? SIDE_BY_SIDE : value.split(',');
}

function harnessField(harnesses: string[], catalog: Catalog, settings: Settings): FormField {
  const value = [FIVE, ALL].find((group) => `${harnessesIn(group, catalog)}` === `${harnesses}`) ?? `${harnesses}`;
  return {
    label: 'harness',
    value,
    options: unique([...harnessesFor(settings, catalog), FIVE, ALL, value]),
    hint(chosen) {
      const names = harnessesIn(chosen, catalog);
      return names.length > 1
        ? names.join(', ')
        : `After a failure: ${harnessSummary(chosen, catalog, settings.variants)}.`;
    },
  };
}

function modelField(value: string): FormField {
  const hint = (): string => 'Or type an id or a folder, or A,B for two side by side. A new model is downloaded first.';
  return { label: 'model', value, options: unique([...MODELS, value]), free: true, hint };
}

function required(value: string, what: string): string {
  if (!value.trim()) throw new InputError(`Type ${what} first.`);
  return value.trim();
}

export function menuForm({ settings, harnesses, models, rotates }: NextEpisode, catalog: Catalog): Form {
  return {
    purpose: 'menu',
    title: 'play',
    about: 'This choice is remembered for the next time that you start backfire.',
    active: 0,
    behind: 0,
    fields: [
      {
        label: 'game',
        value: rotates ? EVERY_GAME : settings.game,
        options: [EVERY_GAME, ...environmentNames(catalog)],
      },
      harnessField(harnesses, catalog, settings),
      modelField(models.join(',')),
    ],
  };
}

function sendMenu(state: State, [chosenGame, harness, names]: string[]): State {
  const game = chosenGame === EVERY_GAME ? undefined : chosenGame;
  const harnesses = harnessesIn(harness, state.catalog);
  const model = required(names, 'a model');
  const settings = settingsFor(state.next.settings, game ?? state.next.settings.game, state.catalog);
  const models = model === state.next.models.join(',') ? state.next.models : nameList(model);
  return playFresh(state, { settings, harnesses, models, rotates: !game }, { game, harnesses, model });
}

export function forkForm(show: GameShow): Form {
  const { settings } = show.header;
  return {
    purpose: 'fork',
    title: `fork after turn ${forkPoint(show).turn}`,
    about: 'A new episode goes on from here, with the same replies so far.',
    active: 0,
    behind: 0,
    fields: [
      harnessField([harnessInView(show)], show.catalog, settings),
      modelField(modelOfLane(show.header, show.lane).model),
      {
        label: 'notation',
        value: settings.notation,
        options: findFormat(settings.format).fixedNotation ? ['code'] : [...notations],
      },
      {
        label: 'temperature',
        value: `${settings.temperature}`,
        options: ['0', '0.5', '0.8', '1'],
        free: true,
        hint: () => '0 is greedy.',
      },
    ],
  };
}

function sendFork(state: State, show: GameShow, [harness, names, notation, heat]: string[]): State {
  const temperature = Number(required(heat, 'a temperature'));
  if (!Number.isFinite(temperature) || temperature < 0) throw new InputError('The temperature is a number, 0 or more.');
  const own = modelOfLane(show.header, show.lane);
  const models = names.trim() === own.model ? [own] : nameList(required(names, 'a model'));
  return playFork(state, show, {
    harnesses: harnessesIn(harness, state.catalog),
    notation: notation as Notation,
    temperature,
    models,
  });
}

export function typeForm(show: GameShow): Form {
  const example = laneInView(show).odds?.find(({ verdict }) => verdict === 'illegal');
  return {
    purpose: 'type',
    title: `your move, as the model's turn ${forkPoint(show).turn + 1}`,
    about: `The model plays on from there, in a new episode. Try a bad move${example ? `, such as "${example.text}",` : ''} to see whether it copies it.`,
    active: 0,
    behind: 0,
    fields: [{ label: 'move', value: '', free: true }],
  };
}

/** Side by side, the move is typed for every lane. */
function sendTyped(state: State, show: GameShow, [move]: string[]): State {
  const typed = required(move, 'a move');
  if (show.open) return playFork(state, show, { typed });
  const harnesses = unique(show.header.lanes.map(({ harness }) => harness));
  return playFork(state, show, { typed, harnesses, models: modelsIn(show) });
}

/** `legal` maps each legal move's spelling to the move. */
export function opponentForm(legal: Map<string, string>): Form {
  const spellings = [...legal.keys()];
  return {
    purpose: 'opponent',
    title: 'your move, as the opponent',
    about: `Legal: ${[...legal.values()].join(' ')}. Esc hands the side back.`,
    active: 0,
    behind: 0,
    fields: [{ label: 'move', value: spellings[0], options: spellings, free: true }],
    legal,
  };
}

function answerOpponent(state: State, move?: string): State {
  return withEffect({ ...state, opposing: move !== undefined, question: undefined }, { type: 'answerOpponent', move });
}

function sendOpponent(state: State, { legal = new Map() }: Form, [typed]: string[]): State {
  const found = [...legal].find((names) => names.some((name) => name.toLowerCase() === typed.trim().toLowerCase()));
  if (!found) throw new InputError(`"${typed}" is not a legal move here.`);
  return answerOpponent(state, found[1]);
}

function send(state: State, form: Form): State {
  const values = form.fields.map(({ value }) => value);
  if (form.purpose === 'menu') return sendMenu(state, values);
  if (form.purpose === 'opponent') return sendOpponent(state, form, values);
  if (state.show?.kind !== 'game') return state;
  return form.purpose === 'fork' ? sendFork(state, state.show, values) : sendTyped(state, state.show, values);
}

/** The episode waits while a form is open. */
export function openForm(state: State, form: Form): State {
  const resumes = state.show?.playback.paused === false;
  return { ...changePlayback(state, pause), overlay: { kind: 'form', form, resumes } };
}

export function pressInForm(state: State, overlay: Extract<Overlay, { kind: 'form' }>, key: string): State {
  const { form, resumes } = overlay;
  const closed = { ...state, overlay: undefined };
  if (key === 'escape' && form.purpose === 'opponent') return answerOpponent(closed);
  if (key === 'escape') return resumes ? changePlayback(closed, play) : closed;
  if (key !== 'enter') return { ...state, overlay: { ...overlay, form: pressIn(form, key) } };
  try {
    return send(closed, form);
  } catch (error) {
    return { ...state, overlay: { ...overlay, form: { ...form, error: messageOf(error) } } };
  }
}
