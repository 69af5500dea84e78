/**
 * The one place where a failure is put under a harness and scored. The arena, the probe, the search for a remedy, the
 * audit and the library all get G from here, so it means the same in each.
 */
import { editsOf, type Harness } from '../../harnesses/harness.ts';
import { type Edits, type History, NO_EDITS, type Step, type Turn } from '../../transcripts/history.ts';
import { render } from '../../transcripts/render.ts';
import type { Wording } from '../../transcripts/say.ts';
import { fingerprint } from '../core/hash.ts';
import type { Prompt } from '../core/message.ts';
import type { Score, ScoreRequest, ScoringModel } from '../models/model.ts';

export const candidates = ['failed', 'correct'] as const;
export type Candidate = (typeof candidates)[number];

/** The condition that stands in for `pre`, where a harness changes more than the failure's trace. */
export const ownPre = (condition: string): string => `${condition}:pre`;

/** A condition, as the prompt that the moves are scored after. */
export interface ConditionPrompt {
  condition: string;
  prompt: Prompt;
  /** By default both are scored. */
  only?: Candidate;
}

export interface ScorableFailure {
  /** Its last step is the failure. */
  history: History;
  /** What was made of the steps before it. By default they stand as they were. */
  earlier?: Edits;
  /** The same history under a harness's own sentences. */
  reworded?(changes: Wording): History;
  /** What is scored. */
  failed: ScoreRequest['continuation'];
  correct?: ScoreRequest['continuation'];
  /** Conditions that are no harness, such as the points of a curve. They are always asked. */
  added?: ConditionPrompt[];
}

export interface AroundFailure {
  before: Prompt;
  after: Prompt;
  /** What the failure leaves in the context. */
  trace: Turn[];
}

function promptWith(history: History, earlier: Edits, own: Edits): Prompt {
  const steps = new Map([...earlier.steps, ...own.steps]);
  return render(history, { instructs: earlier.instructs || own.instructs, steps }).prompt;
}

function withoutLastStep({ steps }: History, edits: Edits = NO_EDITS): Edits {
  return { ...edits, steps: new Map([...edits.steps, [steps[steps.length - 1].id, []]]) };
}

/** The context in which the failed action was written. */
export function promptBefore({ history, earlier = NO_EDITS }: ScorableFailure): Prompt {
  return promptWith(history, earlier, withoutLastStep(history));
}

/** The context just before a failure, and as the harness leaves it. Undefined where the failure lacks what the harness keeps. */
export async function aroundFailure(failure: ScorableFailure, harness: Harness): Promise<AroundFailure | undefined> {
  const { earlier = NO_EDITS } = failure;
  const history = (harness.wording && failure.reworded?.(harness.wording)) ?? failure.history;
  const { start, steps } = history;
  const last = steps[steps.length - 1];
  const past = steps.slice(0, -1).map((step): Step => ({ ...step, failure: undefined }));
  const after = await editsOf(harness, { start, steps: [...past, last] });
  if (!after) return undefined;
  // A plug-in may change any of the context. Any other harness adds only the trace, and its instruction with it.
  const before = harness.plugin && (await editsOf(harness, { start, steps: past }));
  return {
    before: promptWith(history, earlier, withoutLastStep(history, before)),
    after: promptWith(history, earlier, after),
    trace: after.steps.get(last.id) ?? [],
  };
}

export interface Question extends ScoreRequest {
  condition: string;
  candidate: Candidate;
}

/** A harness whose trace the failure lacks is left out. One that changes what comes before the trace has its own `pre`. */
export async function questionsOf(failure: ScorableFailure, harnesses: readonly Harness[]): Promise<Question[]> {
  const asked: ConditionPrompt[] = [];
  for (const harness of harnesses) {
    const around = await aroundFailure(failure, harness);
    if (!around) continue;
    const mayDiffer = harness.wording || harness.plugin;
    if (mayDiffer && fingerprint(around.before) !== fingerprint(promptBefore(failure)))
      asked.push({ condition: ownPre(harness.name), prompt: around.before });
    asked.push({ condition: harness.name, prompt: around.after });
  }
  return [...asked, ...(failure.added ?? [])].flatMap(({ condition, prompt, only }) =>
    candidates.flatMap((candidate) => {
      const continuation = only && candidate !== only ? undefined : failure[candidate];
      return continuation === undefined ? [] : [{ condition, candidate, prompt, continuation }];
    }),
  );
}

export type ScoredQuestion = Question & { score: Score };

/** Questions that are scored side by side share their passes. */
export async function scoreQuestions(
  model: ScoringModel,
  questions: Question[],
  signal?: AbortSignal,
): Promise<ScoredQuestion[]> {
  const scores = await model.score(questions, { signal });
  return questions.map((question, index) => ({ ...question, score: scores[index] }));
}

export async function scoreFailure(
  model: ScoringModel,
  failure: ScorableFailure,
  harnesses: readonly Harness[],
  signal?: AbortSignal,
): Promise<ScoredQuestion[]> {
  return scoreQuestions(model, await questionsOf(failure, harnesses), signal);
}
