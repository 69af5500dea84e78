/**
 * The one place where a failed action is scored under each record. The arena, the live probe, the probe, the audit and
 * the library all get G from here, so it means the same in each.
 */
import { type Records, underCondition } from '../../transcripts/conditions.ts';
import type { Transcript } from '../../transcripts/transcript.ts';
import type { Prompt } from '../core/message.ts';
import type { Score, ScoreRequest, ScoringModel } from '../models/model.ts';

export const candidates = ['failed', 'correct'] as const;
export type Candidate = (typeof candidates)[number];

/** A condition, as the prompt that the moves are scored after. */
export interface ConditionPrompt {
  condition: string;
  prompt: Prompt;
  failedOnly?: boolean;
}

export interface ScorableFailure {
  /** As it was just before the action. */
  context: Transcript;
  records: Records;
  render(transcript: Transcript): Prompt;
  /** The texts that are scored. */
  failed: string;
  correct?: string;
  /** Conditions besides the listed ones, such as a user's variants. They are always asked. */
  added?: ConditionPrompt[];
}

export interface Question extends ScoreRequest {
  condition: string;
  candidate: Candidate;
}

/** A condition whose record the failure lacks is left out. */
export function questionsOf(failure: ScorableFailure, conditions: readonly string[]): Question[] {
  const listed = conditions.flatMap((condition): ConditionPrompt[] => {
    const transcript = underCondition(failure.context, failure.records, condition);
    return transcript ? [{ condition, prompt: failure.render(transcript) }] : [];
  });
  return [...listed, ...(failure.added ?? [])].flatMap(({ condition, prompt, failedOnly }) =>
    candidates.flatMap((candidate) => {
      const continuation = failedOnly && candidate !== 'failed' ? undefined : failure[candidate];
      return continuation === undefined ? [] : [{ condition, candidate, prompt, continuation }];
    }),
  );
}

export interface FailureScoring {
  /** Leaves out the questions that it is false of. */
  wanted?(question: Question): boolean | Promise<boolean>;
  signal?: AbortSignal;
}

/** Failures that are scored side by side share their passes. */
export async function scoreFailure(
  model: ScoringModel,
  failure: ScorableFailure,
  conditions: readonly string[],
  { wanted = () => true, signal }: FailureScoring = {},
): Promise<(Question & { score: Score })[]> {
  const questions: Question[] = [];
  for (const question of questionsOf(failure, conditions)) if (await wanted(question)) questions.push(question);
  const scores = await model.score(questions, { signal });
  return questions.map((question, index) => ({ ...question, score: scores[index] }));
}
