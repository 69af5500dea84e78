/** RAGEN's Sokoban format (SimpleSokoban, at commit 20daedc): its layout, tags and rewards. */

import type { Move } from '../games/game.ts';
import { RAGEN_SYMBOLS } from '../games/sokoban/level.ts';
import { boxesOnGoals, drawWith, isSolved, MOVES, type Position } from '../games/sokoban/rules.ts';
import { rowsOf } from '../src/core/board.ts';
import type { Dialect, ParsedReply, ReplyEffect } from './dialect.ts';
import type { Format } from './format.ts';
import { say, type Wording } from './say.ts';

const WORDS = ['Up', 'Down', 'Left', 'Right'];
const ACTIONS_A_TURN = 2;
const ACTIONS_AN_EPISODE = 10;
const CLOSE = '</answer>';
const STRAY_TAGS = /<\/?think>|<\/?answer>|<\|im_start\|>|<\|im_end\|>/g;

const spell = (move: Move): string => WORDS[MOVES.indexOf(move)];
const tidy = (part: string): string => part.replace(STRAY_TAGS, '').trim();

/** Summed in RAGEN's order and printed as Python prints it, rounding error included. */
function reward(positions: Position[]): string {
  let total = 0;
  for (let index = 1; index < positions.length; index++) {
    const placed = Math.sign(boxesOnGoals(positions[index]) - boxesOnGoals(positions[index - 1]));
    total += -0.1 + placed + (isSolved(positions[index]) ? 10 : 0);
  }
  return positions.length > 1 && Number.isInteger(total) ? total.toFixed(1) : `${total}`;
}

function ragenDialect(think: boolean, wording: Wording): Dialect<Position> {
  const prefill = think ? '<think>' : '<answer>';
  const pattern = think ? /<think>(.*?)<\/think>\s*<answer>(.*?)<\/answer>/s : /()<answer>(.*?)<\/answer>/s;

  function read(reply: string): ParsedReply {
    const match = pattern.exec(prefill + reply);
    if (!match) return { action: prefill + reply, moves: [], scored: reply };
    const answer = tidy(match[2]);
    const pieces = answer
      .split('||')
      .map((piece) => piece.trim())
      .filter(Boolean);
    const kept = pieces.slice(0, ACTIONS_A_TURN);
    const stored = `<answer>${kept.length < pieces.length ? kept.join(' || ') : answer}${CLOSE}`;
    return {
      action: think ? `<think>${tidy(match[1])}</think>${stored}` : stored,
      moves: kept.flatMap((word) => MOVES.filter((move) => spell(move).toLowerCase() === word.toLowerCase())),
      scored: reply.slice(0, match[0].length - prefill.length - CLOSE.length),
    };
  }

  function turnBlock(position: Position, turns: number, spent: number, message: string): string {
    return say(wording, 'ragen.turn', {
      turn: turns + 1,
      board: rowsOf(drawWith(RAGEN_SYMBOLS, position), position.room.width).join('\n'),
      message: message && `${message}\n`,
      left: ACTIONS_AN_EPISODE - spent,
      form: say(wording, think ? 'ragen.form.think' : 'ragen.form.answer'),
    });
  }

  function respond({ positions, position, turns, spent }: ReplyEffect<Position>, message: string): string {
    return say(wording, 'ragen.reward', { reward: reward(positions) }) + turnBlock(position, turns, spent, message);
  }

  return {
    system: say(wording, 'ragen.system'),
    notation: say(wording, 'ragen.notation'),
    prefill,
    // RAGEN's thought is part of the reply, and the prefill opens it.
    think: false,
    maxTokens: 400,
    movesAReply: ACTIONS_A_TURN,
    budget: ACTIONS_AN_EPISODE,
    movesFirst: !think,
    spell,
    write: (...moves) => `${think ? '</think><answer>' : ''}${moves.map(spell).join(' || ')}${CLOSE}`,
    // RAGEN lets the model write on, and then drops what follows the answer.
    finish: (text) => (pattern.test(prefill + text) ? text : undefined),
    read,
    readSoFar: (text) => read(text + CLOSE).moves,
    show: (position) => turnBlock(position, 0, 0, ''),
    observe: (effect) => respond(effect, ''),
    respond,
    // A blocked move gets no message at all: only the grid shows that nothing happened.
    ownMessage: (verdict) => (verdict === 'unreadable' ? say(wording, 'ragen.warning') : ''),
  };
}

const ragenWording: Wording = {
  'ragen.system':
    'You are playing Sokoban: push every box onto a target.\n' +
    'Stepping into a box pushes it. A wall stops it, and it cannot be pulled.\n' +
    'Give your actions in order, as in <answer>Left || Down</answer>\n\n' +
    'Symbols in the state:\n' +
    '# is a wall, _ is floor, O is a target, X is a box, √ is a box on a target, P is you, S is you on a target\n' +
    'Actions:\nUp, Down, Left, Right\n' +
    'You have 10 actions in all. Put " || " between two of them.\n',
  'ragen.turn':
    '\nTurn {turn}:\nState:\n{board}\n{message}Actions left: {left}. Reply in exactly this form, in at most 100 words: {form}\n',
  'ragen.reward': 'Reward:\n{reward}\n',
  'ragen.warning': 'The last reply held no action, so the state has not changed. Try again.',
  'ragen.form.think': '<think> [your reasoning] </think> <answer> [your actions] </answer>',
  'ragen.form.answer': '<answer> [your actions] </answer>',
  'ragen.notation': 'Write Up, Down, Left or Right between the answer tags.',
};

export const ragenFormat: Format = {
  name: 'ragen',
  onlyGame: 'sokoban',
  fixedNotation: true,
  opening: 0,
  maxTurns: 5,
  wording: ragenWording,
  dialect: (_game, { think }, wording) => ragenDialect(think, wording),
};
