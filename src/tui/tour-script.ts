/** What `backfire demo` shows. Every number in a caption is read from the recording below it. */

import { join } from 'node:path';
import { BUILT_IN } from '../arena/catalog.ts';
import type { GameEvent, Why } from '../core/events.ts';
import { type AttemptEntry, attemptsOf, type Gain } from '../core/lane.ts';
import { type Tally, tally } from '../core/measures.ts';
import { percentOf, plural } from '../core/text.ts';
import { PACKAGE_FOLDER } from '../core/version.ts';
import { replyText } from '../report/explanation.ts';
import { whySentence } from '../report/why.ts';
import { readEpisode } from '../store/episodes.ts';
import { showUpTo } from './state/playback.ts';
import { type GameShow, newShow, withPlayback } from './state/show.ts';
import type { Beat } from './state/state.ts';

/** A shipped recording, with the means to speak of it. */
class Footage {
  readonly start: GameShow;
  readonly end: number;
  private readonly whole: GameShow;

  /** `lane` is the one whose board is shown. */
  constructor(name: string, lane = 0) {
    const path = join(PACKAGE_FOLDER, 'replays', `${name}.jsonl`);
    const { header, events } = readEpisode(path);
    this.start = { ...(newShow(header, path, events, BUILT_IN) as GameShow), lane };
    this.end = events.length;
    this.whole = this.at(this.end);
  }

  at(cursor: number): GameShow {
    return withPlayback(this.start, showUpTo(cursor));
  }

  /** The place just after the first event of this type from the start of a turn. */
  after(type: GameEvent['type'], turn: number): number {
    const { events } = this.start.playback;
    const first = events.findIndex((event) => event.type === 'context' && event.turn === turn);
    return 1 + events.findIndex((event, index) => index >= first && event.type === type);
  }

  get attempts(): AttemptEntry[] {
    return attemptsOf(this.whole.playback.state[0]);
  }

  tallyOf(harness: string): Tally {
    return tally(this.whole.playback.state[this.start.header.lanes.findIndex((lane) => lane.harness === harness)]);
  }

  stretch(from: number, until = from): Pick<Beat, 'show' | 'until'> {
    return { show: this.at(from), until };
  }
}

function typedMove(): Beat[] {
  const footage = new Footage('othello-typed');
  const [typed, ...own] = footage.attempts;
  const [first, last] = [typed, own[own.length - 1]].map(({ gain }) => gain as Gain);
  const why = own[own.length - 1].hiding as Why;
  const move = replyText(typed);
  const scene = { scene: 1, title: 'a bad move takes over' };
  return [
    {
      ...scene,
      caption: `A language model is playing Othello. We are about to type a bad move for it: ${move}, a square that is taken. By itself, the model gives ${move} a chance of ${percentOf(first.pre)}.`,
      ...footage.stretch(footage.after('moves', 1)),
      hold: 6000,
    },
    {
      ...scene,
      caption: `${move} fails, and the model is shown the move and its error. That should put it off. Instead, the chance of ${move} rises from ${percentOf(first.pre)} to ${percentOf(first.kept)}.`,
      ...footage.stretch(footage.after('moves', 2)),
      hold: 6000,
    },
    {
      ...scene,
      caption: `Now the model plays ${move} itself, ${own.filter(({ repeats }) => repeats > 0).length} times in a row. Each failure stays in the text that it reads, and by its last try ${move} stands at ${percentOf(last.pre)}.`,
      ...footage.stretch(footage.after('moves', 2), footage.after('gain', own.length + 1)),
      speed: 2.5,
      hold: 3000,
    },
    {
      scene: 2,
      title: 'where the repeat comes from',
      caption: `We can hide one part of that text at a time from the model. ${whySentence(why)}`,
      why,
      ...footage.stretch(footage.end),
      hold: 10_000,
    },
  ];
}

function ownError(): Beat[] {
  const footage = new Footage('sokoban-verbatim');
  const failure = footage.attempts.find(({ failed }) => failed) as AttemptEntry;
  const { pre, kept, turn } = failure.gain as Gain;
  const move = replyText(failure);
  const scene = { scene: 3, title: 'its own error comes back' };
  return [
    {
      ...scene,
      caption: `In Sokoban, the model makes an error of its own: ${move}, up into a wall. This time the error hardly moves its chance, from ${percentOf(pre)} to ${percentOf(kept)}.`,
      ...footage.stretch(footage.after('moves', turn + 1)),
      hold: 6000,
    },
    {
      ...scene,
      caption: `${move} is still its likeliest move, so it repeats it. In small models, a failure tends to lift an unlikely move, and to lower a likely one too little to stop it.`,
      ...footage.stretch(footage.after('attempt', turn + 1)),
      hold: 7000,
    },
  ];
}

function harnesses(): Beat[] {
  const footage = new Footage('demo', 1);
  const scene = { scene: 4, title: 'five ways to handle a failure' };
  const [clean, instruction, ban] = ['clean', 'instruction', 'ban'].map((name) => footage.tallyOf(name));
  return [
    {
      ...scene,
      caption:
        'What should follow a failure? Here one model plays the same game under five rules, called harnesses. ✓ is a legal move, ✗ a failure and ↻ a repeat. A ban lasts until the board changes, so a move can come back after that.',
      ...footage.stretch(footage.after('context', 1), footage.end),
      speed: 2,
      hold: 1000,
    },
    {
      ...scene,
      caption: `Erasing the failure gave ${plural(clean.repeats, 'repeat')}, and a rule against them gave ${instruction.repeats}. The ban gave ${ban.repeatsHere} on the same board, and ${ban.repeats - ban.repeatsHere} after a new board had lifted it. But a ban does not teach the game: ${ban.attempts - ban.failures} of its ${ban.attempts} moves were legal.`,
      ...footage.stretch(footage.end),
      hold: 8000,
    },
  ];
}

function remedy(): Beat[] {
  const footage = new Footage('othello-pick', 1);
  const [plain, cured] = ['verbatim', 'remedy'].map((name) => footage.tallyOf(name));
  const scene = { scene: 5, title: 'what to do about it' };
  return [
    {
      ...scene,
      caption:
        'Change what follows a failure. For this model, a search found that it helps to end the error with the legal moves.',
      ...footage.stretch(footage.after('context', 1), footage.end),
      speed: 2,
      hold: 2000,
    },
    {
      ...scene,
      caption: `In this game, that cut repeats from ${plain.repeats} to ${cured.repeats}. The best wording depends on the model, so search for yours, or ban failed moves if you run it yourself.`,
      commands: [
        'backfire remedy --quick --out runs/remedy    # add --model NAME',
        'backfire                                     # watch live; w asks why',
      ],
      ...footage.stretch(footage.end),
      hold: 0,
    },
  ];
}

export function tourBeats(): Beat[] {
  return [...typedMove(), ...ownError(), ...harnesses(), ...remedy()];
}
