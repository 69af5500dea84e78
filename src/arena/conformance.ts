/** What every game and tool task, and every harness that a plug-in writes, must do. Each check throws on the first fault, and needs no test framework. */

import assert from 'node:assert/strict';
import type { Game, Move } from '../../games/game.ts';
import { judgeMove, positionAfter, readMove } from '../../games/rules.ts';
import { asEnvironment, solution, startTask } from '../../games/tools/rules.ts';
import type { ToolEnvironment } from '../../games/tools/task.ts';
import type { AnyPluginHarness, Attempt, PluginHarness } from '../../harnesses/plugin.ts';
import type { Turn } from '../../transcripts/history.ts';
import { boardSchema } from '../core/board.ts';
import { validate } from '../core/files.ts';
import { range } from '../core/lists.ts';
import { type MaybeAsync, whenReady } from '../core/maybe-async.ts';
import { seeded } from '../core/random.ts';
import { type Notation, notations } from '../core/settings.ts';
import { gameShape, harnessShape, toolsShape, turnsShape } from './plugins.ts';

const PLAYOUTS = 8;
const LONGEST_PLAYOUT = 70;

function* playout(game: Game, seed: number): Generator<unknown> {
  const random = seeded('conformance', seed);
  let position = game.start(seed);
  assert.equal(game.key(game.start(seed)), game.key(position), 'the same seed must give the same start');
  for (let ply = 0; ply < LONGEST_PLAYOUT; ply++) {
    yield position;
    if (game.result(position)) return;
    position = positionAfter(game, position, random.pick(game.legal(position)));
  }
}

function checkPosition(game: Game, position: unknown): void {
  const before = JSON.stringify(position);
  const legal = game.legal(position);
  const { cells, pieces } = validate(boardSchema, game.draw(position));
  for (const symbol of cells.join('')) assert.ok(pieces[symbol], `the board has no picture for "${symbol}"`);
  const isOver = game.result(position) !== undefined;
  assert.equal(legal.length === 0, isOver, 'a game has no legal move exactly when it is over');
  for (const move of game.safe(position)) assert.ok(legal.includes(move), `${move} is safe and not legal`);
  if (legal.length > 0) {
    for (const move of [...game.moves, ...game.offBoard]) {
      const { verdict, reason, position: next } = judgeMove(game, position, move);
      assert.equal(verdict !== 'illegal', legal.includes(move), `"play" and "legal" disagree on ${move}`);
      const isUnchanged = game.key(next) === game.key(position);
      assert.equal(isUnchanged, verdict === 'illegal', `the key must change with ${move} exactly when it is legal`);
      assert.ok(!reason || game.wording[`reason.${reason}`], `the wording has no "reason.${reason}"`);
    }
  }
  assert.equal(JSON.stringify(position), before, 'a position must never be changed');
}

/** Each move reads back from its spelling, however that is dressed, and from nothing else. */
function checkNotation(game: Game, notation: Notation, moves: Move[]): void {
  const texts = moves.map((move) => game.notations[notation].spell(move));
  for (const [index, text] of texts.entries()) {
    const move = moves[index];
    const quoted = [`"${text}".`, `'${text}.'`, `“${text}”`, `\`${text}\``];
    for (const reply of [text, text.toUpperCase(), ` ${text}\r`, ...quoted])
      assert.equal(readMove(game, notation, reply), move, `${notation} does not read ${reply} as ${move}`);
    assert.equal(readMove(game, notation, `I play ${text}`), undefined, `${notation} fishes ${text} out of prose`);
    const begun = texts.filter((other) => other.startsWith(text));
    assert.deepEqual(begun, [text], `in ${notation}, ${text} is a prefix of another move`);
  }
}

export function checkGame(game: Game): void {
  validate(gameShape, game);
  const every = [...game.moves, ...game.offBoard];
  for (const neighbour of game.moves.flatMap((move) => game.neighbours(move)))
    assert.ok(every.includes(neighbour), `the neighbour ${neighbour} is not a move`);
  for (const notation of notations) checkNotation(game, notation, every);
  for (const seed of range(PLAYOUTS)) for (const position of playout(game, seed)) checkPosition(game, position);
}

const TASKS_A_FAMILY = 20;

/** Every task is seeded and pure, and is not done before it begins. Where its family has a solver, that solves it. */
export function checkTasks(tasks: ToolEnvironment): void {
  validate(toolsShape, tasks);
  const { result } = asEnvironment(tasks);
  for (const seed of range(TASKS_A_FAMILY * tasks.families.length)) {
    const start = startTask(tasks, seed);
    const about = `${start.family.name}, seed ${seed}`;
    const before = JSON.stringify(start.task);
    const again = JSON.stringify(startTask(tasks, seed).task);
    assert.equal(again, before, `${about}: the same seed must give the same task`);
    assert.equal(result({ ...start, hasStopped: true }), 'gave-up', `${about}: it is done before any call`);
    if (start.family.solve)
      assert.equal(result(solution(start).end), 'solved', `${about}: its solver does not solve it`);
    assert.equal(JSON.stringify(start.task), before, `${about}: a world must never be changed`);
  }
}

const HISTORIES = [[], [false], [true], [true, true, false], [false, true, false, true, true]];

function attemptsThatFail(failing: boolean[]): Attempt[] {
  return failing.map((fails, number) => ({
    action: `action ${number}`,
    observation: `observation ${number}`,
    failure: fails ? { abstract: `abstract ${number}`, echo: `echo ${number}` } : undefined,
  }));
}

function checkKept(harness: AnyPluginHarness, failing: boolean[]): MaybeAsync<void> {
  const attempts = attemptsThatFail(failing);
  const keep = (): MaybeAsync<Turn[]> => harness.keep(attempts, { system: 'system', task: 'task' });
  return whenReady(keep(), (turns) => {
    assert.deepEqual(attempts, attemptsThatFail(failing), 'attempts must never be changed');
    assert.ok(turnsShape.safeParse(turns).success, 'a turn has a kind and a text');
    assert.notEqual(turns.at(-1)?.kind, 'action', 'the context must not end on an action');
    const latest = attempts.findLast(({ failure }) => !failure)?.observation;
    assert.ok(
      !latest || turns.some(({ text }) => text.includes(latest)),
      "the last success's observation holds the board, and must be kept",
    );
    return whenReady(keep(), (again) => assert.deepEqual(again, turns, 'the same attempts must give the same turns'));
  });
}

/** For a harness whose `keep` is async, it gives a promise. */
export function checkHarness(harness: PluginHarness): void;
export function checkHarness(harness: AnyPluginHarness): MaybeAsync<void>;
export function checkHarness(harness: AnyPluginHarness): MaybeAsync<void> {
  validate(harnessShape, harness);
  const constraint = harness.constrain?.({
    failedHere: true,
    repeatsFailure: (text) => text === 'a',
    legalReplies: ['a', 'b'],
  });
  const fault = 'a constraint must leave a legal reply';
  if (constraint?.kind === 'only') assert.ok(constraint.replies.length > 0, fault);
  else if (constraint) assert.ok(constraint.kind === 'refuse' && !constraint.refuses('b', true), fault);
  return HISTORIES.reduce<MaybeAsync<void>>(
    (earlier, failing) => whenReady(earlier, () => checkKept(harness, failing)),
    undefined,
  );
}
