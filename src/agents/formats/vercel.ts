/** The Vercel AI SDK's `ModelMessage` list. Before version 5, `input` was `args` and `output` was `result`. */
import { asText, type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { surviving, withText } from './editing.ts';
import { type AgentFormat, callOf, type Piece, readContent, resultTextOf, type SourceEdits } from './format.ts';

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

/** Other makers' reasoning is tied to the call that follows it, and must stay. */
function isBoundThought(part: JsonObject): boolean {
  const { anthropic, bedrock } = objectOrEmpty(part.providerOptions);
  return isThought(part) && (anthropic ?? bedrock) !== undefined;
}

function withNewOutput(result: JsonObject, text: string): JsonObject {
  if (!('output' in result)) return { ...result, result: text };
  const output = objectOrEmpty(result.output);
  const changed =
    output.type === 'content' ? { value: withText(output.value, text) } : { type: 'error-text', value: text };
  return { ...result, output: { ...output, ...changed } };
}

function edit(messages: JsonObject[], edits: SourceEdits): JsonObject[] {
  // A request for approval, and its answer, go with their call. One that still waits for its answer keeps its call.
  const parts = messages.flatMap(({ content }) => objectsIn(content));
  const requests = parts.filter(({ type }) => type === 'tool-approval-request');
  const answered = new Set(parts.filter(({ type }) => type === 'tool-result').map(({ toolCallId }) => toolCallId));
  const waiting = new Set(requests.map(({ toolCallId }) => toolCallId).filter((id) => !answered.has(id)));
  const own = new Map([...edits].filter(([part]) => !waiting.has(part.toolCallId)));
  const dropped = new Set([...own].filter(([, each]) => each === 'drop').map(([part]) => part.toolCallId));
  const approvals = new Set(
    requests.filter(({ toolCallId }) => dropped.has(toolCallId)).map(({ approvalId }) => approvalId),
  );
  for (const part of parts) if (approvals.has(part.approvalId)) own.set(part, 'drop');

  return messages.flatMap((message) => {
    const given = objectsIn(message.content);
    if (!given.some((part) => own.has(part))) return [message];
    const content = surviving(given, own, withNewOutput);
    return content.every(isThought) ? [] : [{ ...message, content }];
  });
}

export const vercel: AgentFormat = {
  name: 'Vercel AI SDK',
  recognizes: ({ content }) => objectsIn(content).some(({ type }) => type === 'tool-call' || type === 'tool-result'),
  read: (messages) => messages.flatMap(readMessage),
  edit,
  isBoundThought,
};
