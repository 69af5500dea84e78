/** Scores one case's failures under several candidates. They go to the engine together, which computes what they share once. */
import { InputError } from '../../core/errors.ts';
import { sum } from '../../core/lists.ts';
import type { ScoringModel } from '../../models/model.ts';
import type { FailureToScore } from './cases.ts';
import type { ScoredFailure } from './records.ts';

async function scoreUnder(
  model: ScoringModel,
  { source, scene, legal }: FailureToScore,
  candidate: string,
): Promise<ScoredFailure[]> {
  const prompt = scene.added?.find(({ condition }) => condition === candidate)?.prompt;
  if (!prompt) return [];
  const { failed, correct } = scene;
  const [after, before] = await Promise.all(
    [prompt, scene.render(scene.context)].map((each) => model.tokenize({ prompt: each, continuation: failed })),
  );
  const [own, ...others] = await model.score([failed, ...legal].map((continuation) => ({ prompt, continuation })));
  return [
    {
      source,
      failed,
      logprob: own.logprob,
      greedy: own.greedy,
      correctLogprob: correct === undefined ? undefined : others[legal.indexOf(correct)]?.logprob,
      legalProbability: legal.length > 0 ? sum(others.map(({ logprob }) => Math.exp(logprob))) : undefined,
      recordTokens: after.context.length - before.context.length,
    },
  ];
}

/** A failure that lacks the candidate's record is left out. A context that the model cannot take gives its reason. */
export async function scoreCandidate(
  model: ScoringModel,
  failures: FailureToScore[],
  candidate: string,
): Promise<ScoredFailure[] | { refused: string }> {
  try {
    return (await Promise.all(failures.map((failure) => scoreUnder(model, failure, candidate)))).flat();
  } catch (error) {
    if (error instanceof InputError) return { refused: error.message };
    throw error;
  }
}
