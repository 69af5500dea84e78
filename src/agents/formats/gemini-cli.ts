/** Gemini CLI's session log: one object, or JSON Lines in which a later line with the same id replaces a message. */
import { type Item, isItem, itemOf, itemsIn } from '../json.ts';
import { callOf, type Format, type Piece, readContent, textOf, unread } from './format.ts';
import { readFunctionResponse, readGeminiPart } from './gemini.ts';

/** A call and its result share one entry. */
function readToolCall(source: Item): Piece[] {
  const { id, name, args, status, result } = source;
  const call = callOf(source, id, name, args ?? {});
  const response = itemsIn([result].flat()).find(({ functionResponse }) => isItem(functionResponse))?.functionResponse;
  if (!['success', 'error', 'cancelled'].includes(`${status}`) && !response) return call;
  const read = isItem(response)
    ? readFunctionResponse(response)
    : { text: textOf(result ?? source.resultDisplay), isError: undefined };
  const [isError, notRun] = [
    status === 'error' || read.isError,
    status === 'cancelled' ? ('rejected' as const) : undefined,
  ];
  return [...call, { kind: 'result', source, id, name, text: read.text, isError, notRun }];
}

function readMessage(message: Item): Piece[] {
  const { type, content } = message;
  if (['info', 'warning', 'error'].includes(`${type}`)) return [];
  if (type !== 'user' && type !== 'gemini') return unread(message, 'a message of the type', type ?? '');
  // The content may hold the calls and the results again.
  const withoutCalls = (part: Item): Piece[] | undefined => readGeminiPart(part) && [];
  const words = readContent(message, type === 'user' ? 'user' : 'assistant', content, withoutCalls);
  return [...words, ...itemsIn(message.toolCalls).flatMap(readToolCall)];
}

/** Messages that were rewound were still sent, so they stay. */
function read(entries: Item[]): Piece[] {
  const messages = new Map<unknown, Item>();
  for (const entry of entries) {
    const isAboutTheSession = '$set' in entry || '$rewindTo' in entry || 'sessionId' in entry;
    for (const message of isAboutTheSession ? itemsIn(itemOf(entry.$set).messages) : [entry])
      messages.set(message.id ?? message, message);
  }
  return [...messages.values()].flatMap(readMessage);
}

export const geminiCli: Format = {
  name: 'Gemini CLI',
  recognizes: ({ type, id, content, projectHash }) =>
    type === 'gemini' ||
    typeof projectHash === 'string' ||
    (type === 'user' && id !== undefined && content !== undefined),
  read,
  readOnly: [
    'read_file',
    'read_many_files',
    'list_directory',
    'glob',
    'search_file_content',
    'grep_search',
    'web_fetch',
    'google_web_search',
    'write_todos',
  ],
};
