/** Codex CLI's rollout: JSON Lines, of which some wrap OpenAI's Responses items. */
import { isObject, type JsonObject, objectOrEmpty } from '../json.ts';
import { type AgentFormat, type Piece, unread } from './format.ts';
import { readResponsesItem } from './responses.ts';

/** These repeat the items, or describe the session. */
const IGNORED = ['session_meta', 'turn_context', 'event_msg', 'compacted'];

/** Codex puts its own words in the user's turn inside such tags, or under this heading. */
const NOT_TYPED = /^\s*(<[a-z_]+>|# AGENTS\.md)/;

/** What the event that ends a call says of it. Some failures show only there. */
function endingIn({ result, success, exit_code: exitCode, status }: JsonObject): Partial<Piece> {
  const failed =
    'Err' in objectOrEmpty(result) || objectOrEmpty(objectOrEmpty(result).Ok).isError === true || success === false;
  return {
    ...(failed && { isError: true }),
    ...(typeof exitCode === 'number' && { exitCode }),
    ...(status === 'declined' && { notRun: 'rejected' }),
  };
}

function read(lines: JsonObject[]): Piece[] {
  const endings = new Map<unknown, JsonObject>();
  for (const { type, payload } of lines)
    if (type === 'event_msg' && isObject(payload) && `${payload.type}`.endsWith('_end'))
      endings.set(payload.call_id, payload);
  return lines.flatMap((line): Piece[] => {
    if (line.type !== 'response_item')
      return IGNORED.includes(`${line.type}`) ? [] : unread(line, 'a line of the type', line.type ?? '');
    return readResponsesItem(objectOrEmpty(line.payload)).flatMap((piece) => {
      if (piece.kind === 'unread') return { ...piece, entry: line };
      if (piece.kind === 'text' && piece.role === 'user' && NOT_TYPED.test(piece.text)) return [];
      return piece.kind === 'result' ? ({ ...piece, ...endingIn(endings.get(piece.id) ?? {}) } as Piece) : piece;
    });
  });
}

export const codex: AgentFormat = {
  name: 'Codex CLI',
  recognizes: ({ type, payload }) => isObject(payload) && (type === 'response_item' || type === 'session_meta'),
  read,
};
