/**
 * Calls that a model writes in its text: Hermes's `<tool_call>`, and the `<function=…>` of Qwen and OpenHands. The messages
 * are OpenAI's, or ShareGPT's with `from` and `value`.
 */
import { asText, isObject, type JsonObject, jsonIn, objectsIn } from '../json.ts';
import { readChatMessage } from './chat.ts';
import { type AgentFormat, callOf, type Piece, said, textOf } from './format.ts';

const SPEAKERS = new Map<unknown, string>([
  ['gpt', 'assistant'],
  ['observation', 'tool'],
  ['function_response', 'tool'],
  ['function', 'tool'],
]);

function roleOf(entry: JsonObject): unknown {
  const role = entry.role ?? entry.from;
  return SPEAKERS.get(role) ?? role;
}

/** A reply that was cut at a stop string lacks its last closing tag. */
const CALL = /<tool_call>(.*?)(?:<\/tool_call>|$)|(<function=.*?)(?:<\/function>|$)/gs;
const RESPONSE = /<tool_response>(.*?)(?:<\/tool_response>|$)/gs;
const ANSWER = /<tool_response>|^OBSERVATION:|^EXECUTION RESULT of /;
const PARAMETER = /<parameter=([^>]{1,100})>\n?(.*?)\n?(?:<\/parameter>|$)/gs;

/** One that does not parse is still a call, which its result may refuse. */
function readCall(entry: JsonObject, text: string): Piece[] {
  const tagged = /^<function=([^>]{1,100})>/.exec(text);
  const parameters = Array.from(text.matchAll(PARAMETER), ([, key, value]) => [key, value]);
  if (tagged) return callOf(entry, undefined, tagged[1], Object.fromEntries(parameters));
  const calls = objectsIn([jsonIn(text)].flat());
  if (calls.length === 0)
    return callOf(entry, undefined, /["']name["']: ?["']([\w.-]+)/.exec(text)?.[1] ?? 'tool_call', text);
  return calls.flatMap((call) => callOf(entry, undefined, call.name, call.arguments ?? call.parameters ?? {}));
}

/** Hermes wraps what the tool gave as `{name, content}`. */
function readResponse(source: JsonObject, text: string): Piece {
  const value = jsonIn(text);
  const isWrapped =
    isObject(value) && 'name' in value && Object.keys(value).every((key) => /^(name|content|tool_call_id)$/.test(key));
  return { kind: 'result', source, text: isWrapped && 'content' in value ? asText(value.content) : text };
}

/** A call inside a thought was never made. */
const afterThought = (text: string): string => text.split('</think>').at(-1) ?? '';

function readMessage(entry: JsonObject, followsACall: boolean): Piece[] {
  const role = roleOf(entry);
  const text = textOf(entry.content ?? entry.value ?? '');
  if (role === 'function_call') return readCall(entry, afterThought(text).trim());
  if (role === 'assistant') {
    const reply = afterThought(text);
    const calls = [...reply.matchAll(CALL)].flatMap(([, json, tags]) => readCall(entry, (json ?? tags).trim()));
    return [...said(entry, role, reply.replace(CALL, '').trim()), ...calls];
  }
  if (role !== 'tool' && !followsACall) return 'role' in entry ? readChatMessage(entry) : said(entry, role, text);
  const responses = Array.from(text.matchAll(RESPONSE), ([, inner]) => inner.trim());
  const bare = text.replace(/^(OBSERVATION:|EXECUTION RESULT of \[[^\]]{1,100}\]:)\s*/, '');
  return (responses.length > 0 ? responses : [bare]).map((response) => readResponse(entry, response));
}

function read(entries: JsonObject[]): Piece[] {
  let followsACall = false;
  return entries.flatMap((entry) => {
    const pieces = readMessage(entry, followsACall);
    followsACall = pieces.at(-1)?.kind === 'call';
    return pieces;
  });
}

export const shareGpt: AgentFormat = {
  name: 'ShareGPT',
  recognizes: ({ from, value }) =>
    typeof from === 'string' && typeof value === 'string' && /^(human|user|gpt|assistant)$/.test(from),
  read,
};

export const tagged: AgentFormat = {
  name: 'Hermes',
  recognizes: ({ role, content }) =>
    role === 'assistant' && /<tool_call>\s*[{<]|^<function=[\w.-]+>/m.test(afterThought(textOf(content))),
  // An agent that makes native calls may write such tags by mistake, and then nothing answers them.
  fits: (entries) =>
    entries.every(({ tool_calls: calls }) => objectsIn(calls).length === 0) &&
    entries.some(({ role, content }) => role === 'tool' || (role === 'user' && ANSWER.test(textOf(content)))),
  read,
};
