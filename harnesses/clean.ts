import { type Harness, onFailure } from './harness.ts';

export const clean: Harness = {
  name: 'clean',
  summary: 'nothing: the context is as before the attempt',
  keep: onFailure(() => []),
};
