import { exchange } from '../transcripts/transcript.ts';
import { type Harness, onFailure } from './harness.ts';

export const verbatim: Harness = {
  name: 'verbatim',
  summary: 'keeps the move and its error',
  keep: onFailure(({ action, observation }) => exchange(action, observation)),
};
