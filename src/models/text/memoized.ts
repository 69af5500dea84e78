/** Each key is worked out once, among the last `limit`. A failure is not kept. */
export function memoized<Key, Value>(work: (key: Key) => Promise<Value>, limit = 50_000): (key: Key) => Promise<Value> {
  const known = new Map<Key, Promise<Value>>();
  return (key) => {
    let value = known.get(key);
    if (!value) {
      if (known.size >= limit) known.delete(known.keys().next().value as Key);
      value = work(key);
      known.set(key, value);
      value.catch(() => known.delete(key));
    }
    return value;
  };
}
