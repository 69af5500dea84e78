/** A tool call mostly copies its context, so its next tokens are looked up there and checked in the same pass. */

/** No longer a match is looked for. */
const LONGEST_MATCH = 8;

/** What followed the last time that the end of `ids` was written. Wrong tokens cost time, so a short match gives few. */
export function draftAfter(ids: number[]): number[] {
  let matched = 0;
  let start = ids.length;
  for (let end = ids.length - 1; end > 0 && matched < LONGEST_MATCH; end--) {
    let length = 0;
    while (length < LONGEST_MATCH && ids[end - 1 - length] === ids[ids.length - 1 - length]) length++;
    if (length > matched) [matched, start] = [length, end];
  }
  return ids.slice(start, start + Math.max(0, matched - 1));
}
