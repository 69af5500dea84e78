export type MaybeAsync<T> = T | Promise<T>;

/** Goes on at once from a plain value, and later from a promise, so that what is synchronous stays so. */
export function whenReady<T, Next>(value: MaybeAsync<T>, next: (value: T) => MaybeAsync<Next>): MaybeAsync<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}
