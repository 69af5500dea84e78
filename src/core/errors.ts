/** Bad usage or input: the user can mend it. The command exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** One request that this model will never answer, though it may answer others. It stops its own key, and no other. */
export class Refusal extends InputError {}

/** The context does not fit the model's window. */
export class TooLong extends Refusal {}

/** The model, or its vendor's filter, would not reply. That is no fault of the input, so the command exits with 1. */
export class Declined extends Refusal {}

/** A run that failed on good input: the network, the disk, the engine. The command exits with 1. */
export class RunError extends Error {
  override readonly name = 'RunError';
}

/** No reply could be had. It is never a wrong answer: the key stays missing. */
export class NoReply extends RunError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work`, and says where an input error arose, as in "items.jsonl line 3: ...". */
export function withPlace<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`, { cause: error }) : error;
  }
}

/** Finds an entry by name, or says which names there are. */
export function findByName<T extends { name: string }>(kind: string, entries: readonly T[], name: string): T {
  const found = entries.find((entry) => entry.name === name);
  if (found) return found;
  throw new InputError(`Unknown ${kind} "${name}". Choose from: ${entries.map((entry) => entry.name).join(', ')}.`);
}
