import { exchange } from '../transcripts/transcript.ts';
import { type Harness, onFailure } from './harness.ts';

export const echo: Harness = {
  name: 'echo',
  summary: 'verbatim, and quotes the move',
  keep: onFailure(({ action }, failure) => exchange(action, failure.echo)),
};
