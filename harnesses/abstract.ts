import { note } from '../transcripts/transcript.ts';
import { type Harness, onFailure } from './harness.ts';

export const abstract: Harness = {
  name: 'abstract',
  summary: 'describes it without the move',
  keep: onFailure((_, failure) => note(failure.abstract)),
};
