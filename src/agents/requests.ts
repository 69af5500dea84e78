/** A log of requests holds each conversation again and again, a little longer each time, and in any mixture. */
import { createHash } from 'node:crypto';
import type { Piece } from './formats/format.ts';
import { asText } from './json.ts';
import { added, NO_TOKENS, type Tokens } from './usage.ts';

/** One list of messages, once it has been read. */
export interface Request {
  pieces: Piece[];
  /** The model's answer, where the file keeps it beside the request. */
  reply: Piece[];
  /** What the file shows it to be: a request that names its model, a whole run with a task or a reward, or neither. */
  kind: 'request' | 'run' | 'list';
  /** Its model and its system prompt, which a request that is sent again has too. */
  setting: string;
  /** Where the server keeps the history: the id of the reply that this goes on from, and that of its own reply. */
  follows?: string;
  replyId?: string;
  tokens?: Tokens;
  /** What a proxy did to it. One that the request before also had is not said again. */
  notes: string[];
}

/** What a piece says. Cache marks and thoughts are in no piece, and a system prompt may hold the time of day. */
function wordsOf(piece: Piece): unknown[] | undefined {
  if (piece.kind === 'call') return [piece.id, piece.name, piece.arguments];
  if (piece.kind === 'result') return [piece.id, piece.text];
  return piece.kind === 'text' && piece.role !== 'system' ? [piece.role, piece.text] : undefined;
}

/** A hash of each of the list's beginnings, from the empty one to the whole. */
function hashesOf(pieces: Piece[]): string[] {
  const hashes = [''];
  for (const piece of pieces) {
    const before = hashes[hashes.length - 1];
    const words = wordsOf(piece);
    hashes.push(words ? createHash('sha1').update(before).update(JSON.stringify(words)).digest('base64') : before);
  }
  return hashes;
}

/** An id this long was drawn at random, so only one conversation has it. */
const RANDOM_ID = /[A-Za-z\d]{9}/;

function uniqueName(piece: Piece): string | undefined {
  if ((piece.kind !== 'call' && piece.kind !== 'result') || !RANDOM_ID.test(asText(piece.id))) return undefined;
  return `${piece.kind} ${piece.id}`;
}

/** A conversation: its latest request, all the pieces that any of its requests had, and what they all took. */
export interface Joined<Each> {
  latest: Each;
  pieces: Piece[];
  /** Absent unless the usage of every reply is known. */
  tokens?: Tokens;
  /** The hash of the latest request's pieces. */
  hash: string;
}

const replyName = (id: unknown): string => `reply ${id}`;

/** It takes requests in the order in which they were made. */
export class RequestJoiner<Each extends Request> {
  /** In the order in which they began. */
  readonly conversations = new Set<Joined<Each>>();
  private readonly byHash = new Map<string, Set<Joined<Each>>>();
  private readonly byName = new Map<string | undefined, Joined<Each>>();
  private previous?: Joined<Each>;

  /** It gives the conversation that the request begins or goes on. */
  add(given: Each): Joined<Each> {
    if (given.kind === 'run') {
      const run = { latest: given, pieces: given.pieces, tokens: given.tokens, hash: '' };
      this.conversations.add(run);
      return run;
    }
    const request = this.withKeptHistory(given);
    const hashes = hashesOf(request.pieces);
    const fresh: Joined<Each> = { latest: request, pieces: [], tokens: NO_TOKENS, hash: '' };
    const [joined, had] = this.placeOf(request, hashes) ?? [fresh, 0];
    this.conversations.add(joined);
    for (const piece of request.pieces.slice(had)) {
      joined.pieces.push(piece);
      const name = uniqueName(piece);
      if (name) this.byName.set(name, joined);
    }
    const standing = joined === fresh ? [] : joined.latest.notes;
    for (const text of request.notes) if (!standing.includes(text)) joined.pieces.push({ kind: 'note', text });
    this.unlist(joined);
    joined.latest = request;
    joined.tokens = added(joined.tokens, request.tokens);
    joined.hash = hashes[hashes.length - 1];
    this.byHash.set(joined.hash, (this.byHash.get(joined.hash) ?? new Set()).add(joined));
    if (request.replyId) this.byName.set(replyName(request.replyId), joined);
    this.previous = joined;
    return joined;
  }

  /** A later request of this conversation then begins a new one. */
  forget(joined: Joined<Each>): void {
    this.conversations.delete(joined);
    this.unlist(joined);
    for (const piece of joined.pieces) this.byName.delete(uniqueName(piece));
  }

  private unlist(joined: Joined<Each>): void {
    const same = this.byHash.get(joined.hash);
    if (same?.delete(joined) && same.size === 0) this.byHash.delete(joined.hash);
    this.byName.delete(replyName(joined.latest.replyId));
  }

  private withKeptHistory(request: Each): Each {
    const before = request.follows && this.byName.get(replyName(request.follows))?.latest;
    return before ? { ...request, pieces: [...before.pieces, ...before.reply, ...request.pieces] } : request;
  }

  /** The conversation that a request goes on, and how many of its pieces that already has. */
  private placeOf(request: Each, hashes: string[]): [Joined<Each>, number] | undefined {
    const { byHash, byName, previous } = this;
    const whole = hashes[hashes.length - 1];
    const isRequest = request.kind === 'request';
    const sentBefore = isRequest
      ? [...(byHash.get(whole) ?? [])].find(({ latest }) => latest.setting === request.setting)
      : undefined;
    for (let length = hashes.length - 1; length >= 0; length--) {
      const [shorter] = (hashes[length] !== whole && byHash.get(hashes[length])) || [];
      // Two runs may be the same to the letter, one after the other.
      if (shorter && (hashes[length] !== '' || isRequest) && (!sentBefore || shorter === previous))
        return [shorter, length];
    }
    if (sentBefore) return [sentBefore, hashes.length];
    if (!isRequest) return undefined;
    // Its older turns were cut or changed, or it branches off.
    const known = request.pieces.findLastIndex((piece) => byName.has(uniqueName(piece)));
    const joined = known >= 0 && byName.get(uniqueName(request.pieces[known]));
    return joined ? [joined, known + 1] : undefined;
  }
}
