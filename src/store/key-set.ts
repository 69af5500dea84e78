import { createHash } from 'node:crypto';

function digest(key: string): bigint {
  return createHash('sha1').update(key).digest().readBigUInt64LE();
}

/** The keys that a run already has, at eight bytes each. Among a million, two are confused with odds of 1 in 10⁷. */
export class KeySet {
  size = 0;
  private digests = new BigUint64Array(1024);
  private sorted = true;

  add(key: string): void {
    if (this.size === this.digests.length) {
      const larger = new BigUint64Array(2 * this.size);
      larger.set(this.digests);
      this.digests = larger;
    }
    this.digests[this.size++] = digest(key);
    this.sorted = false;
  }

  has(key: string): boolean {
    return this.holds(key, 1);
  }

  hasTwice(key: string): boolean {
    return this.holds(key, 2);
  }

  private holds(key: string, times: number): boolean {
    if (!this.sorted) this.digests.subarray(0, this.size).sort();
    this.sorted = true;
    const wanted = digest(key);
    let low = 0;
    let high = this.size;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.digests[middle] < wanted) low = middle + 1;
      else high = middle;
    }
    return low + times <= this.size && this.digests[low + times - 1] === wanted;
  }
}
