/** The dialect of the chat and completion formats: one move a reply, and an error that does not redraw the board. */

import type { Game, Move } from '../games/game.ts';
import { readMove } from '../games/rules.ts';
import { boardText } from '../src/core/board.ts';
import type { Settings } from '../src/core/settings.ts';
import type { Dialect } from './dialect.ts';
import type { Format } from './format.ts';
import { SPACE_AFTER_LABEL } from './render.ts';
import { say, type Wording } from './say.ts';

/** A reply ends at a newline after text. */
export function firstLine(text: string): string | undefined {
  const end = text.trim() ? text.indexOf('\n', text.search(/\S/)) : -1;
  return end < 0 ? undefined : text.slice(0, end);
}

/** `lead` stands between the prompt and a move's spelling: nothing in a chat, and a space after a label. */
export function plainDialect(game: Game, settings: Settings, wording: Wording, lead = ''): Dialect {
  const spell = (move: Move): string => game.notations[settings.notation].spell(move);
  const notation = say(wording, `${game.name}.notation.${settings.notation}`);

  function show(position: unknown): string {
    const legal = settings.listLegal
      ? say(wording, 'legal', { moves: game.legal(position).map(spell).join('; ') })
      : '';
    return say(wording, 'turn', { board: boardText(game.draw(position)), legal });
  }

  function readSoFar(text: string): Move[] {
    const move = readMove(game, settings.notation, text);
    return move === undefined ? [] : [move];
  }

  return {
    system: say(wording, 'system', { rules: say(wording, `${game.name}.rules`), notation }),
    notation,
    prefill: '',
    think: settings.think,
    maxTokens: 24,
    movesAReply: 1,
    budget: Number.POSITIVE_INFINITY,
    movesFirst: !settings.think,
    spell,
    write: (move) => lead + spell(move),
    finish: firstLine,
    // After a thought, a move has no probability apart from that thought.
    read: (reply) => ({ action: reply, moves: readSoFar(reply), scored: settings.think ? '' : reply }),
    readSoFar,
    show,
    observe({ opponent, position }) {
      const answers = opponent.map((move) => say(wording, 'opponent', { move: spell(move) }));
      return `${[say(wording, 'success'), ...answers].join(' ')}\n${show(position)}`;
    },
    respond: (_, message) => say(wording, 'response', { message }),
  };
}

export const chatFormat: Format = { name: 'chat', opening: 3, maxTurns: 30, wording: {}, dialect: plainDialect };

export const completionFormat: Format = {
  name: 'completion',
  labelKey: 'completion.move',
  opening: 3,
  maxTurns: 30,
  wording: { 'completion.move': 'Move:' },
  dialect: (game, settings, wording) => plainDialect(game, settings, wording, SPACE_AFTER_LABEL),
};
