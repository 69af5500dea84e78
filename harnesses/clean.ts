import { type Harness, onFailure } from './harness.ts';

export const clean: Harness = {
  name: 'clean',
  summary: 'erases the failure',
  keep: onFailure(() => []),
};
