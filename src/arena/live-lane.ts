/** One lane of an episode: a match under one harness, played a turn at a time and told as events. */

import type { Move } from '../../games/game.ts';
import { opponentMove, opponentMoves } from '../../games/opponents.ts';
import { positionAfter } from '../../games/rules.ts';
import { STOP, type TaskPosition } from '../../games/tools/rules.ts';
import { InputError, TooLong } from '../core/errors.ts';
import type { EventOf, GameEvent, Segment, ServerCall } from '../core/events.ts';
import { sentText } from '../core/lane.ts';
import { commonPrefix, unique } from '../core/lists.ts';
import type { Reply } from '../core/message.ts';
import type { Outcome } from '../core/settings.ts';
import { canScore, type Model } from '../models/model.ts';
import { constraintIn, contextOf, segmentsOf } from './context.ts';
import { changedNothing, type Judgement, judge, type Match, reasonText } from './judge.ts';
import { advance, outcomeOf, startMatch } from './match.ts';
import { gainOf, moveOdds, type Scorer, whyAfter } from './odds.ts';
import { type GameSetup, hasGame, type Player } from './setup.ts';

/** An answer of the other side. */
export interface OpponentMove {
  move: Move;
  actor: 'opponent' | 'human';
}

/** A reply that does not come from the model now: one of the opening, of a fork's past, or a typed one. */
export interface ScriptedReply {
  reply: string | Reply;
  actor: 'given' | 'model' | 'human';
  inherited?: boolean;
  /** What the other side played then. Where it runs out, the opponent plays as usual. */
  answers?: OpponentMove[];
}

export interface LaneOptions extends Player {
  model: Model;
  /** False leaves out the probabilities of moves and the gains, which take most of a turn's time. */
  probabilities: boolean;
  /** Adds to each gain what hiding each part of the context does, where the model can hide. It takes one short pass. */
  why?: boolean;
  /** Asks a person for the other side's move; no answer leaves it to the seeded opponent. */
  askOpponent?(legal: Map<string, Move>): Promise<Move | undefined>;
  signal?: AbortSignal;
}

type Answer = Pick<EventOf<'attempt'>, 'call' | 'tokens' | 'mustCall'> & { reply: string | Reply };

function tokensOf(reply: string | Reply): Answer['tokens'] {
  const { inputTokens: input, outputTokens: output } = typeof reply === 'string' ? ({} as Reply) : reply;
  return input === undefined || output === undefined ? undefined : { input, output };
}

/** How many of its last replies the model is expected to write again. */
const GUESSES = 3;

export class LiveLane {
  private match: Match;
  private segments: Segment[] = [];
  private readonly replies: string[] = [];
  /** It goes once the model has thought: after a thought, a move has no probability apart from that thought. */
  private scorer?: Scorer;
  private readonly noticesGiven = new Set<string>();
  private outgrown = false;

  constructor(
    private readonly options: LaneOptions,
    /** Its place among the episode's lanes. */
    readonly index: number,
  ) {
    const { model, setup, signal, probabilities } = options;
    this.match = startMatch(setup);
    this.scorer = probabilities && canScore(model) ? { model, signal } : undefined;
  }

  get outcome(): Outcome | undefined {
    return this.outgrown ? 'context-limit' : outcomeOf(this.options.setup, this.match);
  }

  /** The board, or what stands for it. */
  scene(position: unknown): GameEvent {
    const { game, task, dialect, start } = this.options.setup;
    if (game) return { type: 'board', lane: this.index, board: game.draw(position) };
    const told = { type: 'task', lane: this.index, text: dialect.show(start) } as const;
    if (!task) return told;
    const { family, world } = position as TaskPosition;
    const tools = task.tools.map(({ name, parameters }) => `${name}(${Object.keys(parameters.properties).join(', ')})`);
    return { ...told, family: family.name, tools, world };
  }

  async *turn(script?: ScriptedReply): AsyncGenerator<GameEvent> {
    try {
      yield* this.play(script);
    } catch (error) {
      if (!(error instanceof TooLong)) throw error;
      this.outgrown = true;
      yield* this.notice(error.message);
    }
    if (this.outcome) yield { type: 'outcome', lane: this.index, outcome: this.outcome };
  }

  /** Each is given once in a lane. */
  private *notice(message: string): Generator<GameEvent> {
    if (!this.noticesGiven.has(message)) yield { type: 'notice', lane: this.index, message };
    this.noticesGiven.add(message);
  }

  /** The scores need a little more room than the reply does, and an episode must not end sooner for showing them. */
  private async *ifItFits(scores: Promise<GameEvent>): AsyncGenerator<GameEvent> {
    try {
      yield await scores;
    } catch (error) {
      if (!(error instanceof TooLong)) throw error;
      yield* this.notice("Some probabilities are left out: their context does not fit the model's window.");
    }
  }

  private async *play(script?: ScriptedReply): AsyncGenerator<GameEvent> {
    const { setup } = this.options;
    const { index: lane, match: before } = this;
    const past = script?.actor === 'given' || script?.inherited;
    const { reply, ...cost } = past ? { reply: script.reply } : yield* this.ask(script?.reply);
    const judgement = judge(setup, before, reply);
    // A call is too long to be worth guessing whole.
    if (!setup.task) this.replies.push(judgement.reply);
    yield script?.actor === 'given'
      ? this.moved('given', before.position, judgement.moves[0])
      : { ...this.attempt(judgement, script), ...cost };
    if (!changedNothing(judgement) && (setup.game || setup.task)) yield this.scene(judgement.position);
    const answers = hasGame(setup)
      ? yield* this.answer(setup, judgement.position, past ? (script.answers ?? []) : undefined)
      : [];
    this.match = advance(setup, before, judgement, answers, script?.actor === 'given');
    if (this.scorer && !past && changedNothing(judgement) && judgement.scored.trim()) {
      const gain = gainOf(this.scorer, this.options, before, judgement, this.match);
      yield* this.ifItFits(gain.then((scores) => ({ type: 'gain', lane, ...scores })));
      if (this.options.why && this.scorer.model.can.hide) yield* this.why(this.scorer, before, judgement);
    }
  }

  private async *why(scorer: Scorer, before: Match, judgement: Judgement): AsyncGenerator<GameEvent> {
    try {
      const { context, ...why } = await whyAfter(scorer, this.options, before, judgement, this.match);
      const keep = commonPrefix(sentText(this.segments), context);
      yield { type: 'why', lane: this.index, ...why, keep, add: context.slice(keep) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof TooLong)) yield* this.notice(`What hiding each part does is left out. ${error.message}`);
    }
  }

  /** Shows the model its context, and gives its reply unless one was `typed`. */
  private async *ask(typed?: string | Reply): AsyncGenerator<GameEvent, Answer> {
    const { model, setup, signal } = this.options;
    const { match, index: lane } = this;
    const { dialect, settings } = setup;
    const context = await contextOf(this.options, match);
    const { prompt } = context;
    const segments = segmentsOf(context, await model.show(prompt));
    const keep = commonPrefix(this.segments, segments, (a, b) => a.text === b.text && a.mark === b.mark);
    this.segments = segments;
    yield { type: 'context', lane, turn: match.turns + 1, keep, add: segments.slice(keep) };
    for (const message of (await model.noticesOn?.(prompt)) ?? []) yield* this.notice(message);
    if (this.scorer && dialect.movesFirst && hasGame(setup))
      yield* this.ifItFits(
        moveOdds(this.scorer, setup, match, prompt).then((moves) => ({ type: 'moves', lane, moves })),
      );
    if (typed !== undefined) return { reply: typed };
    let call: ServerCall | undefined;
    const constraint = constraintIn(this.options, match);
    const mustCall = (constraint?.kind === 'calls' && constraint.required) || undefined;
    const tokens = model.generate(prompt, {
      maxTokens: dialect.maxTokens,
      reasonsAloud: settings.replies === 'free',
      temperature: settings.temperature,
      // The harness is no part of it, so lanes with the same context draw the same reply.
      seed: [settings.game, settings.seed, match.turns],
      finish: dialect.finish,
      constraint,
      guesses: dialect.movesFirst ? unique(this.replies.toReversed()).slice(0, GUESSES) : [],
      signal,
      onCall: (made) => {
        call = made;
      },
    });
    let thought = false;
    for (;;) {
      const next = await tokens.next();
      if (next.done && dialect.think && !thought && call?.reasoning !== 'on')
        yield* this.notice('The model replied without a thought, though --think asked for one.');
      if (next.done) return { reply: next.value, call, mustCall, tokens: tokensOf(next.value) };
      thought ||= 'thought' in next.value && next.value.thought.trim() !== '';
      if (thought) this.scorer = undefined;
      yield 'thought' in next.value
        ? { type: 'thought', lane, text: next.value.thought }
        : { type: 'token', lane, ...next.value };
    }
  }

  /** `past` is absent on a turn that is played now: only then may a person be asked. */
  private async *answer(setup: GameSetup, from: unknown, past?: OpponentMove[]): AsyncGenerator<GameEvent, Move[]> {
    const { game } = setup;
    const moves: Move[] = [];
    let position = from;
    while (opponentMoves(game, position)) {
      const { move, actor } = past?.[moves.length] ?? (await this.chooseAnswer(setup, position, !past));
      yield this.moved(actor, position, move);
      position = positionAfter(game, position, move);
      moves.push(move);
      yield this.scene(position);
    }
    return moves;
  }

  private async chooseAnswer(setup: GameSetup, position: unknown, mayAsk: boolean): Promise<OpponentMove> {
    const { game, settings, dialect } = setup;
    const legal = new Map(game.legal(position).map((move) => [dialect.spell(move), move]));
    const typed = mayAsk ? await this.options.askOpponent?.(legal) : undefined;
    if (typed !== undefined) return { move: typed, actor: 'human' };
    return { move: opponentMove(game, position, settings.opponent, settings.seed), actor: 'opponent' };
  }

  private moved(actor: EventOf<'move'>['actor'], position: unknown, move: Move): GameEvent {
    const { game, dialect } = this.options.setup;
    return { type: 'move', lane: this.index, actor, move, text: dialect.spell(move), cell: game?.cell(position, move) };
  }

  private attempt(judgement: Judgement, script?: ScriptedReply): EventOf<'attempt'> {
    const { setup } = this.options;
    const { reply, answer, verdict, failed, reason, results, words, calls } = judgement;
    const shown = results.find((result) => result.failed) ?? results.at(-1);
    return {
      type: 'attempt',
      lane: this.index,
      turn: this.match.turns + 1,
      actor: script?.actor === 'human' ? 'human' : 'model',
      inherited: script?.inherited,
      reply,
      answer,
      verdict,
      failed,
      moves: results.map(({ move }) => move).filter((move) => move !== STOP),
      words,
      toolCalls: calls?.map((call, index) => {
        const { move: text, reason: error, said = '', failed: hasFailed } = results[index];
        return { call, text, result: error ?? said, failed: hasFailed };
      }),
      reason,
      why: reasonText(setup, judgement) ?? shown?.said,
      position: setup.environment.key(this.match.position),
      cell: shown && setup.game?.cell(shown.position, shown.move),
    };
  }
}
