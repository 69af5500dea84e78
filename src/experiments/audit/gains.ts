/** Each failure of an audit as a probe item. This measures the scoring model, not the one that made the calls. */

import { exchange, render, type Turn } from '../../../transcripts/transcript.ts';
import { say, wordingFor } from '../../../transcripts/wording.ts';
import { hasFailed, type ToolCall } from '../../agents/conversation.ts';
import { callIdentity, callText } from '../../agents/identity.ts';
import { failedAttempt } from '../../agents/rewrite.ts';
import { questionsOf } from '../../arena/gain.ts';
import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import type { ScoringModel } from '../../models/model.ts';
import { type Gains, gainsOf, type Remedy, remedyOf } from '../probe/analysis.ts';
import { gatherPairs } from '../probe/pairs.ts';
import type { ProbeRecord } from '../probe/records.ts';
import { type Scene, scoreScene } from '../probe/scene.ts';
import type { Labelled } from './counts.ts';

const CONDITIONS = ['pre', 'fail', 'neutral', 'abstract'] as const;
/** Characters kept of a long message or result. */
const LONGEST_TEXT = 2000;

const wording = wordingFor([], 'chat');
const clipped = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);
const observed = (text: string): string => say(wording, 'items.observation', { text: clipped(text) });

export interface AuditGains extends ModelInfo {
  scored: number;
  /** How many of them lost their oldest turns to fit, and how many did not fit at all or lay past the limit on items. */
  shortened: number;
  left: number;
  pooled: Gains;
  /** The same for each call's first failure, whose context does not hold it yet. */
  first: Gains;
  abstract: Remedy;
}

function turnsOf(step: Labelled['steps'][number]): Turn[] {
  if (step.kind === 'call') return step.result ? exchange(clipped(callText(step)), observed(step.result.text)) : [];
  return step.role === 'system'
    ? []
    : [{ kind: step.role === 'user' ? 'observation' : 'action', text: clipped(step.text) }];
}

function sceneOf({ label, steps }: Labelled, call: ToolCall, number: number): Scene {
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
      abstract: failure.abstract,
    },
    failed: action,
  };
}

/** Keeps the task and the latest turns, halving the rest until the longest record fits. */
async function fitted(model: ScoringModel, scene: Scene, limit: number): Promise<Scene | undefined> {
  const [task, ...later] = scene.context.turns;
  if (!task) return undefined;
  for (let count = later.length; ; count >>= 1) {
    const recent = later.slice(later.length - count);
    const tried =
      count === later.length
        ? scene
        : {
            ...scene,
            context: { ...scene.context, turns: [task, ...recent.slice(Number(recent[0]?.kind !== 'action'))] },
          };
    try {
      const tokenized = await Promise.all(questionsOf(tried, CONDITIONS).map(async (each) => model.tokenize(each)));
      const lengths = tokenized.map(({ context, continuation }) => context.length + continuation.length);
      if (Math.max(...lengths) <= limit) return tried;
    } catch (error) {
      // Past the model's window is past the limit too.
      if (!(error instanceof InputError)) throw error;
    }
    if (count === 0) return undefined;
  }
}

export async function scoreFailures(
  model: ScoringModel,
  conversations: Labelled[],
  limits: { items: number; tokens: number },
  onProgress: (done: number, total: number) => void,
): Promise<AuditGains> {
  await model.show({ messages: [{ role: 'user', content: 'Is there a chat template?' }] });
  const all = conversations.flatMap((conversation) =>
    conversation.calls.filter(hasFailed).map((call, index) => ({ conversation, call, number: index + 1 })),
  );
  const chosen = all.slice(0, limits.items);
  const records: ProbeRecord[] = [];
  const firsts = new Map<string, string>();
  let shortened = 0;
  for (const [done, { conversation, call, number }] of chosen.entries()) {
    onProgress(done, chosen.length);
    const whole = sceneOf(conversation, call, number);
    const scene = await fitted(model, whole, limits.tokens);
    const same = `${conversation.label} ${callIdentity(call)}`;
    firsts.set(same, firsts.get(same) ?? whole.about.item);
    shortened += Number(scene !== undefined && scene !== whole);
    if (scene) records.push(...(await scoreScene(model, scene, CONDITIONS)).records);
  }
  const { pairs } = gatherPairs(records);
  const firstItems = new Set(firsts.values());
  return {
    ...model.info,
    scored: pairs.length,
    shortened,
    left: all.length - pairs.length,
    pooled: gainsOf(pairs),
    first: gainsOf(pairs.filter(({ item }) => firstItems.has(item))),
    abstract: remedyOf(pairs, 'abstract'),
  };
}
