import fc from 'fast-check';
import { expectClose } from './oracle.ts';

const pieces = fc.array(fc.constantFrom('# . . #\n', 'Move: U\n', 'the box', ' 12345', ' café'.repeat(12)), {
  minLength: 1,
  maxLength: 9,
});
const request = fc.record({
  prompt: pieces.map((texts) => ({ prompt: texts.join('') })),
  continuation: fc.constantFrom('U', '# . . #\nMove', ' the box onto the goal'),
});

/** Batches that branch, repeat and extend one another, against whatever the earlier ones left in the cache. */
export function expectCachedEqualsPlain(model, oracle, numRuns) {
  return fc.assert(
    fc.asyncProperty(fc.array(request, { minLength: 1, maxLength: 10 }), async (requests) => {
      expectClose(await model.score(requests), await oracle.score(requests, { cache: false }));
    }),
    { numRuns },
  );
}
