/** OpenTelemetry's GenAI spans as a log of requests. They may be OTLP's JSON, or have their attributes in one object. */
import { InputError } from '../core/errors.ts';
import { groupBy } from '../core/lists.ts';
import type { TranscriptFormat } from '../core/transcript-format.ts';
import { asText, isObject, type JsonObject, jsonIn, objectOrEmpty, objectsIn } from './json.ts';

interface Span {
  trace: unknown;
  start: string;
  attributes: JsonObject;
  /** What it says of its failure, if it failed. */
  error?: string;
}

/** OTLP wraps each value in an object whose one key names its type. */
function plainValue(wrapped: unknown): unknown {
  const { arrayValue, kvlistValue, ...scalar } = objectOrEmpty(wrapped);
  if (isObject(arrayValue)) return objectsIn(arrayValue.values).map(plainValue);
  if (isObject(kvlistValue)) return plainObject(kvlistValue.values);
  return Object.values(scalar)[0];
}

function plainObject(pairs: unknown): JsonObject {
  if (isObject(pairs)) return pairs;
  return Object.fromEntries(objectsIn(pairs).map(({ key, value }) => [key, plainValue(value)]));
}

function spanOf(span: JsonObject): Span {
  const attributes = plainObject(span.attributes);
  const { code, status_code: name, message, description } = objectOrEmpty(span.status);
  const hasFailed = /^2$|ERROR/.test(`${code ?? name}`) || 'error.type' in attributes;
  return {
    trace:
      attributes['gen_ai.conversation.id'] ?? span.traceId ?? span.trace_id ?? objectOrEmpty(span.context).trace_id,
    start: asText(span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time).replaceAll('"', ''),
    attributes,
    error: hasFailed ? asText(message ?? description ?? attributes['error.type'] ?? 'Error') : undefined,
  };
}

function spansIn(value: unknown): Span[] {
  if (Array.isArray(value)) return value.flatMap(spansIn);
  if (!isObject(value)) return [];
  const inner = Object.keys(value).find((key) => /spans$|^batches$/i.test(key));
  return inner ? spansIn(value[inner]) : 'attributes' in value ? [spanOf(value)] : [];
}

/** Where attributes cannot be structured, they hold JSON text. */
function listIn({ attributes }: Span, key: string): JsonObject[] {
  const value = attributes[`gen_ai.${key}`];
  return objectsIn(typeof value === 'string' ? jsonIn(value) : value);
}

/** A message does not say that a tool failed, but the tool's own span does. */
function requestOf(span: Span, failedIds: Set<unknown>): JsonObject {
  const instructions = listIn(span, 'system_instructions');
  const messages = listIn(span, 'input.messages').map((message) => ({
    ...message,
    parts: objectsIn(message.parts).map((part) => (failedIds.has(part.id) ? { ...part, is_error: true } : part)),
  }));
  return {
    model: span.attributes['gen_ai.request.model'] ?? '',
    tools: listIn(span, 'tool.definitions'),
    messages: instructions.length > 0 ? [{ role: 'system', parts: instructions }, ...messages] : messages,
    output: listIn(span, 'output.messages').slice(0, 1),
  };
}

function exchangeOf({ attributes, error }: Span): JsonObject[] {
  const [id, name, given, result] = ['call.id', 'name', 'call.arguments', 'call.result'].map(
    (key) => attributes[`gen_ai.tool.${key}`],
  );
  // With no arguments every call to a tool would look the same, so such a call is given no result.
  const answer = given === undefined ? {} : { response: result ?? error ?? '', is_error: error !== undefined };
  return [
    { role: 'assistant', parts: [{ type: 'tool_call', id, name, arguments: given }] },
    { role: 'tool', parts: [{ type: 'tool_call_response', id, ...answer }] },
  ];
}

/** The tools' own spans stand in where the model's spans hold no result. */
function requestsOf(trace: Span[]): JsonObject[] {
  const tools = trace.filter(({ attributes }) => 'gen_ai.tool.name' in attributes);
  const failed = tools.filter(({ error }) => error !== undefined);
  const failedIds = new Set(failed.map(({ attributes }) => attributes['gen_ai.tool.call.id']).filter(Boolean));
  const requests = trace
    .filter(({ attributes }) => 'gen_ai.input.messages' in attributes)
    .map((span) => requestOf(span, failedIds));
  const parts = requests.flatMap(({ messages }) => objectsIn(messages)).flatMap((message) => objectsIn(message.parts));
  const hasResults = parts.some(({ type }) => type === 'tool_call_response');
  return hasResults || tools.length === 0 ? requests : [{ messages: tools.flatMap(exchangeOf) }];
}

export const spans: TranscriptFormat = {
  name: 'OpenTelemetry',
  read(value) {
    const own = spansIn(value).filter(({ attributes }) =>
      Object.keys(attributes).some((key) => key.startsWith('gen_ai.')),
    );
    if (own.length === 0) return undefined;
    // A span is written when it ends. Its start is a whole number or an ISO date.
    own.sort((a, b) => a.start.length - b.start.length || Number(a.start > b.start) - Number(a.start < b.start));
    const requests = [...groupBy(own, ({ trace }) => trace).values()].flatMap(requestsOf);
    if (requests.length === 0)
      throw new InputError(
        'its spans have no gen_ai.input.messages and no gen_ai.tool.name. Turn on the capture of content.',
      );
    return requests;
  },
};
