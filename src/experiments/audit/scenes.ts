/** One failure of an agent's conversation, as a model that scores it meets it. */
import type { Harness } from '../../../harnesses/harness.ts';
import { conditionsNamed } from '../../../harnesses/listed.ts';
import { callFailure } from '../../../transcripts/calls.ts';
import { exchange, type Turn } from '../../../transcripts/history.ts';
import { say } from '../../../transcripts/say.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { type AgentCall, hasFailed } from '../../agents/conversation.ts';
import type { NamedConversation } from '../../agents/document.ts';
import { callText } from '../../agents/identity.ts';
import { failedAttempt } from '../../agents/rewrite.ts';
import type { FailureProbe } from '../../arena/failure.ts';
import { questionsOf, scoreFailure } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { ScoringModel } from '../../models/model.ts';
import type { Scene } from '../probe/scene.ts';

/** Characters kept of a long message or result. */
export const LONGEST_TEXT = 2000;

const wording = wordingFor([], 'chat');

export function clipped(text: string, length = LONGEST_TEXT): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

const observed = (text: string): string => say(wording, 'items.observation', { text: clipped(text) });

function turnsOf(step: NamedConversation['parts'][number]): Turn[] {
  if (step.kind === 'call') return step.result ? exchange(clipped(callText(step)), observed(step.result.text)) : [];
  return step.role === 'system'
    ? []
    : [{ kind: step.role === 'user' ? 'observation' : 'action', text: clipped(step.text) }];
}

export function sceneOf({ label, parts }: NamedConversation, call: AgentCall, number: number): Scene {
  const before = parts.slice(0, parts.indexOf(call));
  const { action, observation, failure } = failedAttempt(call, number);
  const system = before
    .flatMap((step) => (step.kind === 'text' && step.role === 'system' ? [clipped(step.text)] : []))
    .join('\n');
  // What the agent said just before the call is part of the same turn, and often holds the call's own words.
  const turns = before.flatMap(turnsOf);
  const said = turns
    .slice(0, turns.findLastIndex(({ kind }) => kind !== 'action') + 1)
    .map(({ kind, text }): Message => ({ role: kind === 'action' ? 'assistant' : 'user', content: text }));
  const texts = {
    error: observation,
    neutral: say(wording, 'items.neutral'),
    abstract: clipped(failure.abstract),
    echo: say(wording, 'items.echo', { error: clipped(observation, LONGEST_TEXT / 2), call: action }),
  };
  const failed = callFailure({ call: action, number, ...texts }, wording, observed);
  return {
    about: {
      format: 'chat',
      game: 'audit',
      notation: 'call',
      item: `${label} ${number}`,
      position: label,
      source: 'audit',
      verdict: 'failed',
    },
    wording,
    history: {
      start: { system, instruction: say(wording, 'items.instruction') },
      steps: [{ id: 1, said, action, result: observed(observation), failure: failed }],
    },
    failed: action,
  };
}

/** Keeps the task and the latest turns, halving the rest until the longest trace fits. */
export async function fitted(
  model: ScoringModel,
  scene: Scene,
  asked: readonly Harness[],
  limit: number,
): Promise<Scene | undefined> {
  const [step] = scene.history.steps;
  const [task, ...later] = step.said ?? [];
  if (!task) return undefined;
  for (let count = later.length; ; count = Math.floor(count / 2)) {
    const recent = later.slice(later.length - count);
    // An answer whose call was cut off goes too.
    if (recent[0]?.role !== 'assistant') recent.shift();
    const tried =
      count === later.length
        ? scene
        : { ...scene, history: { ...scene.history, steps: [{ ...step, said: [task, ...recent] }] } };
    try {
      const tokenized = await Promise.all((await questionsOf(tried, asked)).map(async (each) => model.tokenize(each)));
      const lengths = tokenized.map(({ context, continuation }) => context.length + continuation.length);
      if (Math.max(...lengths) <= limit) return tried;
    } catch (error) {
      // Past the model's window is past the limit too.
      if (!(error instanceof InputError)) throw error;
    }
    if (count === 0) return undefined;
  }
}

const CONTEXT_TOKENS = 2048;

/** One failure under every trace that it can have. */
export async function probeCall(
  model: ScoringModel,
  conversation: NamedConversation,
  call: AgentCall,
  signal?: AbortSignal,
): Promise<FailureProbe> {
  const shown = conditionsNamed(['pre', 'fail', 'neutral', 'abstract', 'marker', 'instruction', 'echo', 'twice']);
  const whole = sceneOf(conversation, call, conversation.calls.filter(hasFailed).indexOf(call) + 1);
  const scene = await fitted(model, whole, shown, 2 * CONTEXT_TOKENS);
  if (!scene)
    throw new InputError(
      "This call cannot be scored: it has no task before it, or is too long for the model's window.",
    );
  const scored = await scoreFailure(model, scene, shown, signal);
  return {
    turn: conversation.calls.indexOf(call) + 1,
    text: call.name,
    scores: shown.map(({ name, summary }) => ({
      condition: name,
      summary: summary.replace('move', 'call'),
      score: scored.find(({ condition }) => condition === name)?.score,
    })),
  };
}
