/** Cline's and Roo Code's `api_conversation_history.json`. A call is XML in a reply, and its result is text in the user's turn. */
import { type JsonObject, objectsIn } from '../json.ts';
import { readAnthropicMessage } from './anthropic.ts';
import { type AgentFormat, callOf, type Piece, said, textOf } from './format.ts';

const RESULT_HEADING = /^\[(\w+)(?: .{0,2000}?)?\] Result:\s*/s;

/** What Cline adds to a turn of its own accord. */
const ADDED = /^\s*(<environment_details>|# (task_progress|TODO LIST)|\[ERROR\] You did not use a tool)/i;

/** These are answered by the user, and not by a tool. */
const ASKS_THE_USER = /^(attempt_completion|ask_followup_question|plan_mode_respon\w+)$/;

/** The elements that a text holds at its top. Their contents are not escaped, so this is no job for an XML parser. */
function elementsIn(text: string): { name: string; inner: string; start: number }[] {
  const elements = [];
  const unclosed = new Set<string>();
  const opening = /<([a-z][a-z_]{1,40})>/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const [, name] = match;
    const end = unclosed.has(name) ? -1 : text.indexOf(`</${name}>`, opening.lastIndex);
    if (end < 0) unclosed.add(name);
    else {
      elements.push({ name, inner: text.slice(opening.lastIndex, end).trim(), start: match.index });
      opening.lastIndex = end;
    }
  }
  return elements;
}

/** Only the first tool of a reply is run. Every tool's name has an underscore. */
function readReply(message: JsonObject, text: string): Piece[] {
  const tool = elementsIn(text).find(({ name }) => name.includes('_'));
  if (!tool || ASKS_THE_USER.test(tool.name)) return said(message, 'assistant', text);
  const parameters = Object.fromEntries(elementsIn(tool.inner).map(({ name, inner }) => [name, inner]));
  return [
    ...said(message, 'assistant', text.slice(0, tool.start).trim()),
    ...callOf(message, undefined, tool.name, parameters),
  ];
}

function resultOf(source: JsonObject, headed: string): Piece {
  const text = headed.replace(RESULT_HEADING, '');
  const isError = /^The tool execution failed/.test(text) || undefined;
  return { kind: 'result', source, text: text.replace(/^Command executed\.\s*(Output:\s*)?/, ''), isError };
}

function readAnswer(message: JsonObject, awaitsResult: boolean): Piece[] {
  const pieces = readAnthropicMessage(message).filter((piece) => piece.kind !== 'text' || !ADDED.test(piece.text));
  if (pieces.some(({ kind }) => kind === 'result'))
    return pieces.map((piece) =>
      piece.kind === 'result' ? { ...resultOf(piece.source, piece.text), id: piece.id } : piece,
    );
  const text = pieces.map((piece) => (piece.kind === 'text' ? piece.text : '')).join('\n');
  return awaitsResult && RESULT_HEADING.test(text) ? [resultOf(message, text)] : pieces;
}

/** Later versions make native calls, whose results may still be text. */
function read(messages: JsonObject[]): Piece[] {
  let awaitsResult = false;
  return messages.flatMap((message) => {
    if (message.role !== 'assistant') return readAnswer(message, awaitsResult);
    const isNative = objectsIn(message.content).some(({ type }) => type === 'tool_use');
    const pieces = isNative ? readAnthropicMessage(message) : readReply(message, textOf(message.content));
    awaitsResult = pieces.some(({ kind }) => kind === 'call');
    return pieces;
  });
}

export const cline: AgentFormat = {
  name: 'Cline',
  recognizes: ({ role, content }) => role === 'user' && RESULT_HEADING.test(textOf(content)),
  read,
};
