import { exchange } from '../transcripts/transcript.ts';
import { type Harness, onFailure } from './harness.ts';

export const verbatim: Harness = {
  name: 'verbatim',
  summary: 'the move as written, then an error that does not quote it',
  keep: onFailure(({ action, observation }) => exchange(action, observation)),
};
