/** For a model that cannot be scored: its next reply at a recorded failure, under one remedy. No call is run. */
import type { Harness } from '../../../harnesses/harness.ts';
import { isObject, jsonIn, objectOrEmpty } from '../../agents/json.ts';
import { Ledger } from '../../agents/repeats.ts';
import { aroundFailure } from '../../arena/gain.ts';
import type { ServerCall } from '../../core/events.ts';
import type { Reply, Tool, ToolCall } from '../../core/message.ts';
import type { Model } from '../../models/model.ts';
import { totalCalls } from '../calls.ts';
import type { Scene } from '../probe/scene.ts';
import type { NextCall } from './records.ts';

/** Enough for the longest call that an item holds. */
const MAX_TOKENS = 1024;

/** Under `abstract` a model may copy the call with no arguments, which differs from the failed one and is no better. */
function fitsATool({ function: { name, arguments: text } }: ToolCall, tools: Tool[]): boolean {
  const tool = tools.find((each) => each.function.name === name);
  const given = jsonIn(text.trim() || '{}');
  if (!tool || !isObject(given)) return false;
  const { required } = objectOrEmpty(tool.function.parameters);
  return !Array.isArray(required) || required.every((key) => Object.hasOwn(given, key));
}

/** Of several calls, the worst decides. */
function judged({ calls }: Reply, { history, failed, correct }: Scene): Pick<NextCall, 'next' | 'isCorrection'> {
  const ledger = new Ledger();
  ledger.failed((failed as ToolCall).function, history.steps[history.steps.length - 1].result);
  const correction = typeof correct === 'object' ? ledger.keyOf(correct.function) : undefined;
  const isCorrection = correction ? calls.some((call) => ledger.keyOf(call.function) === correction) : undefined;
  if (calls.length === 0) return { next: 'no call', isCorrection };
  if (calls.some((call) => ledger.repeatedBy(call.function))) return { next: 'repeat', isCorrection };
  const allFit = calls.every((call) => fitsATool(call, history.start.tools ?? []));
  return { next: allFit ? 'new call' : 'malformed', isCorrection };
}

/** The scene has native calls and tools. Undefined where its failure lacks the remedy's trace. */
export async function sampleNextCall(
  model: Model,
  scene: Scene,
  remedy: Harness,
  { temperature, seed }: { temperature: number; seed: number },
): Promise<NextCall | undefined> {
  const prompt = (await aroundFailure(scene, remedy))?.after;
  if (!prompt) return undefined;
  const made: ServerCall[] = [];
  const tokens = model.generate(prompt, {
    maxTokens: MAX_TOKENS,
    temperature,
    seed: [seed, scene.about.item],
    constraint: remedy.mustCall ? { kind: 'calls', required: true } : undefined,
    onCall: (call) => made.push(call),
  });
  let step = await tokens.next();
  while (!step.done) step = await tokens.next();
  const reply = step.value as Reply;
  return { position: scene.about.position, reply: reply.written, ...judged(reply, scene), calls: totalCalls(made) };
}
