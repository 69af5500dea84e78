import { abstract } from './abstract.ts';
import { ban } from './ban.ts';
import type { Harness } from './harness.ts';

export const abstractBan: Harness = {
  ...abstract,
  name: 'abstract-ban',
  summary: 'abstract, and a move that failed here cannot be written',
  constrain: ban.constrain,
};
