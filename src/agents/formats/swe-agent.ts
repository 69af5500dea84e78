/** The `history` of a SWE-agent trajectory, as in SWE-smith. Without function calling, a reply's `action` is its call. */
import { type JsonObject, objectsIn } from '../json.ts';
import { readChatMessage } from './chat.ts';
import { type AgentFormat, callOf, type Piece, textOf } from './format.ts';

function read(history: JsonObject[]): Piece[] {
  const pieces: Piece[] = [];
  let awaitsResult = false;
  for (const message of history.filter(({ is_demo: isDemo }) => !isDemo)) {
    const { role, action, tool_call_ids: ids } = message;
    const isPlainAction: boolean =
      role === 'assistant' && typeof action === 'string' && objectsIn(message.tool_calls).length === 0;
    if (role === 'tool' || (role === 'user' && awaitsResult)) {
      const text = textOf(message.content).replace(/^OBSERVATION:\s*/, '');
      pieces.push({ kind: 'result', source: message, id: Array.isArray(ids) ? ids[0] : message.tool_call_id, text });
    } else pieces.push(...readChatMessage(message));
    if (isPlainAction)
      pieces.push(...callOf(message, undefined, /\S*/.exec(`${action}`.trim())?.[0], `${action}`.trim()));
    awaitsResult = isPlainAction;
  }
  return pieces;
}

export const sweAgent: AgentFormat = {
  name: 'SWE-agent',
  recognizes: ({ role, agent, action, message_type: type, tool_call_ids: ids }) =>
    Array.isArray(ids) || (role === 'assistant' && typeof action === 'string' && (agent ?? type) !== undefined),
  read,
};
