/** Amazon Bedrock's Converse messages. A block has no `type`: its one key names its kind. */
import { asText, type Item, isItem, itemsIn } from '../json.ts';
import { callOf, type Format, type Piece, readContent } from './format.ts';

const QUIET = [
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

function readBlock(block: Item): Piece[] | undefined {
  const { toolUse: call, toolResult: source } = block;
  if (isItem(call)) return callOf(call, call.toolUseId, call.name, call.input);
  if (!isItem(source)) return QUIET.some((key) => key in block) ? [] : undefined;
  const text = itemsIn(source.content)
    .map((part) => asText(part.text ?? part.json))
    .join('\n');
  return [{ kind: 'result', source, id: source.toolUseId, text, isError: source.status === 'error' || undefined }];
}

export const bedrock: Format = {
  name: 'Bedrock Converse',
  recognizes: ({ content }) => itemsIn(content).some(({ toolUse, toolResult }) => isItem(toolUse ?? toolResult)),
  read: (messages) => messages.flatMap((message) => readContent(message, message.role, message.content, readBlock)),
};
