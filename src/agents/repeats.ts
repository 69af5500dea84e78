/**
 * The one definition of a repeat, for the audit and the guard: a call that has failed is made again, and nothing has
 * changed between. It is a loop once the repeat gets the same failure.
 */
import { type AgentCall, type Conversation, hasFailed, hasWorked } from './conversation.ts';
import { commandOf, type Effect, effectOf, writesBeforeItsEnd } from './effects.ts';
import { answerIdentity, callIdentity, failureIdentity, type ToolInvocation } from './identity.ts';
import { asText, jsonIn, objectOrEmpty } from './json.ts';
import { isRefusal } from './outcome.ts';

export interface RepeatOptions {
  /** More tools that change nothing. */
  readOnly?: string[];
  /** More keys of the arguments that are only a label. */
  ignoreKeys?: string[];
}

/** Keys in which a model says why it makes a call. */
const LABELS = ['thought', 'reasoning', 'explanation', 'task_progress', 'security_risk'];
/** These cannot change what a command does. To any other tool they may be an argument like the rest. */
const LABELS_OF_A_COMMAND = [...LABELS, 'description', 'justification', 'reason', 'summary'];

const labelsOf = (call: ToolInvocation): string[] => (commandOf(call) === undefined ? LABELS : LABELS_OF_A_COMMAND);

/** A label matters after all if the error names its key. */
function namesALabel(error: string, call: ToolInvocation): boolean {
  const given = objectOrEmpty(jsonIn(asText(call.arguments)));
  const words = error.replace(/["']\w+["']\s?:/g, '');
  return labelsOf(call).some(
    (key) => key in given && new RegExp(`\\b${key}\\b(?!:| info)|(invalid|missing|bad) ${key}`, 'i').test(words),
  );
}

/** One call's failures in one way, with nothing changed between. It is the same object for as long as that goes on. */
export interface Streak {
  error: string;
  /** The error without its ids, times and durations. */
  answer: string;
  times: number;
}

/** What has failed and what has been read since the last change. */
export class Ledger {
  /** It goes up whenever the world may have changed. */
  state = 0;
  /** These two hold what has happened in this state. */
  private readonly streaks = new Map<string, Streak>();
  private readonly answers = new Map<string, string>();
  private readonly everFailed = new Set<string>();

  constructor(private readonly options: RepeatOptions = {}) {}

  effectOf(call: ToolInvocation): Effect {
    return this.options.readOnly?.includes(call.name) ? 'reads' : effectOf(call);
  }

  private labelled(call: ToolInvocation): string {
    return callIdentity(call, this.options.ignoreKeys);
  }

  /** Equal for the same call. Its labels are left out, unless the `error` that it got shows that they matter. */
  keyOf(call: ToolInvocation, error = ''): string {
    if (error && namesALabel(error, call)) return this.labelled(call);
    return callIdentity(call, [...labelsOf(call), ...(this.options.ignoreKeys ?? [])]);
  }

  /** The failure that this call would repeat. */
  repeatedBy(call: ToolInvocation): Streak | undefined {
    return this.streaks.get(this.labelled(call)) ?? this.streaks.get(this.keyOf(call));
  }

  changed(): void {
    this.state++;
    this.streaks.clear();
    this.answers.clear();
  }

  failed(call: ToolInvocation, error: string): Streak {
    const last = this.repeatedBy(call);
    const answer = failureIdentity(error);
    // The guard's refusal stands for the failure that the call last had.
    if (last && (last.answer === answer || isRefusal(error))) {
      last.times++;
      return last;
    }
    const key = this.keyOf(call, error);
    if (!this.everFailed.has(key) && writesBeforeItsEnd(call)) this.changed();
    this.everFailed.add(key);
    const streak = { error, answer, times: 1 };
    this.streaks.set(key, streak);
    return streak;
  }

  /**
   * A call that writes is a change. So is a read whose answer differs from its last one. A call of unknown effect is a
   * change, unless it has already given this answer in this state.
   */
  succeeded(call: ToolInvocation, result: string): void {
    const key = this.keyOf(call);
    const effect = this.effectOf(call);
    const answer = answerIdentity(result);
    const last = this.answers.get(key);
    if (effect === 'writes' || (last === undefined ? effect === 'unknown' : last !== answer)) this.changed();
    this.answers.set(key, answer);
    this.streaks.delete(key);
    this.streaks.delete(this.labelled(call));
  }
}

/** A call, as loops see it. */
export interface NumberedCall {
  call: AgentCall;
  /** Its place among the conversation's calls, from 1. */
  number: number;
  /** Equal for the same call, for the same answer, and for calls with nothing changed between. */
  key: string;
  answer: string;
  state: number;
  streak?: Streak;
  /** These count what came before it. */
  successes: number;
  userTurns: number;
}

/** What an agent's own program puts into the user's turn, beside a result. */
const NOT_THE_USER = /^\s*<(system-reminder|environment_details)>/;

export const isFromTheUser = ({ role, text }: { role: string; text: string }): boolean =>
  role === 'user' && !NOT_THE_USER.test(text);

/** `ledger` is left as it stands after the last call. */
export function numberedCalls(
  { parts }: Conversation,
  options: RepeatOptions,
  ledger = new Ledger(options),
): NumberedCall[] {
  const seen: NumberedCall[] = [];
  const counts = { successes: 0, userTurns: 0 };
  let lastSaid = '';
  function userSpoke(): void {
    counts.userTurns++;
    ledger.changed();
  }
  for (const part of parts) {
    if (part.kind === 'text') {
      if (!isFromTheUser(part)) continue;
      // The same words again, such as "Continue.", bring nothing new.
      if (part.text !== lastSaid) userSpoke();
      lastSaid = part.text;
      continue;
    }
    const text = part.result?.text ?? '';
    const streak = hasFailed(part) ? ledger.failed(part, text) : undefined;
    const key = ledger.keyOf(part, streak?.error);
    const answer = streak?.answer ?? answerIdentity(text);
    seen.push({ call: part, number: seen.length + 1, key, answer, state: ledger.state, streak, ...counts });
    if (part.outcome === 'rejected') userSpoke();
    // With no result in the file, a call may still have run.
    if (part.outcome === 'unknown' && ledger.effectOf(part) !== 'reads') ledger.changed();
    if (hasWorked(part)) {
      counts.successes++;
      ledger.succeeded(part, text);
    }
  }
  return seen;
}
