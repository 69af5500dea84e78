/** The `ban` harness, for tools. */
import { InputError } from '../core/errors.ts';
import { describeFailure, isTransient } from './failure.ts';
import { answerIdentity, callIdentity, type ToolInvocation } from './identity.ts';
import { isObject } from './json.ts';
import { isRefusal, REFUSAL } from './outcome.ts';

type NamedCall = ToolInvocation & { input?: unknown; args?: unknown };

/** A name with its `arguments`, or a call just as OpenAI's, Anthropic's, LangChain's or the Vercel AI SDK gives it. */
export type GuardedCall =
  NamedCall | { function: NamedCall } | { custom: NamedCall } | { toolName: string; input?: unknown; args?: unknown };

const ARGUMENT_KEYS = ['arguments', 'input', 'args'];

/** These say which call it is, and never what it asks. */
const BOOKKEEPING = /^(name|toolName|type|index|status|dynamic|caller|cache_control|provider\w+|id|\w+(Id|_id))$/;

function plain(given: GuardedCall): ToolInvocation {
  const outer: Record<string, unknown> = isObject(given) ? given : {};
  const call = [outer.function, outer.custom].find(isObject) ?? outer;
  const name = call.name ?? call.toolName;
  if (typeof name !== 'string') throw new InputError('The guard needs a call with a name: { name, arguments }.');
  const unknown = Object.keys(call).find((key) => !BOOKKEEPING.test(key) && call[key] !== undefined);
  // Otherwise every call to the tool would look the same, and one failure would ban them all.
  if (unknown && !ARGUMENT_KEYS.some((key) => key in call))
    throw new InputError(
      `The guard does not know the key "${unknown}" of a call to ${name}. Give { name, arguments }.`,
    );
  return { name, arguments: call.arguments ?? call.input ?? call.args };
}

export interface GuardOptions {
  /** How many more times a call may be made after a transient error. The default is 2. */
  transientRetries?: number;
  /** By default: a time-out, a rate limit, or a service that is unavailable. */
  isTransient?(error: string): boolean;
  /** Tools that change nothing, so that their success lifts no other call's ban. */
  readOnly?: string[];
  /** Keys of the arguments that are only a label, such as `description`. */
  ignoreKeys?: string[];
  /** Tools that are polled, each with how many more times it may be called while its error stays the same. */
  polls?: Record<string, number>;
  /** After so many refusals with no progress between them, `shouldStop` is true. By default it never is. */
  stopAfter?: number;
}

export interface Guard {
  /** Why the call must not be run, in words for the model that never hold its arguments; or nothing, if it may. */
  refusal(call: GuardedCall): string | undefined;
  failed(call: GuardedCall, error: string): void;
  /** A success may have changed the world, so it lifts the bans from before the call began. With no call, it lifts all. */
  succeeded(call?: GuardedCall): void;
  /** The user may have changed the world, or may want the call again, so this lifts every ban. */
  userSpoke(): void;
  shouldStop(): boolean;
}

interface FailureHistory {
  error: string;
  count: number;
  /** How many of the latest failures had this same error. */
  unchanged: number;
  time: number;
}

/** Refuses a call equal to one that has failed with no success since. The order of its keys does not matter. */
export function createGuard(options: GuardOptions = {}): Guard {
  const {
    transientRetries = 2,
    isTransient: passes = isTransient,
    readOnly = [],
    ignoreKeys = [],
    polls = {},
  } = options;
  const failures = new Map<string, FailureHistory>();
  /** When each call that is under way was let through. Time is the number of failures so far. */
  const startedAt = new Map<string, number>();
  let time = 0;
  let refusals = 0;

  function mayRetry(name: string, { error, count, unchanged }: FailureHistory): boolean {
    if (Object.hasOwn(polls, name)) return unchanged <= polls[name];
    return passes(error) && count <= transientRetries;
  }
  function liftAll(): void {
    failures.clear();
    refusals = 0;
  }
  /** `succeeded` may be handed a tool's result, as in `.then(guard.succeeded)`. That names no call. */
  function callIn(given: GuardedCall | undefined): ToolInvocation | undefined {
    try {
      return given && plain(given);
    } catch {
      return undefined;
    }
  }

  return {
    refusal(given) {
      const call = plain(given);
      const identity = callIdentity(call, ignoreKeys);
      const failure = failures.get(identity);
      if (!failure || mayRetry(call.name, failure)) {
        startedAt.set(identity, time);
        return undefined;
      }
      refusals++;
      return `${REFUSAL} (${describeFailure(call.name, failure.error)}), and nothing has succeeded since. Make a different call.`;
    },
    failed(call, error) {
      const identity = callIdentity(plain(call), ignoreKeys);
      const last = failures.get(identity);
      // A loop may report the guard's own refusal back to it, which says nothing new of the call.
      if (last && isRefusal(`${error}`)) return;
      const isSame = last && answerIdentity(`${last.error}`) === answerIdentity(`${error}`);
      startedAt.delete(identity);
      failures.set(identity, {
        error,
        count: (last?.count ?? 0) + 1,
        unchanged: isSame ? last.unchanged + 1 : 1,
        time: ++time,
      });
    },
    succeeded(given) {
      const call = callIn(given);
      if (!call) return liftAll();
      const identity = callIdentity(call, ignoreKeys);
      const began = startedAt.get(identity) ?? time;
      startedAt.delete(identity);
      failures.delete(identity);
      if (readOnly.includes(call.name)) return;
      for (const [other, failure] of failures) if (failure.time <= began) failures.delete(other);
      refusals = 0;
    },
    userSpoke: liftAll,
    shouldStop: () => refusals >= (options.stopAfter ?? Number.POSITIVE_INFINITY),
  };
}
