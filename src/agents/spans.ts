/** OpenTelemetry's GenAI spans as a log of requests. They may be OTLP's or Jaeger's JSON, or have their attributes in one object. */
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
  if (!isObject(wrapped)) return wrapped;
  const { arrayValue, kvlistValue, ...scalar } = wrapped;
  if (isObject(arrayValue)) return objectsIn(arrayValue.values).map(plainValue);
  if (isObject(kvlistValue)) return plainObject(kvlistValue.values);
  return Object.values(scalar)[0];
}

function plainObject(pairs: unknown): JsonObject {
  if (isObject(pairs)) return pairs;
  return Object.fromEntries(objectsIn(pairs).map(({ key, value }) => [key, plainValue(value)]));
}

function spanOf(span: JsonObject): Span {
  const attributes = plainObject(span.attributes ?? span.tags);
  const { code, status_code: name, message, description } = objectOrEmpty(span.status);
  const hasFailed = /^2$|ERROR/.test(`${code ?? name ?? attributes['otel.status_code']}`) || 'error.type' in attributes;
  const words = message ?? description ?? attributes['otel.status_description'] ?? attributes['error.type'];
  const start = span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time ?? span.startTime;
  return {
    trace: span.traceId ?? span.traceID ?? span.trace_id ?? objectOrEmpty(span.context).trace_id,
    start: asText(start).replaceAll('"', ''),
    attributes,
    error: hasFailed ? asText(words ?? 'Error') : undefined,
  };
}

function spansIn(value: unknown): Span[] {
  if (Array.isArray(value)) return value.flatMap(spansIn);
  if (!isObject(value)) return [];
  if ('attributes' in value || 'spanID' in value) return [spanOf(value)];
  const inner = Object.keys(value).find((key) => /spans$|^(batches|data)$/i.test(key));
  return inner ? spansIn(value[inner]) : [];
}

/** Where attributes cannot be structured, they hold JSON text. */
function listIn({ attributes }: Span, key: string): JsonObject[] {
  const value = attributes[`gen_ai.${key}`];
  return objectsIn(typeof value === 'string' ? jsonIn(value) : value);
}

/** Google's ADK makes an id of a tool's name and the part's place in its message, so a result's may not be its call's. */
function withoutPlaceAsId(part: JsonObject, place: number, tools: Set<unknown>): JsonObject {
  const name = new RegExp(`^(.+)_${place}$`).exec(`${part.id}`)?.[1];
  return name && tools.has(name) ? { ...part, id: undefined, name } : part;
}

/** A message does not say that a tool failed, but the tool's own span does. */
function requestOf(span: Span, failedIds: Set<unknown>): JsonObject {
  const instructions = listIn(span, 'system_instructions');
  const given = listIn(span, 'input.messages');
  const tools = new Set(given.flatMap(({ parts }) => objectsIn(parts).map(({ name }) => name)));
  const messages = given.map((message) => ({
    ...message,
    parts: objectsIn(message.parts).map((part, place) =>
      failedIds.has(part.id) ? { ...part, is_error: true } : withoutPlaceAsId(part, place, tools),
    ),
  }));
  return {
    model: span.attributes['gen_ai.request.model'] ?? '',
    tools: listIn(span, 'tool.definitions'),
    messages: instructions.length > 0 ? [{ role: 'system', parts: instructions }, ...messages] : messages,
    output: listIn(span, 'output.messages').slice(0, 1),
  };
}

const isTool = ({ attributes }: Span): boolean => 'gen_ai.tool.name' in attributes;
const isModel = ({ attributes }: Span): boolean => 'gen_ai.request.model' in attributes;

/** Google's ADK has attributes of its own, and writes `{}` in both where it captures no content. */
function contentOf({ attributes, error }: Span): { given?: unknown; result?: unknown } {
  const [given, result] = ['arguments', 'result'].map((key) => attributes[`gen_ai.tool.call.${key}`]);
  if (given !== undefined) return { given, result };
  const [args, response] = ['call_args', 'response'].map((key) => attributes[`gcp.vertex.agent.tool_${key}`]);
  if (args === '{}' && response === '{}') return {};
  return { given: args, result: error && `${response}`.includes('<not specified>') ? undefined : response };
}

/** The calls of one reply, and their results. */
function exchangeOf(tools: Span[]): JsonObject[] {
  const [calls, results]: JsonObject[][] = [[], []];
  for (const span of tools) {
    const { attributes, error } = span;
    const [id, name] = [attributes['gen_ai.tool.call.id'], attributes['gen_ai.tool.name']];
    const { given, result } = contentOf(span);
    // With no arguments every call to a tool would look the same, so such a call is given no result.
    const answer = given === undefined ? {} : { response: result ?? error ?? '', is_error: error !== undefined };
    calls.push({ type: 'tool_call', id, name, arguments: given });
    results.push({ type: 'tool_call_response', id, ...answer });
  }
  return [
    { role: 'assistant', parts: calls },
    { role: 'tool', parts: results },
  ];
}

/** The tools that ran between two spans of the model were called by one reply. */
function toolsByReply(trace: Span[]): Span[][] {
  const showsReplies = trace.some(isModel);
  const replies: Span[][] = [[]];
  for (const span of trace) {
    if (isTool(span)) replies[replies.length - 1].push(span);
    if (isModel(span) || !showsReplies) replies.push([]);
  }
  return replies.filter((tools) => tools.length > 0);
}

/** The tools' own spans stand in where the model's spans hold no result. */
function requestsOf(trace: Span[]): JsonObject[] {
  const tools = trace.filter(isTool);
  const failed = tools.filter(({ error }) => error !== undefined);
  const failedIds = new Set(failed.map(({ attributes }) => attributes['gen_ai.tool.call.id']).filter(Boolean));
  const requests = trace
    .filter(({ attributes }) => 'gen_ai.input.messages' in attributes)
    .map((span) => requestOf(span, failedIds));
  const parts = requests.flatMap(({ messages }) => objectsIn(messages)).flatMap((message) => objectsIn(message.parts));
  const hasResults = parts.some(({ type }) => type === 'tool_call_response');
  return hasResults || tools.length === 0 ? requests : [{ messages: toolsByReply(trace).flatMap(exchangeOf) }];
}

/** Often only some spans of a trace name its conversation. */
function byConversation(all: Span[]): Span[][] {
  const idOf = ({ attributes }: Span): unknown => attributes['gen_ai.conversation.id'];
  const idOfTrace = new Map(all.filter(idOf).map((span) => [span.trace, idOf(span)]));
  return [...groupBy(all, (span) => idOf(span) ?? idOfTrace.get(span.trace) ?? span.trace).values()];
}

/** Google's ADK sums up parallel calls in one more span, which is no call. */
const isGenAi = ({ attributes }: Span): boolean =>
  Object.keys(attributes).some((key) => key.startsWith('gen_ai.')) &&
  attributes['gen_ai.tool.name'] !== '(merged tools)';

export const spans: TranscriptFormat = {
  name: 'OpenTelemetry',
  read(value) {
    const own = spansIn(value).filter(isGenAi);
    if (own.length === 0) return undefined;
    // A span is written when it ends. Its start is a whole number or an ISO date.
    own.sort((a, b) => a.start.length - b.start.length || Number(a.start > b.start) - Number(a.start < b.start));
    const requests = byConversation(own).flatMap(requestsOf);
    if (requests.length === 0)
      throw new InputError(
        'its spans have no gen_ai.input.messages and no gen_ai.tool.name. Turn on the capture of content.',
      );
    return requests;
  },
};
