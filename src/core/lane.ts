/** The reducer: what is known of one lane of a game after each of its events. */
import type { Board, Cell } from './board.ts';
import type { EventOf, GameEvent, GameHeader, MoveOdds, Segment, Token, Why } from './events.ts';
import type { Outcome } from './settings.ts';

export type Gain = EventOf<'gain'>;

export interface AttemptEntry extends EventOf<'attempt'> {
  /** How many earlier failed replies this failed one equals: byte for byte, or in a free reply by its answer. */
  repeats: number;
  repeatsHere: boolean;
  gain?: Gain;
  hiding?: Why;
  /** Every move's probability just before it was made. */
  odds?: MoveOdds[];
}

export type LaneEntry = AttemptEntry | EventOf<'move' | 'notice' | 'fault' | 'outcome'>;

export interface Lane {
  board?: Board;
  /** It stands where there is no board. */
  task?: EventOf<'task'>;
  /** The square of the last move played. */
  lastCell?: Cell;
  turn: number;
  context: Segment[];
  /** Of this turn, and only while they belong to the board that is shown. */
  odds?: MoveOdds[];
  oddsTurn?: number;
  oddsFitBoard: boolean;
  /** Of the reply under way, or else of the last one. */
  tokens: Token[];
  streaming: boolean;
  /** Before that reply. */
  thought: string;
  thinking: boolean;
  entries: LaneEntry[];
  outcome?: Outcome;
}

export const emptyLane: Lane = {
  turn: 0,
  context: [],
  oddsFitBoard: false,
  tokens: [],
  streaming: false,
  thought: '',
  thinking: false,
  entries: [],
};

export function attemptsOf({ entries }: Lane): AttemptEntry[] {
  return entries.filter((entry) => entry.type === 'attempt');
}

function withRepeats(lane: Lane, attempt: EventOf<'attempt'>): AttemptEntry {
  const isSame = ({ failed, answer, reply }: AttemptEntry): boolean =>
    failed && (attempt.answer === undefined ? reply === attempt.reply : answer === attempt.answer);
  const same = attempt.failed ? attemptsOf(lane).filter(isSame) : [];
  return { ...attempt, repeats: same.length, repeatsHere: same.some(({ position }) => position === attempt.position) };
}

/** The last reply stays in view until the next one begins. */
function replyUnderWay({ streaming, tokens, thought }: Lane): Pick<Lane, 'streaming' | 'tokens' | 'thought'> {
  return streaming ? { streaming, tokens, thought } : { streaming: true, tokens: [], thought: '' };
}

function withMeasured(lane: Lane, turn: number, measured: Pick<AttemptEntry, 'gain' | 'hiding'>): Lane {
  const isOfTurn = (entry: LaneEntry): boolean => entry.type === 'attempt' && entry.turn === turn;
  return { ...lane, entries: lane.entries.map((entry) => (isOfTurn(entry) ? { ...entry, ...measured } : entry)) };
}

/** The exact text that the model read. */
export function sentText(segments: Segment[]): string {
  return segments.map(({ text, mark }) => (mark === 'removed' ? '' : text)).join('');
}

export function reduceLane(lane: Lane, event: GameEvent): Lane {
  switch (event.type) {
    case 'board':
      return { ...lane, board: event.board, oddsFitBoard: false };
    case 'task':
      return { ...lane, task: event };
    case 'context':
      return {
        ...lane,
        turn: event.turn,
        context: [...lane.context.slice(0, event.keep), ...event.add],
      };
    case 'moves':
      return { ...lane, odds: event.moves, oddsTurn: lane.turn, oddsFitBoard: true };
    case 'thought':
      return { ...lane, ...replyUnderWay(lane), thought: replyUnderWay(lane).thought + event.text, thinking: true };
    case 'token':
      return { ...lane, ...replyUnderWay(lane), tokens: [...replyUnderWay(lane).tokens, event], thinking: false };
    case 'attempt': {
      const odds = lane.oddsTurn === event.turn ? lane.odds : undefined;
      const entries = [...lane.entries, { ...withRepeats(lane, event), odds }];
      return {
        ...lane,
        turn: event.turn,
        ...replyUnderWay(lane),
        streaming: false,
        thinking: false,
        entries,
        lastCell: event.failed ? lane.lastCell : event.cell,
      };
    }
    case 'gain':
      return withMeasured(lane, event.turn, { gain: event });
    case 'why': {
      const { type, lane: _, keep, add, ...why } = event;
      return withMeasured(lane, why.turn, { hiding: { ...why, context: sentText(lane.context).slice(0, keep) + add } });
    }
    case 'move':
      return { ...lane, entries: [...lane.entries, event], lastCell: event.cell };
    case 'notice':
      return { ...lane, entries: [...lane.entries, event] };
    case 'outcome':
      return { ...lane, entries: [...lane.entries, event], outcome: event.outcome, streaming: false };
    case 'fault':
      return { ...lane, entries: [...lane.entries, event], streaming: false };
  }
}

/** Every lane of an episode after these events, or at its start. */
export function lanesAfter({ lanes }: GameHeader, events: readonly GameEvent[] = []): Lane[] {
  const start = lanes.map(() => emptyLane);
  return events.reduce(reduceLanes, start);
}

export function reduceLanes(lanes: Lane[], event: GameEvent): Lane[] {
  return lanes.with(event.lane, reduceLane(lanes[event.lane], event));
}
