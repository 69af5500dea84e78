/** When two calls are the same call, and two answers the same answer. */
import { stripVTControlCharacters } from 'node:util';
import { withSortedKeys } from '../core/hash.ts';
import { asText, isObject, type JsonObject, jsonIn } from './json.ts';
import { remembered } from './remembered.ts';

export interface ToolInvocation {
  name: string;
  /** A value, or JSON text as OpenAI's API gives it. */
  arguments?: unknown;
}

export const callText = (call: ToolInvocation): string => `${call.name}(${asText(call.arguments)})`;

/** Two namespaces, or two servers, may each have a tool of one name. */
export function withNamespace(name: string, call: JsonObject): string {
  const namespace = call.namespace ?? call.server_label ?? call.server_name;
  return typeof namespace === 'string' && namespace ? `${namespace}.${name}` : name;
}

/**
 * Equal for calls that differ only in the order of their keys, in spacing, or in the `ignored` keys at their top. A call
 * that has no other key keeps those. Text that is not JSON stands as it is.
 */
export function callIdentity(call: ToolInvocation, ignored: readonly string[] = []): string {
  return identityOf(call.name, asText(call.arguments ?? {}), ...ignored);
}

const identityOf = remembered((name: string, text: string, ...ignored: string[]): string => {
  const value = jsonIn(text);
  if (value === undefined) return JSON.stringify([name, null, text]);
  const kept = isObject(value) ? Object.entries(value).filter(([key]) => !ignored.includes(key)) : [];
  return JSON.stringify([name, kept.length > 0 ? Object.fromEntries(kept) : value], withSortedKeys);
});

/** What differs between two runs of one command, whatever it did: times, durations, addresses and requests' ids. */
const INCIDENTAL = [
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,:Z+-]{0,15}/g,
  /\b\d{1,9}\.\d{1,9} ?(s|ms|sec|seconds)\b|\b\d{1,9} ?ms\b/g,
  /\b0x[\da-f]{6,16}\b|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\breq_\w{6,60}/g,
  /\b(request|trace|correlation)[ _-]?id["']?[:=] ?["']?[\w+/=-]{1,120}/gi,
  /^(Chunk ID|Wall time|Process Group PGID|Original token count):.*/gm,
];

/** The value of a field that is named as an id, a time or a duration. */
const INCIDENTAL_KEY =
  /\b([Ii][Dd]|pid|PID|[Rr]ef(erence)?|ts|took|nonce|[Aa]ttempts?)|[_-]([Ii][Dd]|ms|at)|[a-z](Id|ID|Ms|At)|([Dd]uration|[Ee]lapsed|[Ll]atency|[Tt]ime|[Rr]etry.?[Aa]fter)\w{0,10}/;
const INCIDENTAL_VALUE = new RegExp(
  String.raw`((?:${INCIDENTAL_KEY.source})\\?["']?(?: ?[:=#] ?\\?["']?| #?(?=\d)))[\w.:+-]{1,80}`,
  'g',
);

/** In a success these may be what was asked for. In a failure they only tell one try from the next. */
const INCIDENTAL_TO_FAILURE = [
  /\b((Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d \w{3} \d{4} )?\d\d?:\d\d(:\d\d([.,]\d{1,9})?| ?[AP]M\b)|\d{4}-\d\d-\d\dT[\d_]{8,12}Z/g,
  /\b\d{1,9}(\.\d{1,9})? ?(h|m|s|[mnuµ]s|secs?|(milli)?seconds?|minutes?)(\d{1,2}(\.\d{1,9})?s)?\b/g,
  // An id with no name: the end of a pod's name, a long number, or a word in which letters and digits are mixed.
  /-[\da-z]{8,10}-[b-z\d]{5}\b(?<=\d.{0,15})/g,
  /\b\d{9,40}(\.\d{1,9})?\b|\b(?=\w{0,60}\d[a-z]{1,20}\d)\w{7,64}\b|\b(?=[a-f]{0,20}\d)[\da-f]{8,64}\b/gi,
  /\b(?=[A-Z]{0,25}\d)[\dA-Z]{20,64}\b/g,
  /\/tmp\/[\w.-]{1,80}(\/pytest-\d+)?|[/\\]tmp\w{8}\b|\bnode:\d+/g,
  // A process, the port that a connection came from, and the count of tries.
  /\bprocess \d{2,9}|\[\d{2,9}\]:|:\d{5}(?=->)|\b(try|retry|attempt) \d{1,4}\b/gi,
];

function without(patterns: RegExp[], text: string): string {
  let plain = text;
  for (const pattern of patterns) plain = plain.replace(pattern, '');
  return plain.trim();
}

/** Equal for answers that say the same. */
export const answerIdentity = remembered((text: string): string => without(INCIDENTAL, stripVTControlCharacters(text)));

/** Equal for failures that differ only in ids, times and durations. */
export const failureIdentity = (text: string): string =>
  without(INCIDENTAL_TO_FAILURE, answerIdentity(text).replace(INCIDENTAL_VALUE, '$1'));
