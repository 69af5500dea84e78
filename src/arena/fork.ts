/** Going on from any turn of a recorded episode. */

import { InputError } from '../core/errors.ts';
import type { EventOf, GameEvent, GameHeader } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { type Reply, toolCall } from '../core/message.ts';
import type { Settings, Verdict } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import type { Catalog } from './catalog.ts';
import type { EpisodePlan } from './episode.ts';
import { type Judgement, judge, type Match } from './judge.ts';
import type { OpponentMove, ScriptedReply } from './live-lane.ts';
import { advance, outcomeOf, seededAnswer, startMatch } from './match.ts';
import { type Setup, setUp } from './setup.ts';

export interface ForkPoint {
  /** The parent's file name. */
  episode: string;
  header: GameHeader;
  events: readonly GameEvent[];
  lane: number;
  /** How many of the lane's turns are kept. */
  turn: number;
  catalog: Catalog;
}

interface PastReply extends ScriptedReply {
  answers: OpponentMove[];
  verdict: Verdict;
}

/** The reply that an event tells of, as the model gave it. */
export function replyIn({ reply, verdict, words = '', toolCalls, tokens }: EventOf<'attempt'>): string | Reply {
  if (!toolCalls) return reply;
  const calls = verdict === 'unreadable' ? [toolCall('', reply)] : toolCalls.map(({ call }) => call);
  return { written: reply, words, calls, inputTokens: tokens?.input, outputTokens: tokens?.output };
}

/** The lane's replies up to the point. Those that read as moves are spelled anew if the notation has changed. */
function repliesUpTo({ header, events, lane, turn }: ForkPoint, { dialect, settings }: Setup): PastReply[] {
  const respell = settings.notation !== header.settings.notation;
  const past: PastReply[] = [];
  for (const event of events.filter((each) => each.lane === lane)) {
    if (event.type === 'attempt') {
      if (event.turn > turn) break;
      const reply = respell && event.moves.length > 0 ? dialect.write(...event.moves) : replyIn(event);
      past.push({ reply, actor: event.actor, inherited: true, answers: [], verdict: event.verdict });
    } else if (event.type === 'move' && event.actor === 'given') {
      past.push({ reply: dialect.write(event.move), actor: 'given', answers: [], verdict: 'legal' });
    } else if (event.type === 'move' && event.actor !== 'given') {
      past.at(-1)?.answers.push({ move: event.move, actor: event.actor });
    }
  }
  return past;
}

export interface Retraced {
  match: Match;
  /** The last reply, and the match as it was before it. */
  last?: { before: Match; judgement: Judgement };
}

/** Plays the past again by the rules, and refuses it if any reply now has another verdict. */
function replayByRules(setup: Setup, past: PastReply[]): Retraced[] {
  const retraced: Retraced[] = [{ match: startMatch(setup) }];
  for (const { reply, actor, answers, verdict } of past) {
    const before = retraced[retraced.length - 1].match;
    const judgement = judge(setup, before, reply);
    // On a level too large to search, an older recording has a push as legal that is now known to lose.
    const playedAlike = verdict === 'legal' && !judgement.failed;
    if (judgement.verdict !== verdict && !playedAlike) {
      throw new InputError(
        `The earlier reply ${JSON.stringify(judgement.reply)} was ${verdict}, and would now be ${judgement.verdict}.`,
      );
    }
    const played = answers.length > 0 ? answers.map(({ move }) => move) : seededAnswer(setup, judgement);
    retraced.push({ match: advance(setup, before, judgement, played, actor === 'given'), last: { before, judgement } });
  }
  return retraced;
}

/** The match at its start, and after each reply up to the point. */
export function retraceEachReply(point: ForkPoint, setup: Setup): Retraced[] {
  return replayByRules(setup, repliesUpTo(point, setup));
}

export function retrace(point: ForkPoint, setup: Setup): Retraced {
  return retraceEachReply(point, setup).at(-1) as Retraced;
}

export interface ForkChanges extends Partial<Pick<Settings, 'notation' | 'temperature' | 'variants' | 'maxTurns'>> {
  harnesses?: string[];
  /** A reply that a person makes in the model's place. */
  typed?: string;
}

export function forkPlan(point: ForkPoint, changes: ForkChanges = {}): EpisodePlan {
  const { harnesses, notation, temperature, variants, maxTurns, typed } = changes;
  const { episode, header, lane, turn, catalog } = point;
  const settings = {
    ...header.settings,
    notation: notation ?? header.settings.notation,
    temperature: temperature ?? header.settings.temperature,
    variants: variants ?? header.settings.variants,
    maxTurns: maxTurns ?? header.settings.maxTurns,
  };
  const setup = setUp(settings, catalog);
  const past = repliesUpTo(point, setup);
  const { match } = replayByRules(setup, past).at(-1) as Retraced;
  if (match.turns < turn) throw new InputError(`This lane has only ${plural(match.turns, 'turn')} to go on from.`);
  if (outcomeOf(setup, match)) throw new InputError('The episode is over at this point. Go on from an earlier turn.');
  const own: ScriptedReply[] = typed === undefined ? [] : [{ reply: asReply(setup, typed), actor: 'human' }];
  const given = past.filter(({ actor }) => actor === 'given').length;
  return {
    settings: { ...settings, opening: given, openings: undefined },
    harnesses: harnesses ?? [header.lanes[lane].harness],
    catalog,
    fork: { parent: { episode, lane, turn }, scripts: [...past, ...own] },
  };
}

/** Goes on past the turn limit for `turns` more, each lane from its own last reply. */
export function playOnPlan(point: ForkPoint, turns: number): EpisodePlan {
  const { header, events, catalog } = point;
  const stopped = events.find((event) => event.type === 'outcome' && event.outcome === 'turn-limit');
  if (!stopped) throw new InputError('Only an episode that has reached its turn limit can be played on.');
  const { maxTurns } = header.settings;
  const last = { ...point, lane: stopped.lane, turn: maxTurns };
  const setup = setUp(header.settings, catalog);
  if (retrace(last, setup).match.spent >= setup.dialect.budget)
    throw new InputError(`This format allows ${setup.dialect.budget} moves in all, and they are spent.`);
  const harnesses = unique(header.lanes.map(({ harness }) => harness));
  const { settings, fork } = forkPlan(last, { harnesses, maxTurns: maxTurns + turns });
  const scriptsByLane = header.lanes.map((_, lane) => repliesUpTo({ ...last, lane }, setup));
  return { settings, harnesses, catalog, fork: fork && { ...fork, scriptsByLane } };
}

/** A person types the move alone; the format's lead or tags go round it. */
function asReply({ dialect, game }: Setup, typed: string): string {
  const sample = game?.moves[0] ?? typed;
  return dialect.write(sample).replace(dialect.spell(sample), () => typed);
}
