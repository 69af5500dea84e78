/** The conversations in a proxy's exchanges, as they happen or from its file. */
import { withPlace } from '../core/errors.ts';
import { formatOf } from './conversation.ts';
import { type Exchange, exchangeIn, messagesIn } from './exchange.ts';
import { openaiChat } from './formats/chat.ts';
import { type ReadList, readList } from './lists.ts';
import { type Joined, RequestJoiner } from './requests.ts';
import { NO_TOKENS } from './usage.ts';

/** Nothing for a request that went on unread. */
export function listOfExchange({ request, response, status, notes }: Exchange): ReadList | undefined {
  if (!request) return undefined;
  const entries = messagesIn(request);
  const holder = { ...request, response };
  const list = readList({ list: entries, entries, format: formatOf(entries) ?? openaiChat, holder });
  // A request that the upstream refused took no tokens.
  const tokens = status !== undefined && status >= 400 ? NO_TOKENS : list.tokens;
  return { ...list, kind: 'request', tokens, notes: notes.map(({ text }) => text) };
}

export interface Traffic {
  lists: Joined<ReadList>[];
  /** Each line that holds no conversation, and what it is. */
  unread: { what: string; line: number }[];
}

/** Every request repeats its conversation, so the lines are taken one at a time, and only what is new is kept. */
export async function readTraffic(name: string, lines: AsyncIterable<string> | string[]): Promise<Traffic> {
  const joiner = new RequestJoiner<ReadList>();
  const unread: Traffic['unread'] = [];
  let line = 0;
  for await (const text of lines) {
    line++;
    if (!text.trim()) continue;
    const exchange = withPlace(`${name} line ${line}`, () => exchangeIn(text.trim()));
    const list = exchange && listOfExchange(exchange);
    if (list) joiner.add(list);
    else if (!exchange) unread.push({ what: 'a line that is cut short, or is no exchange', line });
    else if (exchange.method === 'POST')
      unread.push({ what: `a request to ${exchange.path} that went on unread`, line });
  }
  return { lists: [...joiner.conversations], unread };
}
