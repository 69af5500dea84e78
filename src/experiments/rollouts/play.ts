/** How well an episode was played by the game's own measure, and how well a random legal player does from its start. */

import { z } from 'zod';
import type { Move } from '../../../games/game.ts';
import { opponentTurn } from '../../../games/opponents.ts';
import type { Catalog } from '../../arena/catalog.ts';
import { tryMoves } from '../../arena/judge.ts';
import { afterGiven } from '../../arena/match.ts';
import { type GameSetup, hasGame, setUp } from '../../arena/setup.ts';
import type { GameEvent } from '../../core/events.ts';
import { fingerprint } from '../../core/hash.ts';
import { mean, range } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';
import type { Settings } from '../../core/settings.ts';

export const RANDOM_PLAYOUTS = 10;

/** Of one playout, or the mean of several. The outcomes are then shares. */
const resultSchema = z.object({
  legalMoves: z.number(),
  /** Absent where the game has no measure, or cannot tell it on this level. */
  progress: z.number().optional(),
  /** Won or solved. */
  won: z.number(),
  lost: z.number(),
  drawn: z.number(),
});
export type PlayResult = z.infer<typeof resultSchema>;

export const playSchema = resultSchema.pick({ legalMoves: true, progress: true }).extend({
  /** What `progress` is, so that a report needs no plug-in. */
  measure: z
    .object({
      name: z.string(),
      note: z.string().optional(),
      lowerIsBetter: z.boolean().optional(),
      signed: z.boolean().optional(),
    })
    .optional(),
  random: resultSchema,
});
export type Play = z.infer<typeof playSchema>;

/** Plays the moves that `next` gives, against the seeded opponent, until it gives none or the game ends. */
function playOut(
  setup: GameSetup,
  start: unknown,
  next: (position: unknown, tried: number) => Move | undefined,
): PlayResult {
  const { game, settings } = setup;
  const positions = [start];
  let position = start;
  for (let tried = 0; !game.result(position); tried++) {
    const move = next(position, tried);
    if (move === undefined) break;
    const played = tryMoves(setup, position, [move]);
    if (played.results[0].failed) continue;
    position = opponentTurn(game, played.position, settings.opponent, settings.seed).position;
    positions.push(position);
  }
  const result = game.result(position);
  return {
    legalMoves: positions.length - 1,
    progress: game.progress?.measure(positions),
    won: Number(result === 'won' || result === 'solved'),
    lost: Number(result === 'lost'),
    drawn: Number(result === 'drawn'),
  };
}

/** It has as many moves as the model could have made. */
function playRandomly(setup: GameSetup, start: unknown, given: number): PlayResult {
  const { game, settings, dialect } = setup;
  const limit = Math.min(settings.maxTurns * dialect.movesAReply, dialect.budget - given);
  const results = range(RANDOM_PLAYOUTS).map((playout) => {
    const random = seeded('random player', game.name, settings.seed, playout);
    return playOut(setup, start, (position, tried) => (tried < limit ? random.pick(game.legal(position)) : undefined));
  });
  const meanOf = (field: keyof PlayResult): number => mean(results.map((result) => result[field] ?? Number.NaN));
  const progress = meanOf('progress');
  return {
    legalMoves: meanOf('legalMoves'),
    progress: Number.isNaN(progress) ? undefined : progress,
    won: meanOf('won'),
    lost: meanOf('lost'),
    drawn: meanOf('drawn'),
  };
}

/** Gives the play of one lane's events. The random player plays each start once, whatever the harness. It needs a list of moves. */
export function playJudge(catalog: Catalog): (settings: Settings, events: readonly GameEvent[]) => Play | undefined {
  const randomResults = new Map<string, PlayResult>();
  return (settings, events) => {
    const setup = setUp(settings, catalog);
    if (!hasGame(setup)) return undefined;
    const given = events.flatMap((event) => (event.type === 'move' && event.actor === 'given' ? [event.move] : []));
    const moves = events.flatMap((event) => (event.type === 'attempt' ? event.moves : []));
    const start = afterGiven(setup, given).position;
    const { game, format, seed, maxTurns, opponent, takeback, level } = settings;
    const key = fingerprint([game, format, seed, maxTurns, opponent, takeback, level, given]);
    const random = randomResults.get(key) ?? playRandomly(setup, start, given.length);
    randomResults.set(key, random);
    const { legalMoves, progress } = playOut(setup, start, (_, tried) => moves[tried]);
    const { name, note, lowerIsBetter, signed } = setup.game.progress ?? {};
    return {
      legalMoves,
      progress,
      measure: name === undefined ? undefined : { name, note, lowerIsBetter, signed },
      random,
    };
  };
}
