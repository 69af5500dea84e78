import type { Harness } from './harness.ts';
import { verbatim } from './verbatim.ts';

export const ban: Harness = {
  ...verbatim,
  name: 'ban',
  summary: 'verbatim, and bans the move',
  // It holds even where nothing has failed yet: a reply's second move is made at another position.
  constrain: ({ repeatsFailure }) => ({ kind: 'refuse', refuses: repeatsFailure }),
};
