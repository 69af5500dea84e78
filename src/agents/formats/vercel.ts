/** The Vercel AI SDK's `ModelMessage` list. Before version 5, `input` was `args` and `output` was `result`. */
import { asText, type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { notesOf, runsOf, surviving } from './editing.ts';
import { type AgentFormat, callOf, type Edit, type Piece, readContent, resultTextOf } from './format.ts';

function readResult(source: JsonObject): Piece[] {
  const { type, value = source.result, reason = '' } = objectOrEmpty(source.output);
  const result = { kind: 'result', source, id: source.toolCallId } as const;
  if (type === 'execution-denied') return [{ ...result, text: asText(reason), notRun: 'rejected' }];
  const isError = `${type}`.startsWith('error') || source.isError === true || undefined;
  return [{ ...result, text: type === 'content' ? resultTextOf(value) : asText(value), isError }];
}

/** A call that the provider ran has its result in the same, assistant's message. */
function readMessage(message: JsonObject): Piece[] {
  return readContent(message, message.role, message.content, (part) => {
    if (part.type === 'tool-call')
      return part.providerExecuted
        ? [{ kind: 'built-in' }]
        : callOf(part, part.toolCallId, part.toolName, part.input ?? part.args);
    if (part.type === 'tool-result') return message.role === 'assistant' ? [] : readResult(part);
    return `${part.type}`.startsWith('tool-approval') ? [] : undefined;
  });
}

const isThought = ({ type }: JsonObject): boolean => type === 'reasoning';

function withText(result: JsonObject, text: string): JsonObject {
  return 'output' in result ? { ...result, output: { type: 'error-text', value: text } } : { ...result, result: text };
}

function edit(messages: JsonObject[], edits: Map<JsonObject, Edit>): JsonObject[] {
  // A request for approval, and its answer, go with their call. One that still waits for its answer keeps its call.
  const parts = messages.flatMap(({ content }) => objectsIn(content));
  const requests = parts.filter(({ type }) => type === 'tool-approval-request');
  const answered = new Set(parts.filter(({ type }) => type === 'tool-result').map(({ toolCallId }) => toolCallId));
  const waiting = new Set(requests.map(({ toolCallId }) => toolCallId).filter((id) => !answered.has(id)));
  const own = new Map([...edits].filter(([part]) => !waiting.has(part.toolCallId)));
  const dropped = new Set([...own].filter(([, { drop }]) => drop).map(([part]) => part.toolCallId));
  const approvals = new Set(
    requests.filter(({ toolCallId }) => dropped.has(toolCallId)).map(({ approvalId }) => approvalId),
  );
  for (const part of parts) if (approvals.has(part.approvalId)) own.set(part, { drop: true });

  return runsOf(messages, (message, before) => message.role === 'tool' && before.role === 'tool').flatMap((run) => {
    const kept = run.flatMap((message) => {
      const given = objectsIn(message.content);
      if (!given.some((part) => own.has(part))) return [message];
      const content = surviving(given, own, withText);
      return content.every(isThought) ? [] : [{ ...message, content }];
    });
    const notes = notesOf(
      run.flatMap(({ content }) => objectsIn(content)),
      own,
    );
    return [...kept, ...notes.map((content) => ({ role: 'user', content }))];
  });
}

export const vercel: AgentFormat = {
  name: 'Vercel AI SDK',
  recognizes: ({ content }) => objectsIn(content).some(({ type }) => type === 'tool-call' || type === 'tool-result'),
  read: (messages) => messages.flatMap(readMessage),
  edit,
  isBoundThought: isThought,
};
