/** How messages are fitted to a chat template, whoever renders it. No text is lost, and any change is said. */
import { InputError } from '../../core/errors.ts';
import { type Message, type Tool, type ToolCall, toolCall } from '../../core/message.ts';
import { argumentsOf, type Chat, callsInText, oneCallATurn, resultsInText, toolsInText } from './tools.ts';

/** The template will not take these messages, and is not at fault. */
export class TemplateRefusal extends InputError {
  constructor(reason: string) {
    super(`The model's chat template refuses these messages: ${reason}`);
  }
}

export interface Change {
  make(chat: Chat): Chat;
  notice: string;
}

function mergeRuns({ messages, tools }: Chat): Chat {
  const merged: Message[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role !== message.role || last.role === 'tool' || last.tool_calls?.length) merged.push(message);
    else merged[merged.length - 1] = { ...message, content: `${last.content}\n\n${message.content}` };
  }
  return { messages: merged, tools };
}

function systemAsUser({ messages, tools }: Chat): Chat {
  const asUser = messages.map((each): Message => (each.role === 'system' ? { ...each, role: 'user' } : each));
  return mergeRuns({ messages: asUser, tools });
}

const MERGE: Change = {
  make: mergeRuns,
  notice: 'The chat template does not take two turns of one role in a row, so such turns are joined by a blank line.',
};
const SYSTEM_AS_USER: Change = {
  make: systemAsUser,
  notice: "The chat template refuses or drops a system turn, so its text is put into the user's turn.",
};
const ONE_CALL: Change = {
  make: oneCallATurn,
  notice: 'The chat template takes a tool call only alone in its turn, so each call is given a turn of its own.',
};
const TOOLS: Change = {
  make: toolsInText,
  notice: 'The chat template refuses or drops the list of tools, so it is written as plain text in the system turn.',
};
export const CALLS: Change = {
  make: callsInText,
  notice: 'The chat template refuses or drops tool calls, so they are written as plain text.',
};
const RESULTS: Change = {
  make: resultsInText,
  notice: "The chat template refuses or drops the role tool, so results are written as plain text in the user's turn.",
};

const FOR_TOOLS = [[], [ONE_CALL], [TOOLS], [CALLS], [TOOLS, CALLS], [CALLS, RESULTS], [TOOLS, CALLS, RESULTS]];

/** The first that the template takes whole is used. */
const ARRANGEMENTS = FOR_TOOLS.flatMap((changes) => [changes, [...changes, MERGE], [...changes, SYSTEM_AS_USER]]);

export function arrange(chat: Chat, changes: Change[]): Chat {
  let arranged = chat;
  for (const { make } of changes) arranged = make(arranged);
  return arranged;
}

const MARK = /mark\d+_/g;

/** An arrangement is tried on these, because a template may rightly edit a real text, as SmolLM3's takes out "/no_think". */
export function standInsFor({ messages, tools }: Chat): Chat {
  let marks = 0;
  const mark = (): string => `mark${marks++}_`;
  const forCall = (call: ToolCall): ToolCall => {
    const written = typeof argumentsOf(call) === 'string' ? mark() : JSON.stringify({ text: mark() });
    return toolCall(mark(), written, call.id);
  };
  const forMessage = ({ role, content, tool_calls: calls, tool_call_id }: Message): Message => {
    if (!calls?.length) return { role, content: mark(), tool_call_id };
    return { role, content: content && mark(), tool_calls: calls.map(forCall) };
  };
  const parameters = { type: 'object', properties: { text: { type: 'string', description: 'A text.' } } };
  const tool: Tool = { type: 'function', function: { name: mark(), description: 'A tool.', parameters } };
  return { messages: messages.map(forMessage), tools: tools?.length ? [tool] : undefined };
}

export interface Fit {
  changes: Change[];
  /** What the template made of the stand-ins. */
  text: string;
}

export async function fit(standIns: Chat, render: (chat: Chat) => Promise<string>): Promise<Fit> {
  const marks = JSON.stringify(standIns).match(MARK) ?? [];
  const tried = new Set<string>();
  let refusal = new TemplateRefusal('it leaves one of them out');
  for (const changes of ARRANGEMENTS) {
    const arranged = arrange(standIns, changes);
    // A change that has nothing to act on repeats an earlier arrangement.
    if (tried.has(JSON.stringify(arranged))) continue;
    tried.add(JSON.stringify(arranged));
    try {
      const text = await render(arranged);
      const shown = new Set(text.match(MARK));
      if (marks.every((mark) => shown.has(mark))) return { changes, text };
    } catch (error) {
      if (!(error instanceof TemplateRefusal)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}
