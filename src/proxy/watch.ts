/** The conversations that are going through the proxy, audited as they grow. */
import type { Exchange, Note } from '../agents/exchange.ts';
import { conversationsOfList, type ReadList } from '../agents/lists.ts';
import { type Joined, RequestJoiner } from '../agents/requests.ts';
import { listOfExchange } from '../agents/traffic.ts';
import { plural } from '../core/text.ts';
import { auditConversation } from '../experiments/audit/counts.ts';
import { type Moment, type Timeline, timelineOf } from '../experiments/audit/timeline.ts';
import type { HarnessOptions } from './harnessed.ts';

/** Beyond so many, the one that has been silent longest is forgotten. The record keeps them all. */
const MOST_WATCHED = 256;

interface Watched {
  timeline: Timeline;
  /** How many of its moments have been given as news. */
  told: number;
}

export interface News {
  timeline: Timeline;
  /** What has happened since the last news of it. A call comes once its result has. */
  moments: Moment[];
}

export type Tally = Record<Note['kind'] | 'requests' | 'untouched' | 'refused' | 'unrecorded', number>;

/** Each is a count with its words. A count of nothing is left out, unless it is that of the requests. */
export function tallyInWords(tally: Tally): string[] {
  const parts: [number, string][] = [
    [tally.rewrote, 'rewritten'],
    [tally['required-call'], 'with a call required'],
    [tally['held-back'], `${tally['held-back'] === 1 ? 'repeat' : 'repeats'} held back`],
    [tally['let-through'], 'let through'],
    [tally.unable, 'where the harness could not act'],
    [tally.fault, 'with no whole reply'],
    [tally.untouched, 'untouched'],
    [tally.unrecorded, 'not on record'],
    [tally.refused, 'more refused'],
  ];
  return [plural(tally.requests, 'request'), ...parts.filter(([count]) => count > 0).map((part) => part.join(' '))];
}

export class Watch {
  readonly tally: Tally = {
    requests: 0,
    untouched: 0,
    refused: 0,
    unrecorded: 0,
    rewrote: 0,
    'required-call': 0,
    'held-back': 0,
    'let-through': 0,
    unable: 0,
    fault: 0,
  };
  private readonly joiner = new RequestJoiner<ReadList>();
  /** The latest to speak is last. */
  private readonly watched = new Map<Joined<ReadList>, Watched>();
  private begun = 0;

  constructor(private readonly options: HarnessOptions) {}

  /** In the order in which they began. */
  get timelines(): Timeline[] {
    return [...this.joiner.conversations].flatMap((joined) => this.watched.get(joined)?.timeline ?? []);
  }

  /** Nothing for a request that went on unread. */
  hear(exchange: Exchange): News | undefined {
    this.tally.requests++;
    if (exchange.untouched) this.tally.untouched++;
    for (const { kind } of exchange.notes) this.tally[kind]++;
    const list = listOfExchange(exchange);
    if (!list) return undefined;
    const joined = this.joiner.add(list);
    const before = this.watched.get(joined);
    const label = before?.timeline.label ?? `conversation ${++this.begun}`;
    const [conversation] = conversationsOfList(joined, label, label, this.options);
    const timeline = timelineOf(conversation, auditConversation(conversation, this.options));
    // The reply comes again with the next request, and its calls then have their results.
    const replied = list.reply.filter(({ kind }) => kind === 'text' || kind === 'call');
    const hasCalls = replied.some(({ kind }) => kind === 'call');
    const told = timeline.moments.length - (hasCalls ? replied.length : 0);
    this.watched.delete(joined);
    this.watched.set(joined, { timeline, told });
    this.forgetOldest();
    return { timeline, moments: timeline.moments.slice(before?.told, told) };
  }

  private forgetOldest(): void {
    if (this.watched.size <= MOST_WATCHED) return;
    const [oldest] = this.watched.keys();
    this.watched.delete(oldest);
    this.joiner.forget(oldest);
  }
}
