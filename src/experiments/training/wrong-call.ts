/** A call that is known to be wrong without running it: it lacks an argument that its tool's schema requires. */
import { callIdentity } from '../../agents/identity.ts';
import { asText, jsonIn, objectOrEmpty } from '../../agents/json.ts';
import { type Tool, type ToolCall, toolCall } from '../../core/message.ts';

function requiredBy(tool: Tool | undefined): string[] {
  const { required } = objectOrEmpty(tool?.function.parameters);
  return Array.isArray(required) ? required.map(String) : [];
}

/** The right call less one such argument, or else another tool's call with none. It is none of those that were `tried`. */
export function incompleteCall(right: ToolCall, tools: Tool[] = [], tried: ToolCall[]): ToolCall | undefined {
  const { name, arguments: written } = right.function;
  const given = Object.entries(objectOrEmpty(jsonIn(written, true)));
  const calls: ToolCall[] = [];
  for (const required of requiredBy(tools.find((tool) => tool.function.name === name))) {
    const rest = Object.fromEntries(given.filter(([key]) => key !== required));
    calls.push(toolCall(name, asText(rest), right.id));
  }
  for (const tool of tools) {
    if (requiredBy(tool).length > 0) calls.push(toolCall(tool.function.name, '{}', right.id));
  }
  const known = [right, ...tried].map((call) => callIdentity(call.function));
  return calls.find((call) => !known.includes(callIdentity(call.function)));
}
