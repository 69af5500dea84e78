/** Sorts what a chat API sent back into the thought, the reply and the reply's own tokens. */
import type { Token } from '../../../core/events.ts';
import { type Reply, type ToolCall, toolCall } from '../../../core/message.ts';
import { readReply } from '../../text/read-reply.ts';
import { argumentsOf, callInText } from '../../text/tools.ts';
import { splitThought } from '../../thought.ts';
import type { Usage } from '../meter.ts';
import type { Completion } from './api.ts';

export interface ChatResponse extends Usage, Pick<Reply, 'words' | 'calls'>, Pick<Completion, 'declined' | 'servedBy'> {
  thought: string;
  /** The words, and any calls in plain text. */
  reply: string;
  tokens: Token[];
  cut: boolean;
  /** There is a thought, and no reply after it. */
  thoughtOnly: boolean;
  /** Absent where the answer does not show whether the model reasoned. */
  reasoned?: boolean;
}

/** Each vendor's words for how a reply ended. Any other is a fault of the server, and gives no move. */
const STOPPED = ['stop', 'end_turn', 'stop_sequence', 'eos', 'eos_token', 'complete', 'completed'];
const CALLED = ['tool_calls', 'tool_use'];
const CUT = ['length', 'max_tokens'];
const DECLINED = [
  'content_filter',
  'refusal',
  'sensitive',
  'safety',
  'recitation',
  'prohibited_content',
  'blocklist',
  'guardrail_intervened',
];

/** After a thought, Hunyuan and ERNIE put the whole reply in tags. */
const WRAPPED_REPLY = /^<answer>([^<]*)<\/answer>$|^<response>([^<]*)<\/response>$/;

/** A reply may take a token for each byte, and a few more for its ending and an empty thought. */
const TOKENS_BESIDE_TEXT = 8;

/** Some servers send null or 0 for what they do not count. */
function counted(tokens: unknown, least: number): number | undefined {
  return typeof tokens === 'number' && tokens >= least ? tokens : undefined;
}

export function usageOf({ text, inputTokens, outputTokens }: Completion): Usage {
  return { inputTokens: counted(inputTokens, 1), outputTokens: counted(outputTokens, text ? 1 : 0) };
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

/** No arguments at all mean none, unless the limit cut them off. */
function callsOf({ calls = [] }: Completion, cut: boolean): ToolCall[] {
  return calls.map((call, at) => {
    const { name, arguments: written } = call.function;
    const isCut = cut && at === calls.length - 1 && name && (!written.trim() || typeof argumentsOf(call) === 'string');
    const read = isCut ? toolCall('', `${name} ${written}`) : toolCall(name, written.trim() ? written : '{}');
    return { ...call, function: read.function };
  });
}

/** It throws where the server, and not the model, ended the reply. */
export function readCompletion(completion: Completion, hasTools: boolean): ChatResponse {
  const { text = '', tokens = [], servedBy } = completion;
  const reason = `${completion.finishReason ?? 'no reason given'}`.toLowerCase();
  const stopped = hasTools ? [...STOPPED, ...CALLED] : STOPPED;
  if (![...stopped, ...CUT, ...DECLINED].includes(reason)) throw new Error(`the server ended the reply (${reason})`);
  const cut = CUT.includes(reason);
  const calls = hasTools ? callsOf(completion, cut) : [];
  const declined = completion.declined || (DECLINED.includes(reason) ? reason : undefined);
  if (completion.text === undefined && calls.length === 0 && !completion.thought && !cut && !declined)
    throw new Error('the response holds no reply');
  // A server that sets the thought apart sometimes leaves the reply there too, after the closing tag.
  const apart = splitThought(completion.thought ?? '');
  const own = splitThought(text);
  const thought = `${apart.thought ?? apart.reply}\n${own.thought ?? ''}`.trim();
  const after = text.trim() || apart.thought === undefined ? own.reply : apart.reply;
  const words = (thought && WRAPPED_REPLY.exec(after.trim())?.slice(1).find(Boolean)?.trim()) || after;
  const callsInText = calls.map(callInText).join('\n');
  const reply = callsInText ? `${words.trim()}\n${callsInText}`.trim() : words;
  // A server leaves in the text a call that it could not read, or has no reader for.
  const parts = hasTools && calls.length === 0 ? readReply(words) : { words: words.trim(), calls };
  // Servers differ on whether the tokens that they list cover the calls.
  const listed = tokens.map((token) => token.text).join('');
  const covering = calls.every((call) => listed.includes(call.function.name)) ? tokens : [];
  const { inputTokens, outputTokens } = usageOf(completion);
  const reasoningTokens = counted(completion.reasoningTokens, 0);
  const accountedFor =
    outputTokens !== undefined && outputTokens <= Buffer.byteLength(text + callsInText) + TOKENS_BESIDE_TEXT;
  let reasoned: boolean | undefined;
  if (thought || reasoningTokens) reasoned = true;
  else if (reasoningTokens === 0 || accountedFor) reasoned = false;
  return {
    thought,
    reply,
    ...parts,
    tokens: thought || own.thought !== undefined ? tokensOfReply(covering, reply) : covering,
    cut,
    declined,
    thoughtOnly: (thought !== '' || own.unfinished) && !reply.trim(),
    reasoned,
    inputTokens,
    outputTokens,
    servedBy: (typeof servedBy === 'string' && servedBy) || undefined,
  };
}
