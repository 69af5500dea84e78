/** The Gemini API's `contents`. Its keys come in camel case and in snake case, often mixed. */
import { asText, type Item, isItem, itemOf, itemsIn } from '../json.ts';
import { callOf, type Format, type Piece, type ResultPiece, readContent } from './format.ts';

const QUIET = /^(inline_?data|file_?data|code_?execution_?result|thought_?signature)$/i;

export function readFunctionResponse(source: Item): ResultPiece {
  const response = itemOf(source.response);
  const isError = Boolean(response.error) || undefined;
  const values = Object.values(response);
  const text = asText(isError ? response.error : values.length === 1 ? values[0] : source.response);
  return { kind: 'result', source, id: source.id, name: source.name, text, isError };
}

export function readGeminiPart(part: Item): Piece[] | undefined {
  const [call, result] = [part.functionCall ?? part.function_call, part.functionResponse ?? part.function_response];
  if (isItem(call)) return callOf(call, call.id, call.name, call.args ?? {});
  if (isItem(result)) return [readFunctionResponse(result)];
  if (isItem(part.executableCode ?? part.executable_code)) return [{ kind: 'built-in' }];
  if (typeof part.text === 'string') return part.thought ? [] : undefined;
  return Object.keys(part).some((key) => part[key] && QUIET.test(key)) ? [] : undefined;
}

export const gemini: Format = {
  name: 'Gemini API',
  recognizes: ({ parts }) =>
    itemsIn(parts).length > 0 && itemsIn(parts).every(({ type, part_kind: kind }) => !type && !kind),
  read: (contents) =>
    contents.flatMap((entry) => readContent(entry, entry.role ?? 'user', entry.parts, readGeminiPart)),
};
