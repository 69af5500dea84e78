/** The arena's forms: the menu, a fork, a typed move, the opponent's move. */

import { gameNames, harnessNames, harnessSummary, SIDE_BY_SIDE } from '../../arena/catalog.ts';
import type { ForkChanges } from '../../arena/fork.ts';
import { InputError } from '../../core/errors.ts';
import { formatTraits } from '../../core/formats.ts';
import { unique } from '../../core/lists.ts';
import { DEFAULT_MODEL, type Notation, notations, type Variant } from '../../core/settings.ts';
import type { Choice } from '../../store/choice.ts';
import type { Field, Form } from './form.ts';
import type { GameShow } from './game-show.ts';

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

const expand = (value: string): string[] =>
  value === ALL ? harnessNames() : value === FIVE ? SIDE_BY_SIDE : value.split(',');

function harnessField(harnesses: string[], variants?: Variant[]): Field {
  const value = [FIVE, ALL].find((group) => `${expand(group)}` === `${harnesses}`) ?? `${harnesses}`;
  return {
    label: 'harness',
    value,
    options: unique([...harnessNames(variants), FIVE, ALL, value]),
    hint: (chosen) =>
      expand(chosen).length > 1 ? expand(chosen).join(', ') : `after a failure: ${harnessSummary(chosen)}`,
  };
}

function modelField(value: string): Field {
  const hint = (): string => 'or type an id or a folder; a new model is downloaded first';
  return { label: 'model', value, options: unique([...MODELS, value]), free: true, hint };
}

function required(value: string, what: string): string {
  if (!value.trim()) throw new InputError(`Type ${what} first.`);
  return value.trim();
}

export type FullChoice = Choice & Required<Pick<Choice, 'harnesses' | 'model'>>;

export function menuForm({ game, harnesses, model }: FullChoice, start: (choice: FullChoice) => void): Form {
  return {
    title: 'play',
    about: 'This choice is remembered for the next time that you start backfire.',
    active: 0,
    fields: [
      { label: 'game', value: game ?? EVERY_GAME, options: [EVERY_GAME, ...gameNames()] },
      harnessField(harnesses),
      modelField(model),
    ],
    submit: ([chosenGame, harness, name]) =>
      start({
        game: chosenGame === EVERY_GAME ? undefined : chosenGame,
        harnesses: expand(harness),
        model: required(name, 'a model'),
      }),
  };
}

export function forkForm(show: GameShow, fork: (changes: ForkChanges, model: string) => void): Form {
  const { settings, model } = show.header;
  return {
    title: `fork after turn ${show.point().turn}`,
    about: 'A new episode goes on from here, with the same replies so far.',
    active: 0,
    fields: [
      harnessField([show.harness], settings.variants),
      modelField(model),
      {
        label: 'notation',
        value: settings.notation,
        options: formatTraits[settings.format].ownWords ? ['code'] : [...notations],
      },
      {
        label: 'temperature',
        value: `${settings.temperature}`,
        options: ['0', '0.5', '0.8', '1'],
        free: true,
        hint: () => '0 is greedy',
      },
    ],
    submit([harness, name, notation, heat]) {
      const temperature = Number(required(heat, 'a temperature'));
      if (!Number.isFinite(temperature) || temperature < 0)
        throw new InputError('The temperature is a number, 0 or more.');
      fork({ harnesses: expand(harness), notation: notation as Notation, temperature }, required(name, 'a model'));
    },
  };
}

export function typeForm(show: GameShow, play: (typed: string) => void): Form {
  const example = show.current.odds?.find(({ verdict }) => verdict === 'illegal');
  return {
    title: `your move, as the model's turn ${show.point().turn + 1}`,
    about: `It goes on as a fork. Try a bad move${example ? `, such as "${example.text}",` : ''} to see what its record does.`,
    active: 0,
    fields: [{ label: 'move', value: '', free: true }],
    submit: ([typed]) => play(required(typed, 'a move')),
  };
}

/** `legal` maps each legal move's spelling to the move. */
export function opponentForm(legal: Map<string, string>, answer: (move?: string) => void): Form {
  const spellings = [...legal.keys()];
  return {
    title: 'your move, as the opponent',
    about: `Legal: ${[...legal.values()].join(' ')}. Esc hands the side back.`,
    active: 0,
    fields: [{ label: 'move', value: spellings[0], options: spellings, free: true }],
    submit([typed]) {
      const found = [...legal].find((names) => names.some((name) => name.toLowerCase() === typed.trim().toLowerCase()));
      if (!found) throw new InputError(`"${typed}" is not a legal move here.`);
      answer(found[1]);
    },
    cancel: () => answer(),
  };
}
