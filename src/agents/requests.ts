/** A log of requests holds each conversation again and again, a little longer each time, and in any mixture. */
import { createHash } from 'node:crypto';
import type { Piece } from './formats/format.ts';
import { asText } from './json.ts';

/** One list of messages, once it has been read. */
export interface Request {
  pieces: Piece[];
  /** The model's answer, where the file keeps it beside the request. */
  reply: Piece[];
  /** What the file shows it to be: a request that names its model, a whole run with a task or a reward, or neither. */
  kind: 'request' | 'run' | 'list';
  /** Its model and its system prompt, which a request that is sent again has too. */
  setting: string;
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

interface Joined<Each> {
  pieces: Piece[];
  latest: Each;
  hash: string;
}

/** Each conversation once, as its latest request with all the pieces that any of its requests had. */
export function joinRequests<Each extends Request>(requests: Iterable<Each>): Each[] {
  const all: Joined<Each>[] = [];
  const byHash = new Map<string, Set<Joined<Each>>>();
  const byName = new Map<string | undefined, Joined<Each>>();
  let previous: Joined<Each> | undefined;

  /** The conversation that a request goes on, and how many of its pieces that already has. */
  function placeOf(request: Each, hashes: string[]): [Joined<Each>, number] | undefined {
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

  for (const request of requests) {
    if (request.kind === 'run') {
      all.push({ pieces: request.pieces, latest: request, hash: '' });
      continue;
    }
    const hashes = hashesOf(request.pieces);
    const place = placeOf(request, hashes);
    const [joined, had]: [Joined<Each>, number] = place ?? [{ pieces: [], latest: request, hash: '' }, 0];
    if (!place) all.push(joined);
    for (const piece of request.pieces.slice(had)) {
      joined.pieces.push(piece);
      const name = uniqueName(piece);
      if (name) byName.set(name, joined);
    }
    byHash.get(joined.hash)?.delete(joined);
    previous = joined;
    joined.latest = request;
    joined.hash = hashes[hashes.length - 1];
    byHash.set(joined.hash, (byHash.get(joined.hash) ?? new Set()).add(joined));
  }
  return all.map(({ pieces, latest }) => ({ ...latest, pieces }));
}
