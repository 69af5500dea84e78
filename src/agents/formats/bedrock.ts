/** Amazon Bedrock's Converse messages. A block has no `type`: its one key names its kind. */
import { asText, isObject, type JsonObject, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, type Piece, readContent } from './format.ts';

const IGNORED = [
  'image',
  'document',
  'video',
  'audio',
  'guardContent',
  'cachePoint',
  'reasoningContent',
  'citationsContent',
  'searchResult',
];

function readBlock(block: JsonObject): Piece[] | undefined {
  const { toolUse: call, toolResult: source } = block;
  if (isObject(call)) return callOf(call, call.toolUseId, call.name, call.input);
  if (!isObject(source)) return IGNORED.some((key) => key in block) ? [] : undefined;
  const text = objectsIn(source.content)
    .map((part) => asText(part.text ?? part.json))
    .join('\n');
  return [{ kind: 'result', source, id: source.toolUseId, text, isError: source.status === 'error' || undefined }];
}

export const bedrock: AgentFormat = {
  name: 'Bedrock Converse',
  recognizes: ({ content }) => objectsIn(content).some(({ toolUse, toolResult }) => isObject(toolUse ?? toolResult)),
  read: (messages) => messages.flatMap((message) => readContent(message, message.role, message.content, readBlock)),
};
