/** A harness with a ban, for tools. */
import { inspect } from 'node:util';
import type { HarnessFile } from '../../harnesses/file.ts';
import type { Harness } from '../../harnesses/harness.ts';
import { checkCanApply } from '../../harnesses/needs.ts';
import { InputError } from '../core/errors.ts';
import { describeFailure, isTransient } from './failure.ts';
import { callWording } from './history.ts';
import { type ToolInvocation, withNamespace } from './identity.ts';
import { isObject, restoreOddValues } from './json.ts';
import { isRefusal, outcomeOf, REFUSAL } from './outcome.ts';
import { Ledger, type RepeatOptions, type Streak } from './repeats.ts';
import { rewriteList } from './rewrite.ts';

type NamedCall = ToolInvocation & { input?: unknown; args?: unknown; namespace?: string };

/** A name with its `arguments`, or a call just as OpenAI's, Anthropic's, LangChain's or the Vercel AI SDK gives it. */
export type GuardedCall =
  NamedCall | { function: NamedCall } | { custom: NamedCall } | { toolName: string; input?: unknown; args?: unknown };

interface PlainCall {
  name: string;
  arguments: string;
}

const ARGUMENT_KEYS = ['arguments', 'input', 'args'];

/** All that a call with no arguments may hold. */
const BOOKKEEPING = ['name', 'toolName', 'namespace', 'type', 'id', 'call_id', 'toolCallId'];

function withoutWhatJsonLacks(_: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) return [...value];
  return typeof value === 'bigint' ? `${value}` : value;
}

/** Of any value that a program may hold, even one that holds itself, as an HTTP client's response does. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  try {
    return restoreOddValues(JSON.stringify(value, withoutWhatJsonLacks) ?? '');
  } catch {
    return inspect(value);
  }
}

function plain(given: GuardedCall): PlainCall {
  const outer: Record<string, unknown> = isObject(given) ? given : {};
  const call = [outer.function, outer.custom].find(isObject) ?? outer;
  const tool = call.name ?? call.toolName;
  if (typeof tool !== 'string') throw new InputError('The guard needs a call with a name: { name, arguments }.');
  const name = withNamespace(tool, call);
  if (ARGUMENT_KEYS.some((key) => key in call))
    return { name, arguments: textOf(call.arguments ?? call.input ?? call.args ?? {}) };
  // Otherwise every call to the tool would look the same, and one failure would ban them all.
  const unknown = Object.keys(call).find((key) => !BOOKKEEPING.includes(key) && call[key] !== undefined);
  if (unknown)
    throw new InputError(
      `The guard does not know the key "${unknown}" of a call to ${name}. Give { name, arguments }.`,
    );
  // These two may as well be its arguments.
  return { name, arguments: textOf({ id: call.id, type: call.type }) };
}

/** What a tool gave or threw, with the status and the cause that an error keeps beside its message. */
function inWords(given: unknown, depth = 0): string {
  if (!isObject(given)) return `${given ?? ''}`;
  const { name, message, cause, error, detail, response, status, statusCode, status_code, code } = given;
  const statuses = [status, statusCode, status_code, code].filter(Boolean).map((each) => `status ${each}`);
  const inner = depth < 2 ? [error, detail, cause, response].map((each) => inWords(each, depth + 1)) : [];
  // A class may say all that there is to say, as RateLimitError does.
  return [message, ...statuses, ...inner, name].filter(Boolean).join('\n');
}

/** Many tools throw nothing, and give an error as their result. The audit and the rewrite read it in the same way. */
function reportsFailure(call: PlainCall, text: string): boolean {
  return outcomeOf({ kind: 'call', source: {}, ...call }, { kind: 'result', source: {}, text }) === 'inferred';
}

/** An editor that wants a file read first is right to be called again. */
const ASKS_FOR_A_READ = /not been read|modified since|\bread\b.{0,40}\b(first|before)\b/i;

export interface GuardOptions extends RepeatOptions {
  /** One with a ban: a name, a file's path, or what such a file holds. The default is `ban`. */
  harness?: string | HarnessFile;
  /** How many more times a call may be made while a transient error stays the same. The default is 2. */
  transientRetries?: number;
  /** By default: a time-out, a rate limit, or a service that is unavailable or not ready. */
  isTransient?(error: string): boolean;
  /** Tools that are polled, each with how many more times it may be called while its error stays the same. */
  polls?: Record<string, number>;
  /** After so many refusals with nothing changed between them, `shouldStop` is true. The default is 3. */
  stopAfter?: number;
}

export interface Guard {
  /** Why the call must not be run, in words for the model that never hold its arguments; or nothing, if it may. */
  refusal(call: GuardedCall): string | undefined;
  /** `error` is text, or whatever the tool threw. */
  failed(call: GuardedCall, error: unknown): void;
  /**
   * It lifts every ban if the call may have changed something, if its `result` has changed, or if no call is given. A
   * `result` that reports an error is a failure.
   */
  succeeded(call?: GuardedCall, result?: unknown): void;
  /** The user may have changed the world, or may want the call again, so this lifts every ban. */
  userSpoke(): void;
  shouldStop(): boolean;
  /** The messages as the guard's harness keeps them. Pass the whole, unrewritten history each time. */
  rewrite<Entry extends object>(messages: readonly Entry[]): Entry[];
}

/** `ledger` holds what has happened before. */
export function guardOf(harness: Harness, options: GuardOptions, ledger = new Ledger(options)): Guard {
  checkCanApply(harness, { where: 'in the guard', offers: ['decoder'], wording: callWording() });
  if (harness.decoder !== 'ban')
    throw new InputError(`The harness ${harness.name} cannot act in the guard: it has no ban. Use rewriteTranscript.`);
  const { transientRetries = 2, isTransient: passes = isTransient, polls = {}, stopAfter = 3 } = options;
  let refusals = { state: 0, count: 0 };
  /** A tool that was let through to write, and has not reported back. Another call of the same reply may count on it. */
  let writing: string | undefined;

  function retriesOf(name: string, { error }: Streak): number {
    if (Object.hasOwn(polls, name)) return polls[name];
    return passes(error) ? transientRetries : Number(ASKS_FOR_A_READ.test(error));
  }
  const refusalsNow = (): number => (refusals.state === ledger.state ? refusals.count : 0);

  /** `succeeded` may be handed a tool's result, as in `.then(guard.succeeded)`. That names no call. */
  function callIn(given: GuardedCall | undefined): PlainCall | undefined {
    try {
      return given && plain(given);
    } catch {
      return undefined;
    }
  }

  return {
    refusal(given) {
      const call = plain(given);
      const streak = ledger.repeatedBy(call);
      const followsAWrite = writing !== undefined && writing !== call.name;
      if (!streak || followsAWrite || streak.times <= retriesOf(call.name, streak)) {
        if (!streak && ledger.effectOf(call) === 'writes') writing = call.name;
        return undefined;
      }
      refusals = { state: ledger.state, count: refusalsNow() + 1 };
      return `${REFUSAL} (${describeFailure(call.name, streak.error)}), and nothing has changed since. Make a different call.`;
    },
    failed(given, error) {
      const text = inWords(error);
      writing = undefined;
      // A loop may report the guard's own refusal back to it, which says nothing new of the call.
      if (!isRefusal(text)) ledger.failed(plain(given), text);
    },
    succeeded(given, result) {
      const call = callIn(given);
      writing = undefined;
      const text = textOf(result);
      if (!call) ledger.changed();
      else if (reportsFailure(call, text)) ledger.failed(call, text);
      else ledger.succeeded(call, text);
    },
    userSpoke: () => ledger.changed(),
    // Only a plug-in's harness gives a promise, and none has this ban.
    rewrite: <Entry>(messages: readonly Entry[]) => rewriteList(messages, harness, {}) as Entry[],
    shouldStop: () => refusalsNow() >= stopAfter,
  };
}
