/** Before a run scores anything, its fast path is compared with the CPU's plain pass, and a GPU with the CPU. */
import { RunError } from '../core/errors.ts';
import { AGREEMENT } from '../models/load.ts';
import { canScore, type Model, refusalOf, type Score, type ScoreRequest, type ScoringModel } from '../models/model.ts';
import type { RunPass } from '../store/manifest.ts';
import type { Experiment } from './experiment.ts';

/** Checked in place of a run's own samples, when the model can take none of those. */
const SHORT_REQUESTS: ScoreRequest[] = ['one, two,', 'one, two, three,'].map((prompt) => ({
  prompt: { prompt },
  continuation: ' four',
}));

function difference(a: Score[], b: Score[], what: string): number {
  const largest = Math.max(...a.map(({ logprob }, index) => Math.abs(logprob - b[index].logprob)));
  if (largest <= AGREEMENT) return largest;
  throw new RunError(
    `${what} differ by ${largest.toExponential(1)} nats, over the limit of ${AGREEMENT}. Nothing was scored. Try --device cpu.`,
  );
}

export async function checkAgreement(
  model: Model,
  samples: ReturnType<Experiment['samples']>,
  loadOnCpu: () => Promise<ScoringModel>,
): Promise<RunPass['checks']> {
  if (!canScore(model)) return [];
  const cpu = model.info.device === 'cpu' ? undefined : await loadOnCpu();
  try {
    const checks: RunPass['checks'] = [];
    for (const { format, requests: asked } of samples) {
      const fitting = asked.filter((request) => !refusalOf(model, request));
      const requests = fitting.length > 0 ? fitting : SHORT_REQUESTS;
      const scores = await model.score(requests);
      checks.push({
        format,
        cached: difference(
          scores,
          await (cpu ?? model).score(requests, { cache: false }),
          `In the ${format} format, cached and uncached scores`,
        ),
        cpu:
          cpu &&
          difference(
            scores,
            await cpu.score(requests),
            `In the ${format} format, scores on ${model.info.device} and on the CPU`,
          ),
      });
    }
    return checks;
  } finally {
    cpu?.close();
  }
}
