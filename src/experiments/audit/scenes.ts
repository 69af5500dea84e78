/** One failure of an agent's conversation, as a model that scores it meets it. */
import type { Harness } from '../../../harnesses/harness.ts';
import { conditionsNamed } from '../../../harnesses/listed.ts';
import { callFailure } from '../../../transcripts/calls.ts';
import { type AgentCall, hasFailed } from '../../agents/conversation.ts';
import { type CallHistory, callWording, failureTexts, historyOf } from '../../agents/history.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import type { FailureProbe } from '../../arena/failure.ts';
import { questionsOf, scoreFailure } from '../../arena/gain.ts';
import { afterLastStep, whyOf } from '../../arena/why.ts';
import { InputError } from '../../core/errors.ts';
import type { Why } from '../../core/events.ts';
import type { ScoringModel } from '../../models/model.ts';
import type { Scene } from '../probe/scene.ts';
import { type Cut, type Room, requestFor, shrinkingRooms } from './cuts.ts';

const wording = callWording();

export interface AgentFailure {
  conversation: NamedConversation;
  call: AgentCall;
  history: CallHistory;
  /** Its step's place in the history, from 0, and its own among the conversation's failures, from 1. */
  place: number;
  number: number;
}

export function failuresOf(conversation: NamedConversation): AgentFailure[] {
  const history = historyOf(conversation, wording);
  const failures: AgentFailure[] = [];
  for (const [place, { id }] of history.steps.entries()) {
    const call = conversation.calls[id - 1];
    if (hasFailed(call)) failures.push({ conversation, call, history, place, number: failures.length + 1 });
  }
  return failures;
}

export interface CutScene extends Scene {
  cuts: Cut[];
}

function sceneOf({ conversation: { label }, history, place, number }: AgentFailure, room: Room): CutScene {
  const { start, steps, cuts } = requestFor(history, place, room);
  const last = steps[steps.length - 1];
  const failure = callFailure({ call: last.action, number, ...failureTexts(last, number, wording) }, wording);
  const item = `${label} ${number}`;
  return {
    about: {
      format: 'chat',
      game: 'audit',
      notation: 'call',
      item,
      position: label,
      source: 'audit',
      verdict: 'failed',
    },
    wording,
    history: { start, steps: steps.with(-1, { ...last, failure }) },
    failed: last.call,
    cuts,
  };
}

/** No text has so many characters to a token, so a longer one need not be tokenized. */
const MOST_CHARACTERS = 20;

async function fits(model: ScoringModel, scene: Scene, asked: readonly Harness[], limit: number): Promise<boolean> {
  for (const question of await questionsOf(scene, asked)) {
    if (JSON.stringify(question.prompt).length > MOST_CHARACTERS * limit) return false;
    try {
      const { context, continuation } = await model.tokenize(question);
      if (context.length + continuation.length > limit) return false;
    } catch (error) {
      // Past the model's window is past the limit too.
      if (!(error instanceof InputError)) throw error;
      return false;
    }
  }
  return true;
}

/** The least cut request in which the longest trace fits. */
export async function fittedScene(
  model: ScoringModel,
  failure: AgentFailure,
  asked: readonly Harness[],
  limit: number,
): Promise<CutScene | undefined> {
  // Every call takes a token at least.
  for (const room of shrinkingRooms(Math.min(failure.place, limit))) {
    const scene = sceneOf(failure, room);
    const { start, steps } = scene.history;
    if (start.task === undefined && steps.length === 1 && !steps[0].said?.length) return undefined;
    if (await fits(model, scene, asked, limit)) return scene;
  }
  return undefined;
}

const CONTEXT_TOKENS = 4096;

/** The call's failure, cut to fit under these traces, and how the screen names it. */
async function sceneOfCall(
  model: ScoringModel,
  conversation: NamedConversation,
  call: AgentCall,
  asked: readonly Harness[],
): Promise<{ scene: CutScene; turn: number; text: string }> {
  const failure = failuresOf(conversation).find((each) => each.call === call);
  const scene = failure && (await fittedScene(model, failure, asked, CONTEXT_TOKENS));
  if (!scene)
    throw new InputError(
      "This call cannot be scored: it has no task before it, or is too long for the model's window.",
    );
  const text = scene.cuts.length > 0 ? `${call.name}, less ${scene.cuts.join(', ')}` : call.name;
  return { scene, turn: conversation.calls.indexOf(call) + 1, text };
}

/** One failure, with each part of the context that follows it hidden in turn. */
export async function whyOfCall(
  model: ScoringModel,
  conversation: NamedConversation,
  call: AgentCall,
  signal?: AbortSignal,
): Promise<Why> {
  const { scene, ...named } = await sceneOfCall(model, conversation, call, conditionsNamed(['fail']));
  return { ...named, ...(await whyOf(model, afterLastStep(scene.history, false), scene.failed, signal)) };
}

/** One failure under every trace that it can have. */
export async function probeCall(
  model: ScoringModel,
  conversation: NamedConversation,
  call: AgentCall,
  signal?: AbortSignal,
): Promise<FailureProbe> {
  const shown = conditionsNamed(['pre', 'fail', 'neutral', 'abstract', 'marker', 'instruction', 'echo', 'twice']);
  const { scene, ...named } = await sceneOfCall(model, conversation, call, shown);
  const scored = await scoreFailure(model, scene, shown, signal);
  return {
    ...named,
    scores: shown.map(({ name, summary }) => ({
      condition: name,
      summary: summary.replace('move', 'call'),
      score: scored.find(({ condition }) => condition === name)?.score,
    })),
  };
}
