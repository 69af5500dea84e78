import { createHash } from 'node:crypto';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';

export interface Random {
  /** 32 random bits: the quickest draw. */
  bits(): number;
  /** From 0 up to, but not including, 1. */
  float(): number;
  /** From 0 up to, but not including, `count`. */
  below(count: number): number;
  pick<T>(values: readonly T[]): T;
  shuffle<T>(values: readonly T[]): T[];
}

/** A stream of its own for each list of names, so that one use of chance never shifts another. */
export function seeded(...names: (string | number)[]): Random {
  const digest = createHash('sha256').update(JSON.stringify(names)).digest();
  const generator = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => digest.readInt32LE(offset)));
  const below = (count: number): number => uniformInt(generator, 0, count - 1);
  return {
    bits: () => generator.next() >>> 0,
    float: () => uniformFloat64(generator),
    below,
    pick: (values) => values[below(values.length)],
    shuffle(values) {
      const shuffled = [...values];
      for (let last = shuffled.length - 1; last > 0; last--) {
        const other = below(last + 1);
        [shuffled[last], shuffled[other]] = [shuffled[other], shuffled[last]];
      }
      return shuffled;
    },
  };
}
