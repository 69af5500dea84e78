/** A reply that changed nothing, as a step: with all that a harness might say of it. */

import type { Game, Move } from '../../games/game.ts';
import { judgeMove } from '../../games/rules.ts';
import { type Failure, type FailureText, failedByState, type Step, type Try } from '../../transcripts/history.ts';
import { noteWithEnding, say, withEnding } from '../../transcripts/say.ts';
import { unique } from '../core/lists.ts';
import { seeded } from '../core/random.ts';
import { effectOf, failedTriesOf, type Judgement, judge, type Match, reasonText } from './judge.ts';
import type { Setup } from './setup.ts';

/** Every move that is illegal or losing here. */
export function failingMoves(game: Game, position: unknown): Move[] {
  return [...game.moves, ...game.offBoard].filter((move) => judgeMove(game, position, move).verdict !== 'legal');
}

/** A sham of the list of legal moves: as many illegal ones on the board, or all that there are, in the same order. */
function illegalMoves(game: Game, position: unknown, legal: Move[], isUntried: (move: Move) => boolean): Move[] {
  const illegal = game.moves.filter((move) => !legal.includes(move) && isUntried(move));
  const drawn = seeded('illegal', game.key(position)).shuffle(illegal).slice(0, legal.filter(isUntried).length);
  return illegal.filter((move) => drawn.includes(move));
}

/** `failed` is the moves that have failed since the last one that went through. `moves` and `illegal` name none that has failed here. */
function placeholdersOf(setup: Setup, match: Match, judgement: Judgement, failedTries: Try[]): Failure['placeholders'] {
  const { game, dialect, wording } = setup;
  const spelled = (moves: Move[]): string => moves.map(dialect.spell).join('; ') || 'none';
  const sinceSuccess = match.steps.slice(match.steps.findLastIndex(({ failure }) => !failure) + 1);
  const earlier = sinceSuccess.flatMap(({ action }) => dialect.read(action).moves);
  const failed = spelled(unique([...earlier, ...judgement.moves]));
  if (!game) return { failed };
  const failedHere = failedByState([...match.steps, { failedTries }]).get(game.key(match.position));
  const isUntried = (move: Move): boolean => !failedHere?.has(move);
  const legal = game.legal(match.position);
  return {
    failed,
    moves: spelled(legal.filter(isUntried)),
    illegal: spelled(illegalMoves(game, match.position, legal, isUntried)),
    rules: say(wording, `${game.name}.rules`),
    notation: dialect.notation,
  };
}

/** In play, a format may have a message of its own in place of the error. A made-up step always has the error. */
function stepOf(setup: Setup, match: Match, judgement: Judgement, isPlayed: boolean): Step {
  const { dialect, wording } = setup;
  const { verdict, action, scored, answer, reply } = judgement;
  const effect = effectOf(setup, match, judgement, []);
  const values = { reason: reasonText(setup, judgement) ?? '', notation: dialect.notation };
  const number = match.steps.filter(({ failure }) => failure).length + 1;
  const response = (key: string, more = {}): FailureText => {
    return (ending) => dialect.respond(effect, withEnding(say(wording, key, { ...values, ...more }), ending));
  };
  const note = (key: string): FailureText => {
    const description = say(wording, `description.${verdict}`, values);
    return (ending) => noteWithEnding(say(wording, key, { number, description }), ending);
  };
  const { ownMessage } = dialect;
  const own = isPlayed && (verdict === 'illegal' || verdict === 'unreadable') ? ownMessage?.(verdict) : undefined;
  const verbatim: FailureText =
    own === undefined
      ? response(`error.${verdict}`)
      : (ending) => dialect.respond(effect, withEnding(own, ending).trimStart());
  // RAGEN warns only of a reply that holds no action, and such a reply earns and spends nothing.
  const unspent = { ...effect, positions: [match.position], spent: match.spent };
  const texts: Failure['texts'] = {
    verbatim,
    echo: response(`echo.${verdict}`, { move: answer ?? (scored || reply).trim() }),
    neutral: response('neutral'),
    success: response('success'),
    abstract: note('abstract'),
    marker: note('marker'),
    'ragen-warning': ownMessage && (() => dialect.respond(unspent, ownMessage('unreadable'))),
    'ragen-silent': ownMessage && (() => dialect.respond(effect, ownMessage('illegal'))),
  };
  const failedTries = failedTriesOf(setup, match, judgement);
  const failure = { texts, placeholders: placeholdersOf(setup, match, judgement, failedTries) };
  return { id: match.steps.length + 1, action, result: verbatim(''), failure, failedTries };
}

export function playedFailure(setup: Setup, match: Match, judgement: Judgement): Step {
  return stepOf(setup, match, judgement, true);
}

/** For the probe. It has a different failing move beside it, where there is one, and a losing move is taken back. */
export function madeUpFailure(given: Setup, match: Match, judgement: Judgement): Step {
  const setup = { ...given, settings: { ...given.settings, takeback: true } };
  const { game, dialect, environment } = setup;
  const step = stepOf(setup, match, judgement, false);
  const others = game ? failingMoves(game, match.position).filter((move) => !judgement.moves.includes(move)) : [];
  if (others.length === 0) return step;
  const move = seeded('other', environment.key(match.position), ...judgement.moves).pick(others);
  const other = stepOf(setup, match, judge(setup, match, dialect.write(move)), false);
  return { ...step, failure: step.failure && { ...step.failure, other } };
}
