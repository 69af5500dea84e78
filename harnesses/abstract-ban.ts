import { abstract } from './abstract.ts';
import { ban } from './ban.ts';
import type { Harness } from './harness.ts';

export const abstractBan: Harness = {
  ...abstract,
  name: 'abstract-ban',
  summary: 'abstract, and bans the move',
  constrain: ban.constrain,
};
