/** The tools that a request offers, in OpenAI's spelling whatever the API's own. */
import type { Tool } from '../core/message.ts';
import { isObject, type JsonObject, jsonIn, objectOrEmpty, objectsIn, withPlainNumbers } from './json.ts';

/** One with no name, or with no schema and no description, is a vendor's own. */
function toolsOf(given: JsonObject): Tool[] {
  const declared = given.functionDeclarations ?? given.function_declarations;
  if (declared) return objectsIn(declared).flatMap(toolsOf);
  if (given.type === 'function' && isObject(given.function)) return [given as unknown as Tool];
  const tool = objectOrEmpty(given.toolSpec ?? given);
  const { name, description } = tool;
  const parameters =
    tool.parameters ??
    tool.input_schema ??
    tool.parametersJsonSchema ??
    objectOrEmpty(tool.inputSchema).json ??
    tool.inputSchema;
  if (typeof name !== 'string' || (parameters ?? description) === undefined) return [];
  return [{ type: 'function', function: { name, description: description ?? undefined, parameters } } as Tool];
}

export function toolsIn(request: JsonObject): Tool[] {
  const tools =
    request.tools ??
    request.functions ??
    objectOrEmpty(request.toolConfig).tools ??
    objectOrEmpty(request.agent).tool_definitions;
  return withPlainNumbers(objectsIn(typeof tools === 'string' ? jsonIn(tools) : tools).flatMap(toolsOf));
}
