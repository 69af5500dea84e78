/** mini-swe-agent's messages. A call is a fenced command in a reply, or in later versions a tool call. */
import { type JsonObject, objectOrEmpty, objectsIn } from '../json.ts';
import { readChatMessage } from './chat.ts';
import { type AgentFormat, callOf, type Piece, textOf } from './format.ts';
import { readResponsesItem } from './responses.ts';

const FENCE =
  /```(?:mswea_bash_command|bash|sh)[ \t]*\r?\n(.*?)\r?\n```|<mswea_bash_command>(.*?)<\/mswea_bash_command>/gs;
const RETURN_CODE = /^\s*(?:<exception>.{0,2000}?<\/exception>\s*)?<returncode>|^\s*\{\s*"returncode"/s;

function commandsIn(reply: JsonObject): string[] {
  const { actions } = objectOrEmpty(reply.extra);
  if (Array.isArray(actions)) return objectsIn(actions).map(({ command }) => `${command}`);
  return Array.from(textOf(reply.content).matchAll(FENCE), ([, fenced, tagged]) => (fenced ?? tagged).trim());
}

function withReturnCode(piece: Piece, message: JsonObject): Piece {
  if (piece.kind !== 'result') return piece;
  const { returncode, exception_info: exception } = objectOrEmpty(message.extra);
  const notRun = exception === 'action was not executed' ? 'cancelled' : undefined;
  return { ...piece, exitCode: typeof returncode === 'number' ? returncode : undefined, notRun };
}

function read(messages: JsonObject[]): Piece[] {
  const pieces: Piece[] = [];
  let awaited = 0;
  for (const message of messages) {
    const { role, content } = message;
    const own: Piece[] = [];
    if (role === 'user' && awaited > 0) {
      own.push({ kind: 'result', source: message, text: textOf(content) });
      awaited--;
    } else if (role === undefined) {
      // With OpenAI's Responses API, a reply is a whole response.
      own.push(...(message.object ? objectsIn(message.output) : [message]).flatMap(readResponsesItem));
    } else if (role !== 'exit' && objectOrEmpty(message.extra).interrupt_type !== 'FormatError')
      own.push(...readChatMessage(message));
    if (role === 'assistant') {
      const commands = objectsIn(message.tool_calls).length > 0 ? [] : commandsIn(message);
      // A reply with several fences is refused whole, and none of them is run.
      awaited = Number(commands.length === 1);
      if (awaited > 0) own.push(...callOf(message, undefined, 'bash', commands[0]));
    }
    pieces.push(...own.map((piece) => withReturnCode(piece, message)));
  }
  return pieces;
}

export const miniSweAgent: AgentFormat = {
  name: 'mini-swe-agent',
  recognizes: ({ role, content, extra }) =>
    'returncode' in objectOrEmpty(extra) || (role === 'user' && RETURN_CODE.test(textOf(content))),
  read,
};
