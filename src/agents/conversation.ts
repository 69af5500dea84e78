/** An agent's conversation, whatever its format: what was said, and each tool call joined to its result. */
import { groupBy } from '../core/lists.ts';
import type { AgentFormat, CallPiece, Piece, ResultPiece } from './formats/format.ts';
import { agentFormats } from './formats/index.ts';
import { isObject, type JsonObject } from './json.ts';
import { type CallOutcome, outcomeOf } from './outcome.ts';

export interface AgentCall extends CallPiece {
  result?: ResultPiece;
  outcome: CallOutcome;
  /** Counts the model's replies. Calls that share one were made in parallel, and are one decision. */
  decision: number;
  /** A result that names no known call came after it, and may be its own. */
  mayBeAnswered?: boolean;
}

export type ConversationPart = Extract<Piece, { kind: 'text' }> | AgentCall;

export interface Conversation {
  format: AgentFormat;
  /** Of a sub-agent. */
  thread?: string;
  parts: ConversationPart[];
  calls: AgentCall[];
  /** How many results answer no call. */
  strays: number;
  /** How many calls went to a vendor's built-in or server-side tools, which are not read. */
  builtIn: number;
  unread: Extract<Piece, { kind: 'unread' }>[];
  /** What a proxy did, each after so many of the parts. */
  notes: { after: number; text: string }[];
}

export interface ReadOptions {
  /** A result that matches has failed. It replaces the default, which looks at how a result begins and ends. */
  errorPattern?: RegExp;
}

export const hasFailed = ({ outcome }: AgentCall): boolean => outcome === 'flagged' || outcome === 'inferred';

/** A result in doubt is not held against the agent. */
export const hasWorked = ({ outcome }: AgentCall): boolean => outcome === 'succeeded' || outcome === 'doubtful';

export function formatOf(entries: JsonObject[]): AgentFormat | undefined {
  return agentFormats.find(({ recognizes, fits }) => entries.some(recognizes) && (fits?.(entries) ?? true));
}

function withAttachments(piece: Piece, attachments: Record<string, unknown>): Piece {
  const resolved = (text: string, spell = (attached: string): string => attached): string =>
    text.replace(/attachment:\/\/(\w+)/g, (whole, name) =>
      typeof attachments[name] === 'string' ? spell(attachments[name]) : whole,
    );
  if (piece.kind === 'call')
    return { ...piece, arguments: resolved(piece.arguments, (text) => JSON.stringify(text).slice(1, -1)) };
  return piece.kind === 'text' || piece.kind === 'result' ? { ...piece, text: resolved(piece.text) } : piece;
}

/** The calls that have no result yet. Some servers use one id again and again, so the latest turn's calls come first. */
class WaitingCalls {
  private turn: AgentCall[] = [];
  private readonly earlier = new Map<unknown, AgentCall>();

  add(call: AgentCall, opensTurn: boolean): void {
    if (opensTurn) {
      for (const each of this.turn) if (hasId(each)) this.earlier.set(`${each.id}`, each);
      this.turn = [];
    }
    this.turn.push(call);
  }

  take(result: ResultPiece): AgentCall | undefined {
    const fits = (call: AgentCall): boolean =>
      hasId(call) && hasId(result) ? `${call.id}` === `${result.id}` : (result.name ?? call.name) === call.name;
    const place = this.turn.findIndex(fits);
    if (place >= 0) return this.turn.splice(place, 1)[0];
    const late = hasId(result) ? this.earlier.get(`${result.id}`) : undefined;
    this.earlier.delete(`${result.id}`);
    return late;
  }

  get latest(): AgentCall[] {
    return this.turn;
  }
}

const hasId = ({ id }: { id?: unknown }): boolean => id !== undefined && id !== null && id !== '';

function join(format: AgentFormat, pieces: Piece[], { errorPattern }: ReadOptions): Conversation {
  const conversation: Conversation = {
    format,
    thread: pieces[0]?.thread,
    parts: [],
    calls: [],
    strays: 0,
    builtIn: 0,
    unread: [],
    notes: [],
  };
  const waiting = new WaitingCalls();
  let opensTurn = true;
  for (const piece of pieces) {
    if (piece.kind === 'built-in') conversation.builtIn++;
    else if (piece.kind === 'unread') conversation.unread.push(piece);
    else if (piece.kind === 'note') conversation.notes.push({ after: conversation.parts.length, text: piece.text });
    else if (piece.kind === 'text') {
      conversation.parts.push(piece);
      opensTurn ||= piece.role !== 'assistant';
    } else if (piece.kind === 'call') {
      const before = conversation.calls.at(-1);
      const isParallel = !opensTurn || (piece.reply !== undefined && piece.reply === before?.reply);
      const call: AgentCall = { ...piece, outcome: 'unknown', decision: (before?.decision ?? 0) + Number(!isParallel) };
      waiting.add(call, opensTurn);
      conversation.parts.push(call);
      conversation.calls.push(call);
      opensTurn = false;
    } else {
      const call = waiting.take(piece);
      if (call) Object.assign(call, { result: piece, outcome: outcomeOf(call, piece, errorPattern) });
      else {
        conversation.strays++;
        for (const each of waiting.latest) each.mayBeAnswered = true;
      }
      opensTurn = true;
    }
  }
  return conversation;
}

/** `holder` is what holds the list. Inspect keeps its long texts there, under names that stand in for them. */
export function piecesOf(entries: JsonObject[], format: AgentFormat, { attachments }: JsonObject = {}): Piece[] {
  const pieces = entries.length > 0 ? format.read(entries) : [];
  return isObject(attachments) ? pieces.map((piece) => withAttachments(piece, attachments)) : pieces;
}

/** One conversation, and one more for each sub-agent. */
export function conversationsOf(pieces: Piece[], format: AgentFormat, options: ReadOptions): Conversation[] {
  const threads = [...groupBy(pieces, ({ thread }) => thread).values()];
  return (threads.length > 0 ? threads : [[]]).map((own) => join(format, own, options));
}
