/** A conversation as a start and a list of steps, which is what a harness and a scoring model take. */
import { callFailure } from '../../transcripts/calls.ts';
import type { History, Start, Step } from '../../transcripts/history.ts';
import { say, type Wording } from '../../transcripts/say.ts';
import { wordingFor } from '../../transcripts/wording.ts';
import { type Message, madeUpCallId, type Tool, type ToolCall, toolCall } from '../core/message.ts';
import { type AgentCall, type Conversation, conversationsOf, hasFailed, piecesOf } from './conversation.ts';
import { withoutEchoes } from './echoes.ts';
import { kindInWords, toolName } from './failure.ts';
import { openaiChat } from './formats/chat.ts';
import { callText } from './identity.ts';
import { asText, isObject, type JsonObject, jsonIn, restoreOddValues } from './json.ts';
import { numberedCalls } from './repeats.ts';

/** Its id is its call's place among the conversation's calls. A call with no result is no step. */
export interface CallStep extends Step {
  call: ToolCall;
  said: Message[];
}

export interface CallHistory extends History {
  steps: CallStep[];
}

/** The sentences that a failed call's traces are made of. */
export function callWording(changes?: Wording): Wording {
  const isUsed = (key: string): boolean => /^(marker|items\.(abstract|echo|instruction|neutral))$/.test(key);
  return Object.fromEntries(Object.entries(wordingFor([], 'chat', changes)).filter(([key]) => isUsed(key)));
}

/** A longer value is a text, such as a file's contents, and its beginning names it. */
const LONGEST_VALUE = 200;
const MOST_KEYS = 12;

function valueInWords(value: unknown): string {
  const characters = [...restoreOddValues(JSON.stringify(value))];
  return characters.length > LONGEST_VALUE ? `${characters.slice(0, LONGEST_VALUE).join('')}…` : characters.join('');
}

/** As `read with path "a.txt"`. It tells one try from another, and leaves no call to copy. */
function triedInWords(name: string, given: string): string {
  if (!given.trim()) return toolName(name);
  const parsed = jsonIn(given, true) ?? given.trim();
  const values = isObject(parsed)
    ? Object.entries(parsed).map(([key, value]) => `${key} ${valueInWords(value)}`)
    : [valueInWords(parsed)];
  if (values.length === 0) return toolName(name);
  return `${toolName(name)} with ${values.slice(0, MOST_KEYS).join(', ')}${values.length > MOST_KEYS ? ', …' : ''}`;
}

/** All that can be said of a failed call. `number` counts the conversation's failures, from 1. */
export function failureTexts(
  { call, action, result }: Pick<CallStep, 'call' | 'action' | 'result'>,
  number: number,
  wording: Wording,
): Record<'error' | 'abstract' | 'echo' | 'neutral', string> {
  const { name, arguments: given } = call.function;
  const own = withoutEchoes(result, given);
  const description = `${triedInWords(name, given)}: ${/\p{L}/u.test(own) ? own : kindInWords(result)}`;
  return {
    error: result,
    abstract: say(wording, 'items.abstract', { number, description }),
    echo: say(wording, 'items.echo', { error: result, call: action }),
    neutral: say(wording, 'items.neutral'),
  };
}

function nativeCall({ id, name, arguments: given }: AgentCall, number: number): ToolCall {
  return toolCall(name, given, asText(id ?? '') || madeUpCallId(number));
}

/** The steps have no `failure` yet. The system prompt is all the system said before the first call. */
export function historyOf({ parts, tools = [] }: Conversation & { tools?: Tool[] }, wording: Wording): CallHistory {
  const start: Start = { system: '', instruction: say(wording, 'items.instruction') };
  if (tools.length > 0) start.tools = tools;
  const steps: CallStep[] = [];
  let said: Message[] = [];
  let number = 0;
  let decision = 0;
  for (const part of parts) {
    if (part.kind === 'call') {
      number++;
      if (!part.result) continue;
      const parallel = part.decision === decision && said.length === 0;
      const call = nativeCall(part, number);
      steps.push({ id: number, said, action: callText(part), call, parallel, result: part.result.text });
      decision = part.decision;
      said = [];
    } else if (part.role === 'system' && number === 0) start.system += (start.system && '\n') + part.text;
    else {
      // Few templates take a system turn that comes late, or two turns of one role.
      const role = part.role === 'assistant' ? 'assistant' : 'user';
      const before = said.at(-1)?.role === role ? `${said.pop()?.content}\n` : '';
      said.push({ role, content: before + part.text });
    }
  }
  if (steps[0]?.said[0]?.role === 'user') start.task = steps[0].said.shift()?.content;
  return { start, steps };
}

/** Of OpenAI's chat messages. */
export function historyOfMessages(messages: JsonObject[], tools: Tool[] | undefined, wording: Wording): CallHistory {
  const [conversation] = conversationsOf(piecesOf(messages, openaiChat), openaiChat, {});
  return historyOf({ ...conversation, tools }, wording);
}

/** An ending's `{failed}` names at most so many calls. */
const MOST_NAMED = 10;

/** The history with each failed step's `failure`. That depends on the step and on those before it, and on none after. */
export function withFailures({ start, steps }: CallHistory, conversation: Conversation, wording: Wording): CallHistory {
  const seen = numberedCalls(conversation, {});
  let failedHere = { state: 0, calls: [] as { key: string; action: string }[] };
  let number = 0;
  return {
    start,
    steps: steps.map((step) => {
      const { call, key, state } = seen[step.id - 1];
      if (!hasFailed(call)) return step;
      const others = state === failedHere.state ? failedHere.calls.filter((each) => each.key !== key) : [];
      failedHere = { state, calls: [...others, { key, action: step.action }].slice(-MOST_NAMED) };
      number++;
      const named = failedHere.calls.map(({ action }) => action).join(', ');
      const failed = { call: named, number, ...failureTexts(step, number, wording) };
      return { ...step, failure: callFailure(failed, wording) };
    }),
  };
}
