/** Claude Code's session log: JSON Lines, of which some wrap Anthropic's messages. */
import { isObject, type JsonObject, objectOrEmpty } from '../json.ts';
import { readAnthropicMessage } from './anthropic.ts';
import { type AgentFormat, inReply, type Piece, unread } from './format.ts';

/** Lines that hold no message. */
const IGNORED = [
  'system',
  'summary',
  'progress',
  'file-history-snapshot',
  'queue-operation',
  'attachment',
  'last-prompt',
  'custom-title',
  'ai-title',
  'agent-name',
  'agent-color',
  'permission-mode',
  'pr-link',
  'tag',
  'result',
];

function readLine(line: JsonObject, entry: JsonObject, thread: string | undefined): Piece[] {
  const { type, message, isMeta, isCompactSummary } = line;
  if (!isObject(message) || (type !== 'user' && type !== 'assistant'))
    return IGNORED.includes(`${type}`) ? [] : unread(entry, 'a line of the type', type ?? '');
  const pieces = inReply(readAnthropicMessage({ role: type, ...message }, entry), message.id);
  // The user did not type the words of these lines.
  const kept = isMeta || isCompactSummary ? pieces.filter(({ kind }) => kind !== 'text') : pieces;
  return kept.map((piece) => ({ ...piece, thread }));
}

function readEntry(entry: JsonObject): Piece[] {
  const data = objectOrEmpty(entry.data);
  if (data.type === 'agent_progress')
    return readLine(objectOrEmpty(data.message), entry, `${data.agentId ?? entry.parentToolUseID}`);
  const agent = entry.isSidechain ? (entry.agentId ?? 'sub-agent') : entry.parent_tool_use_id;
  return readLine(entry, entry, agent ? `${agent}` : undefined);
}

/** A sub-agent's calls are logged many times over, and a resumed session repeats its past. Ids are never used twice. */
function read(entries: JsonObject[]): Piece[] {
  const seen = new Set<string>();
  return entries.flatMap(readEntry).filter((piece) => {
    if (piece.kind !== 'call' && piece.kind !== 'result') return true;
    const name = `${piece.kind} ${piece.id}`;
    const isNew = !seen.has(name);
    seen.add(name);
    return isNew;
  });
}

export const claudeCode: AgentFormat = {
  name: 'Claude Code',
  recognizes: ({ type, message }) => (type === 'user' || type === 'assistant') && 'content' in objectOrEmpty(message),
  read,
};
