/** Sorts what a chat API sent back into the thought, the reply and the reply's own tokens. */
import type { ServerCall, Token } from '../../../core/events.ts';
import { splitThought } from '../../thought.ts';
import type { Completion } from './api.ts';

export interface ChatResponse extends Pick<ServerCall, 'inputTokens' | 'outputTokens' | 'servedBy'> {
  thought: string;
  reply: string;
  tokens: Token[];
  cut: boolean;
  declined?: string;
  /** There is a thought, and no reply after it. */
  thoughtOnly: boolean;
  /** Absent where the answer does not show whether the model reasoned. */
  reasoned?: boolean;
}

/** A reply may take a token for each byte, and a few more for its ending and an empty thought. */
const TOKENS_BESIDE_TEXT = 8;

/** Some servers send null or 0 for what they do not count. */
function counted(tokens: unknown, least: number): number | undefined {
  return typeof tokens === 'number' && tokens >= least ? tokens : undefined;
}

/** The last tokens, which spell the reply. Those before them spell the thought. */
function tokensOfReply(tokens: Token[], reply: string): Token[] {
  let text = '';
  for (let first = tokens.length - 1; first >= 0; first--) {
    text = tokens[first].text + text;
    if (text.trimStart().startsWith(reply)) return tokens.slice(first);
  }
  return [];
}

export function readCompletion(completion: Completion): ChatResponse {
  const { text, cut, tokens = [], servedBy } = completion;
  // A server that sets the thought apart sometimes leaves the reply there too, after the closing tag.
  const apart = splitThought(completion.thought ?? '');
  const own = splitThought(text);
  const thought = `${apart.thought ?? apart.reply}\n${own.thought ?? ''}`.trim();
  const reply = text.trim() || apart.thought === undefined ? own.reply : apart.reply;
  const outputTokens = counted(completion.outputTokens, text ? 1 : 0);
  const reasoningTokens = counted(completion.reasoningTokens, 0);
  const accountedFor = outputTokens !== undefined && outputTokens <= Buffer.byteLength(text) + TOKENS_BESIDE_TEXT;
  let reasoned: boolean | undefined;
  if (thought || reasoningTokens) reasoned = true;
  else if (reasoningTokens === 0 || accountedFor) reasoned = false;
  return {
    thought,
    reply,
    tokens: thought || own.thought !== undefined ? tokensOfReply(tokens, reply) : tokens,
    cut,
    declined: completion.declined,
    thoughtOnly: (thought !== '' || own.unfinished) && !reply.trim(),
    reasoned,
    inputTokens: counted(completion.inputTokens, 1),
    outputTokens,
    servedBy: (typeof servedBy === 'string' && servedBy) || undefined,
  };
}
