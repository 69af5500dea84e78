/** The `ban` harness, for tools. */
import { InputError } from '../core/errors.ts';
import { describeFailure, isTransient } from './failure.ts';
import { type Call, callIdentity } from './identity.ts';

type NamedCall = Call & { input?: unknown };

/** A name with its `arguments`, or a call just as OpenAI's or Anthropic's client gives it. */
export type GuardedCall = NamedCall | { function: NamedCall } | { custom: NamedCall };

function plain(given: GuardedCall): Call {
  const call = 'function' in given ? given.function : 'custom' in given ? given.custom : given;
  if (typeof call?.name !== 'string') throw new InputError('The guard needs a call with a name: { name, arguments }.');
  return { name: call.name, arguments: call.arguments ?? call.input };
}

export interface GuardOptions {
  /** How many more times a call may be made after a transient error. The default is 2. */
  transientRetries?: number;
  /** By default: a time-out, a rate limit, or a service that is unavailable. */
  isTransient?(error: string): boolean;
}

export interface Guard {
  /** Why the call must not be run, in words for the model that never hold its arguments; or nothing, if it may. */
  refusal(call: GuardedCall): string | undefined;
  failed(call: GuardedCall, error: string): void;
  /** Any success may have changed the world, so it lifts every ban. */
  succeeded(): void;
}

/** Refuses a call equal to one that has failed with no success since. The order of its keys does not matter. */
export function createGuard({ transientRetries = 2, isTransient: passes = isTransient }: GuardOptions = {}): Guard {
  const failures = new Map<string, { count: number; error: string }>();
  return {
    refusal(given) {
      const call = plain(given);
      const failure = failures.get(callIdentity(call));
      if (!failure || (passes(failure.error) && failure.count <= transientRetries)) return undefined;
      return `Not run: this call has already failed (${describeFailure(call.name, failure.error)}), and nothing has succeeded since. Make a different call.`;
    },
    failed(call, error) {
      const identity = callIdentity(plain(call));
      failures.set(identity, { count: (failures.get(identity)?.count ?? 0) + 1, error });
    },
    succeeded: () => failures.clear(),
  };
}
