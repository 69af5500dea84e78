import { abstract } from './abstract.ts';
import type { Harness } from './harness.ts';

export const legal: Harness = {
  ...abstract,
  name: 'legal',
  summary: 'abstract, then legal moves only',
  // A losing move that was taken back is legal, and has failed all the same.
  constrain: ({ failedHere, legalReplies, repeatsFailure }) =>
    failedHere ? { kind: 'only', replies: legalReplies.filter((reply) => !repeatsFailure(reply, true)) } : undefined,
};
