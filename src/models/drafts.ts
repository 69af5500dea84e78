/** A tool call mostly copies its context, so its next tokens are looked up there and checked in the same pass. */

/** No longer a match is looked for. */
const LONGEST_MATCH = 8;

/**
 * What followed the last time that the end of `ids` was written. A longer match is trusted further. A wrong token costs
 * as much however many replies share the pass, while a right one saves only its reply's share, so drafts are then shorter.
 */
export function draftAfter(ids: number[], repliesUnderWay: number): number[] {
  let matched = 0;
  let start = ids.length;
  for (let end = ids.length - 1; end > 0 && matched < LONGEST_MATCH; end--) {
    let length = 0;
    while (length < LONGEST_MATCH && ids[end - 1 - length] === ids[ids.length - 1 - length]) length++;
    if (length > matched) [matched, start] = [length, end];
  }
  return ids.slice(start, start + (repliesUnderWay > 2 ? Math.max(0, matched - 1) : 2 * matched));
}
