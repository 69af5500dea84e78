import type { Harness } from './harness.ts';
import { verbatim } from './verbatim.ts';

export const instruction: Harness = {
  ...verbatim,
  name: 'instruction',
  summary: 'verbatim, told not to repeat',
  instructs: true,
};
