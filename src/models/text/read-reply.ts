/** From the text that a model wrote to its words and its tool calls. */
import { type Reply, type ToolCall, toolCall } from '../../core/message.ts';
import { type CallSpelling, PLAIN_SPELLING } from './call-spelling.ts';
import { type JsonParts, jsonAtStart, valuesIn } from './json-parts.ts';

const FENCED = /^```(?:json)?(.*)```$/s;

/** Outside a call's marks, an object needs arguments to be a call, since `{"name": "Ada"}` is a fair answer. */
function callIn(text: string, marked: boolean): ToolCall | undefined {
  if (!text.startsWith('{')) return undefined;
  const values = valuesIn(jsonAtStart(text) as JsonParts);
  const name = JSON.parse(values.get('name') ?? 'null');
  const written = values.get('arguments') ?? values.get('parameters') ?? (marked && values.size === 1 && '{}');
  if (!name || typeof name !== 'string' || !written) return undefined;
  // Arguments in a string are OpenAI's way.
  return toolCall(name, written.startsWith('"') ? JSON.parse(written).trim() || '{}' : written);
}

interface Read {
  calls: ToolCall[];
  rest: string;
}

/** The objects, and lists of them, that `text` begins with. */
function readObjects(text: string, marked: boolean): Read {
  const calls: ToolCall[] = [];
  let rest = text.trimStart();
  for (let json = jsonAtStart(rest); json; json = jsonAtStart(rest)) {
    const found = (json.text.startsWith('[') ? json.parts : [json.text]).map((each) => callIn(each, marked));
    if (found.length === 0 || !found.every((call) => call !== undefined)) break;
    calls.push(...found);
    rest = rest.slice(json.text.length).trimStart();
  }
  return { calls, rest };
}

function readNamed(text: string, between: string): Read {
  const [{ length }, name] = /^\s*([\w.-]*)\s*/.exec(text) as RegExpExecArray;
  const after = text.slice(length + between.length).trimStart();
  const json = name && text.startsWith(between, length) ? jsonAtStart(after) : undefined;
  if (!json) return { calls: [], rest: text };
  return { calls: [toolCall(name, json.text)], rest: after.slice(json.text.length).trimStart() };
}

/** `text` follows an opening mark. A call that lacks its closing mark ends at the next call, or with the reply. */
function readMarked(text: string, { open, close, between }: CallSpelling): Read & { closed: boolean } {
  const { calls, rest } = between === undefined ? readObjects(text, true) : readNamed(text, between);
  const ends = [close, open].filter(Boolean).map((mark) => rest.indexOf(mark));
  const end = Math.min(rest.length, ...ends.filter((at) => at >= 0));
  const closed = close !== '' && rest.startsWith(close, end);
  const unread = rest.slice(0, end).trim();
  // After a whole call, other text is words, unless it begins another.
  const isWords = calls.length > 0 && !/^,?\s*[{[]/.test(unread);
  const after = rest.slice(closed ? end + close.length : end);
  if (!isWords) return { calls: [...calls, toolCall('', unread)], rest: after, closed };
  return { calls, rest: close.startsWith(unread) ? after : `${unread}\n${after}`, closed };
}

interface Reading extends Pick<Reply, 'words' | 'calls'> {
  /** More text could still change its last call, or make a call of its end. */
  unsettled: boolean;
}

export function readCalls(written: string, spelling: CallSpelling): Reading {
  const { open, opening } = spelling;
  const text = written.trim();
  const bare = readObjects(FENCED.exec(text)?.[1] ?? text, false);
  if (bare.calls.length > 0 && !bare.rest) return { words: '', calls: bare.calls, unsettled: true };
  if (!open && text.startsWith(opening.trim()))
    return { words: '', calls: readMarked(text, spelling).calls, unsettled: true };

  const words: string[] = [];
  const calls: ToolCall[] = [];
  let rest = text;
  let closed = true;
  while (open && rest.includes(open)) {
    const at = rest.indexOf(open);
    words.push(rest.slice(0, at).trim());
    const read = readMarked(rest.slice(at + open.length), spelling);
    calls.push(...read.calls);
    ({ rest, closed } = read);
  }
  const mayBeBare = calls.length === 0 && /^([{[`]|$)/.test(text);
  const markBegun = [...open].some((_, at) => rest.endsWith(open.slice(0, at + 1)));
  const unsettled = !closed || mayBeBare || markBegun;
  return { words: [...words, rest.trim()].filter(Boolean).join('\n'), calls, unsettled };
}

export function readReply(written: string, spelling: CallSpelling = PLAIN_SPELLING): Reply {
  const { words, calls } = readCalls(written, spelling);
  return { written, words, calls };
}
