/** The Gemini API's `contents`. Its keys come in camel case and in snake case, often mixed. */
import { asText, isObject, type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { type AgentFormat, callOf, type Piece, type ResultPiece, readContent } from './format.ts';

const IGNORED = /^(inline_?data|file_?data|code_?execution_?result|thought_?signature)$/i;

export function readFunctionResponse(source: JsonObject): ResultPiece {
  const response = objectOrEmpty(source.response);
  const isError = Boolean(response.error) || undefined;
  const values = Object.values(response);
  const text = asText(isError ? response.error : values.length === 1 ? values[0] : source.response);
  return { kind: 'result', source, id: source.id, name: source.name, text, isError };
}

export function readGeminiPart(part: JsonObject): Piece[] | undefined {
  const call = part.functionCall ?? part.function_call;
  const result = part.functionResponse ?? part.function_response;
  if (isObject(call)) return callOf(call, call.id, call.name, call.args ?? {});
  if (isObject(result)) return [readFunctionResponse(result)];
  if (isObject(part.executableCode ?? part.executable_code)) return [{ kind: 'built-in' }];
  if (typeof part.text === 'string') return part.thought ? [] : undefined;
  return Object.keys(part).some((key) => part[key] && IGNORED.test(key)) ? [] : undefined;
}

export const gemini: AgentFormat = {
  name: 'Gemini API',
  recognizes: ({ parts }) =>
    objectsIn(parts).length > 0 && objectsIn(parts).every(({ type, part_kind: kind }) => !type && !kind),
  read: (contents) =>
    contents.flatMap((entry) => readContent(entry, entry.role ?? 'user', entry.parts, readGeminiPart)),
};
