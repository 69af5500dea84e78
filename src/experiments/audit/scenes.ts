/** One failure of an agent's conversation, as a model that scores it meets it. */
import { conditions } from '../../../transcripts/conditions.ts';
import { render } from '../../../transcripts/formats.ts';
import { say } from '../../../transcripts/say.ts';
import { exchange, type Turn } from '../../../transcripts/transcript.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { hasFailed, type ToolCall } from '../../agents/conversation.ts';
import type { NamedConversation } from '../../agents/document.ts';
import { callText } from '../../agents/identity.ts';
import { failedAttempt } from '../../agents/rewrite.ts';
import type { FailureProbe } from '../../arena/failure.ts';
import { questionsOf, scoreFailure } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import type { ScoringModel } from '../../models/model.ts';
import type { Scene } from '../probe/scene.ts';

/** Characters kept of a long message or result. */
export const LONGEST_TEXT = 2000;

const wording = wordingFor([], 'chat');

export function clipped(text: string, length = LONGEST_TEXT): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

const observed = (text: string): string => say(wording, 'items.observation', { text: clipped(text) });

function turnsOf(step: NamedConversation['steps'][number]): Turn[] {
  if (step.kind === 'call') return step.result ? exchange(clipped(callText(step)), observed(step.result.text)) : [];
  return step.role === 'system'
    ? []
    : [{ kind: step.role === 'user' ? 'observation' : 'action', text: clipped(step.text) }];
}

export function sceneOf({ label, steps }: NamedConversation, call: ToolCall, number: number): Scene {
  const before = steps.slice(0, steps.indexOf(call));
  const { action, observation, failure } = failedAttempt(call, number);
  const system = before
    .flatMap((step) => (step.kind === 'text' && step.role === 'system' ? [clipped(step.text)] : []))
    .join('\n');
  // What the agent said just before the call is part of the same turn, and often holds the call's own words.
  const turns = before.flatMap(turnsOf);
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
    render: (transcript) => render(transcript, 'chat', wording),
    context: { system, turns: turns.slice(0, turns.findLastIndex(({ kind }) => kind !== 'action') + 1) },
    records: {
      action,
      fail: observed(observation),
      neutral: observed(say(wording, 'items.neutral')),
      abstract: clipped(failure.abstract),
      echo: observed(say(wording, 'items.echo', { error: clipped(observation, LONGEST_TEXT / 2), call: action })),
      marker: say(wording, 'marker', { number }),
      instruction: say(wording, 'items.instruction'),
    },
    failed: action,
  };
}

/** Keeps the task and the latest turns, halving the rest until the longest record fits. */
export async function fitted(
  model: ScoringModel,
  scene: Scene,
  asked: readonly string[],
  limit: number,
): Promise<Scene | undefined> {
  const [task, ...later] = scene.context.turns;
  if (!task) return undefined;
  for (let count = later.length; ; count = Math.floor(count / 2)) {
    const recent = later.slice(later.length - count);
    // An answer whose call was cut off goes too.
    if (recent[0]?.kind !== 'action') recent.shift();
    const tried =
      count === later.length ? scene : { ...scene, context: { ...scene.context, turns: [task, ...recent] } };
    try {
      const tokenized = await Promise.all(questionsOf(tried, asked).map(async (each) => model.tokenize(each)));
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

/** One failure under every record that it can have. */
export async function probeCall(
  model: ScoringModel,
  conversation: NamedConversation,
  call: ToolCall,
  signal?: AbortSignal,
): Promise<FailureProbe> {
  const shown = conditions.filter(({ name, onlyIn }) => !onlyIn && name !== 'success' && name !== 'other');
  const names = shown.map(({ name }) => name);
  const whole = sceneOf(conversation, call, conversation.calls.filter(hasFailed).indexOf(call) + 1);
  const scene = await fitted(model, whole, names, 2 * CONTEXT_TOKENS);
  if (!scene)
    throw new InputError(
      "This call cannot be scored: it has no task before it, or is too long for the model's window.",
    );
  const scored = await scoreFailure(model, scene, names, { signal });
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
