/** Scores one case's failures under several remedies. They go to the engine together, which computes what they share once. */
import type { Harness } from '../../../harnesses/harness.ts';
import { aroundFailure, promptBefore } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import { sum } from '../../core/lists.ts';
import type { ScoringModel } from '../../models/model.ts';
import type { FailureToScore } from './cases.ts';
import type { ScoredFailure } from './records.ts';

async function scoreUnder(
  model: ScoringModel,
  { source, scene, legal }: FailureToScore,
  remedy: Harness,
): Promise<ScoredFailure[]> {
  const prompt = (await aroundFailure(scene, remedy))?.after;
  if (!prompt) return [];
  const { failed, correct } = scene;
  const [after, before] = await Promise.all(
    [prompt, promptBefore(scene)].map((each) => model.tokenize({ prompt: each, continuation: failed })),
  );
  const [own, ...others] = await model.score([failed, ...legal].map((continuation) => ({ prompt, continuation })));
  return [
    {
      source,
      failed: typeof failed === 'string' ? failed : scene.history.steps[scene.history.steps.length - 1].action,
      logprob: own.logprob,
      greedy: own.greedy,
      correctLogprob: correct === undefined ? undefined : others[legal.indexOf(correct)]?.logprob,
      legalProbability: legal.length > 0 ? sum(others.map(({ logprob }) => Math.exp(logprob))) : undefined,
      recordTokens: after.context.length - before.context.length,
    },
  ];
}

/** A failure that lacks the remedy's trace is left out. A context that the model cannot take gives its reason. */
export async function scoreRemedy(
  model: ScoringModel,
  failures: FailureToScore[],
  remedy: Harness,
): Promise<ScoredFailure[] | { refused: string }> {
  try {
    return (await Promise.all(failures.map((failure) => scoreUnder(model, failure, remedy)))).flat();
  } catch (error) {
    if (error instanceof InputError) return { refused: error.message };
    throw error;
  }
}
