export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function unique<T>(values: Iterable<T>): T[] {
  return [...new Set(values)];
}

/** Without the places that a condition left empty. */
export function present<T>(values: (T | undefined | false | '' | 0)[]): T[] {
  return values.filter(Boolean) as T[];
}

/** Takes from each list in turn, so that each has its first before any has its second. */
export function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return range(longest).flatMap((rank) => lists.flatMap((list) => list.slice(rank, rank + 1)));
}

/** Groups stand in the order of their first members. */
export function groupBy<T, K>(values: Iterable<T>, keyOf: (value: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export function chunks<T>(values: readonly T[], size: number): T[][] {
  return range(Math.ceil(values.length / size)).map((index) => values.slice(index * size, (index + 1) * size));
}

export function commonPrefix<T>(a: ArrayLike<T>, b: ArrayLike<T>, same: (x: T, y: T) => boolean = Object.is): number {
  let length = 0;
  while (length < a.length && length < b.length && same(a[length], b[length])) length++;
  return length;
}

/** Orders by the first place at which two differ, so those with the longest shared beginnings become neighbours. */
export function compareSequences(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const shared = commonPrefix(a, b);
  return shared < a.length && shared < b.length ? a[shared] - b[shared] : a.length - b.length;
}
