/** An episode as a header and a stream of events. Its lanes play the same seed, a turn each in order. */
import type { Harness } from '../../harnesses/harness.ts';
import { harnesses } from '../../harnesses/index.ts';
import { wordingHash } from '../../transcripts/wording.ts';
import { InputError, messageOf, named } from '../core/errors.ts';
import { EPISODE_FORMAT, EPISODE_VERSION, type GameEvent, type GameHeader, LANE_LIMIT } from '../core/events.ts';
import type { Settings } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { checkPrompt, demand, type Model } from '../models/model.ts';
import { contextOf, promptOf } from './context.ts';
import { openingMoves, startMatch } from './match.ts';
import { type Script, Seat, type Table } from './seat.ts';
import { type Setup, setUp } from './setup.ts';

export interface EpisodePlan {
  settings: Settings;
  harnesses: string[];
  /** For a fork: its parent, and the replies that lead to where it starts, in place of the opening. */
  fork?: { parent: NonNullable<GameHeader['parent']>; scripts: Script[] };
}

export interface Episode {
  kind: 'game';
  header: GameHeader;
  events: AsyncGenerator<GameEvent>;
}

export type EpisodeOptions = Partial<Pick<Table, 'probabilities' | 'askOpponent' | 'signal'>>;

/** Refuses what no model could play. */
export function checkPlan(plan: EpisodePlan): { setup: Setup; lanes: Harness[] } {
  const lanes = plan.harnesses.map((name) => named('harness', harnesses, name));
  if (lanes.length < 1 || lanes.length > LANE_LIMIT) throw new InputError(`Name from 1 to ${LANE_LIMIT} harnesses.`);
  return { setup: setUp(plan.settings), lanes };
}

function checkModel(model: Model, setup: Setup, lanes: Harness[]): void {
  const constrained = lanes.find(({ constrain }) => constrain);
  if (constrained)
    demand('constrain', model.info.model, model.can, `The ${constrained.name} harness, which constrains the decoder,`);
  checkPrompt(model, promptOf(setup, contextOf(setup, lanes[0], startMatch(setup))));
}

export function noticesOf({ game, start, settings }: Setup, given: number): string[] {
  const hopeless =
    settings.level !== undefined && game.safe(start).length === 0 ? 'This level cannot be solved.' : undefined;
  const short = `The opening has ${plural(given, 'move')}, not ${settings.opening}: more would end or lose the game.`;
  return [game.undecidable?.(start) ?? hopeless, given < settings.opening ? short : undefined].filter(
    (text) => text !== undefined,
  );
}

async function* play(table: Table, lanes: Harness[], past?: Script[]): AsyncGenerator<GameEvent> {
  const { setup } = table;
  const scripts =
    past ?? openingMoves(setup).map((move): Script => ({ reply: setup.dialect.write(move), actor: 'given' }));
  const seats = lanes.map((harness, lane) => new Seat(table, harness, lane));
  const notices = noticesOf(setup, scripts.filter(({ actor }) => actor === 'given').length);
  for (const seat of seats) {
    yield seat.board(setup.start);
    for (const message of notices) yield { type: 'notice', lane: seat.lane, message };
  }
  for (let round = 0; seats.some(({ outcome }) => !outcome); round++) {
    for (const seat of seats.filter(({ outcome }) => !outcome)) {
      try {
        yield* seat.turn(scripts[round]);
      } catch (error) {
        if (!table.signal?.aborted) yield { type: 'fault', lane: seat.lane, message: messageOf(error) };
        throw error;
      }
    }
  }
}

/** Nothing is played until the events are read. A fault of the back end is the last event, and is then thrown. */
export function startEpisode(model: Model, plan: EpisodePlan, options: EpisodeOptions = {}): Episode {
  const { setup, lanes } = checkPlan(plan);
  checkModel(model, setup, lanes);
  const header: GameHeader = {
    type: 'header',
    format: EPISODE_FORMAT,
    version: EPISODE_VERSION,
    kind: 'game',
    title: setup.game.title,
    ...model.info,
    wordingHash: wordingHash(setup.wording),
    settings: plan.settings,
    lanes: lanes.map(({ name }) => ({ harness: name })),
    parent: plan.fork?.parent,
  };
  const table = { ...options, model, setup, probabilities: options.probabilities ?? true };
  return { kind: 'game', header, events: play(table, lanes, plan.fork?.scripts) };
}
