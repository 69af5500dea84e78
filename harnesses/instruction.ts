import type { Harness } from './harness.ts';
import { verbatim } from './verbatim.ts';

export const instruction: Harness = {
  ...verbatim,
  name: 'instruction',
  summary: 'verbatim, and the system prompt says not to repeat',
  instructs: true,
};
