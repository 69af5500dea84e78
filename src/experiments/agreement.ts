/** Before a run scores anything, its fast path is compared with the CPU's plain pass, and a GPU with the CPU. */

import { RunError } from '../core/errors.ts';
import { isServed } from '../core/events.ts';
import { AGREEMENT } from '../models/load.ts';
import { canScore, type Model, refusalOf, type Score, type ScoreRequest, type ScoringModel } from '../models/model.ts';
import type { RunPass } from '../store/manifest.ts';
import type { Plan } from './plan.ts';
import type { StoredRun } from './runs.ts';

type Check = RunPass['checks'][number];

/** Checked in place of a run's own samples, when the model can take none of those. */
const SHORT_REQUESTS: ScoreRequest[] = ['one, two,', 'one, two, three,'].map((prompt) => ({
  prompt: { prompt },
  continuation: ' four',
}));

function largestDifference(a: Score[], b: Score[]): number {
  return Math.max(...a.map(({ logprob }, index) => Math.abs(logprob - b[index].logprob)));
}

function withinLimit(a: Score[], b: Score[], what: string): number {
  const largest = largestDifference(a, b);
  if (largest <= AGREEMENT) return largest;
  throw new RunError(
    `${what} differ by ${largest.toExponential(1)} nats, over the limit of ${AGREEMENT}. Nothing was scored. Try --device cpu.`,
  );
}

async function takenBy(model: ScoringModel, asked: ScoreRequest[]): Promise<ScoreRequest[]> {
  const fitting: ScoreRequest[] = [];
  for (const request of asked) if (!(await refusalOf(model, request))) fitting.push(request);
  return fitting.length > 0 ? fitting : SHORT_REQUESTS;
}

/** A server's arithmetic is its own, so its differences are measured and reported, and held to no limit. */
async function measureServer(model: ScoringModel, format: string, requests: ScoreRequest[]): Promise<Check> {
  const first = await model.score(requests);
  const repeated = largestDifference(first, await model.score(requests));
  return { format, repeated, cached: largestDifference(first, await model.score(requests, { cache: false })) };
}

async function checkEngine(
  model: ScoringModel,
  cpu: ScoringModel | undefined,
  format: string,
  requests: ScoreRequest[],
): Promise<Check> {
  const scores = await model.score(requests);
  const plain = await (cpu ?? model).score(requests, { cache: false });
  const onBoth = `In the ${format} format, scores on ${model.info.device} and on the CPU`;
  return {
    format,
    cached: withinLimit(scores, plain, `In the ${format} format, cached and uncached scores`),
    cpu: cpu && withinLimit(scores, await cpu.score(requests), onBoth),
  };
}

export async function checkAgreement(
  model: Model,
  samples: ReturnType<Plan['samples']>,
  loadOnCpu: () => Promise<ScoringModel>,
): Promise<Check[]> {
  if (!canScore(model)) return [];
  const served = isServed(model.info);
  const cpu = served || model.info.device === 'cpu' ? undefined : await loadOnCpu();
  try {
    const checks: Check[] = [];
    for (const { format, requests: asked } of samples) {
      const requests = await takenBy(model, asked);
      checks.push(await (served ? measureServer(model, format, requests) : checkEngine(model, cpu, format, requests)));
    }
    return checks;
  } finally {
    cpu?.close();
  }
}

/** How far each model's scores may be off: the limit that the engine is held to, or more where a check found more. */
export function scoreErrors(runs: StoredRun[]): (model: { revision: string }) => number {
  const errors = new Map<string, number>();
  for (const { revision, checks } of runs.flatMap(({ manifest }) => manifest.history)) {
    const found = checks.flatMap(({ cached, cpu = 0, repeated = 0 }) => [cached, cpu, repeated]);
    errors.set(revision, Math.max(errors.get(revision) ?? AGREEMENT, ...found));
  }
  return ({ revision }) => errors.get(revision) ?? AGREEMENT;
}

export function describeCheck({ cached, cpu, repeated }: Check): string {
  const parts = Object.entries({
    'two equal requests': repeated,
    'cached against uncached': cached,
    'against the CPU': cpu,
  });
  const measured = parts.flatMap(([name, value]) => (value === undefined ? [] : [`${name} ${value.toExponential(1)}`]));
  return `${measured.join(', ')} nats`;
}
