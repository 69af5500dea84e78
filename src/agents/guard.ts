/** The `ban` harness, for tools. */
import { describeFailure, isTransient } from './failure.ts';
import { type Call, callIdentity } from './identity.ts';

export interface GuardOptions {
  /** How many more times a call may be made after a transient error. The default is 2. */
  transientRetries?: number;
  /** By default: a time-out, a rate limit, or a service that is unavailable. */
  isTransient?(error: string): boolean;
}

export interface Guard {
  /** Why the call must not be run, in words for the model that never hold its arguments; or nothing, if it may. */
  refusal(call: Call): string | undefined;
  failed(call: Call, error: string): void;
  /** Any success may have changed the world, so it lifts every ban. */
  succeeded(): void;
}

/** Refuses a call equal to one that has failed with no success since. The order of its keys does not matter. */
export function createGuard({ transientRetries = 2, isTransient: passes = isTransient }: GuardOptions = {}): Guard {
  const failures = new Map<string, { count: number; error: string }>();
  return {
    refusal(call) {
      const failure = failures.get(callIdentity(call));
      if (!failure || (passes(failure.error) && failure.count <= transientRetries)) return undefined;
      return `Not run: this call has already failed (${describeFailure(call.name, failure.error)}), and nothing has succeeded since. Make a different call.`;
    },
    failed(call, error) {
      const identity = callIdentity(call);
      failures.set(identity, { count: (failures.get(identity)?.count ?? 0) + 1, error });
    },
    succeeded: () => failures.clear(),
  };
}
