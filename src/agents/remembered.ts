/** Every request of an agent repeats its history, so what has been worked out of a text is kept for a while. */
import { LRUCache } from 'lru-cache';

/** For each function, in characters. An entry counts as so many more than its texts have. */
const MOST_KEPT = 8_000_000;
const ENTRY = 200;

/** `work` must be pure, and what it gives must never be changed. */
export function remembered<Texts extends string[], Value>(
  work: (...texts: Texts) => Value,
): (...texts: Texts) => Value {
  const known = new LRUCache<string, { value: Value }>({
    maxSize: MOST_KEPT,
    sizeCalculation: (_, key) => key.length + ENTRY,
  });
  return (...texts) => {
    const key = texts.join('\0');
    const entry = known.get(key) ?? { value: work(...texts) };
    known.set(key, entry);
    return entry.value;
  };
}
