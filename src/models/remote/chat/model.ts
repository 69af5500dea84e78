/** A model behind a chat API. It can only write replies: it scores nothing, and its decoder cannot be constrained. */
import { Declined, InputError, NoReply, Refusal, TooLong } from '../../../core/errors.ts';
import type { ModelInfo, ServerCall, Token } from '../../../core/events.ts';
import { type ChatPrompt, hasTools, type Prompt, type Reply, type ToolCall } from '../../../core/message.ts';
import {
  type Abilities,
  checkPrompt,
  type GenerateOptions,
  type Model,
  requireAbility,
  showPlainly,
  type Thought,
} from '../../model.ts';
import { pythonJson } from '../../text/python-json.ts';
import { ROOM_TO_THINK } from '../../thought.ts';
import { type Connection, USUAL_CONCURRENCY } from '../connection.ts';
import { Rejected } from '../failures.ts';
import type { ChatApi, OptionalParameter } from './api.ts';
import { type ChatResponse, readCompletion, usageOf } from './reading.ts';

/** A thought that the limit cut is tried again with each of these in turn. */
const ROOMS = [ROOM_TO_THINK, 4 * ROOM_TO_THINK];

const LEAST_ROOM = 256;

const THINKS_UNASKED = 'The model thought before it replied, though it was asked not to.';

/** A prompt, and how its reply is to be written. */
type Question = ChatPrompt & GenerateOptions;

/** A response, with its request's limit on tokens, and the parameters that it left out. */
type Answer = ChatResponse & { limit: number; refused: ReadonlySet<OptionalParameter> };

function withName(call: ToolCall): ToolCall {
  if (call.function.name) return call;
  return { ...call, function: { name: 'unreadable_call', arguments: pythonJson({ text: call.function.arguments }) } };
}

/** The APIs refuse a message that holds nothing, a call with no name, and an empty list of tools. */
function withNothingEmpty(prompt: ChatPrompt): ChatPrompt {
  const messages = prompt.messages.map((message) => {
    if (message.tool_calls?.length) return { ...message, tool_calls: message.tool_calls.map(withName) };
    return message.content.trim() ? message : { ...message, content: '(empty)' };
  });
  return { ...prompt, messages, tools: prompt.tools?.length ? prompt.tools : undefined };
}

function reasoningOf({ reasoned, refused }: Answer): ServerCall['reasoning'] {
  if (reasoned) return 'on';
  if (refused.has('reasoning')) return 'server default';
  return reasoned === false ? 'off' : 'unknown';
}

export class ChatModel implements Model {
  readonly info: ModelInfo;
  readonly concurrency: number;
  readonly notices = new Set<string>();
  private readonly refused: Set<OptionalParameter>;
  /** Whether it thinks though it is told not to. That is unknown until a reply has been cut by its limit. */
  private thinksUnasked?: boolean;

  constructor(
    info: ModelInfo,
    readonly can: Abilities,
    private readonly api: ChatApi,
    private readonly connection: Connection,
  ) {
    const { options } = connection;
    if (options.temperature && api.lacks.includes('temperature'))
      throw new InputError(`${info.model} takes no temperature: its API has none.`);
    this.info = { ...info, server: api.server, sampling: api.sampling };
    this.concurrency = options.concurrency ?? USUAL_CONCURRENCY;
    this.refused = new Set(api.lacks);
  }

  show(prompt: Prompt): string {
    checkPrompt(this, prompt);
    return showPlainly(withNothingEmpty(prompt as ChatPrompt));
  }

  async *generate(prompt: Prompt, options: GenerateOptions): AsyncGenerator<Token | Thought, string | Reply> {
    const { temperature, finish, constraint, onCall } = options;
    checkPrompt(this, prompt);
    if (constraint?.kind === 'calls') {
      if (constraint.required)
        requireAbility('requireCall', this.info.model, this.can, 'A harness that requires a call');
      if (constraint.refuses) requireAbility('constrain', this.info.model, this.can, 'A ban');
    }
    const answer = await this.wholeAnswer({ ...withNothingEmpty(prompt as ChatPrompt), ...options });
    const { reply, tokens, refused, inputTokens, outputTokens, servedBy } = answer;
    onCall?.({
      inputTokens,
      outputTokens,
      servedBy,
      temperature: refused.has('temperature') ? 'server default' : temperature,
      reasoning: reasoningOf(answer),
      defaultSampling: this.samplersAmong(refused).length > 0 || undefined,
    });
    if (answer.reasoned && !('think' in prompt && prompt.think)) this.tell(THINKS_UNASKED);
    // In pieces of a few words, so that it streams onto the screen.
    for (const thought of answer.thought.match(/(\S+\s*){1,4}/g) ?? []) yield { thought };
    let written = '';
    for (const token of tokens.length > 0 || !reply ? tokens : [{ text: reply, alternatives: [] }]) {
      if (finish?.(written) !== undefined) break;
      written += token.text;
      yield token;
    }
    if (!hasTools(prompt)) return finish?.(reply) ?? reply;
    return { written: reply, words: answer.words, calls: answer.calls, inputTokens, outputTokens };
  }

  noticesOn(): string[] {
    return [...this.notices];
  }

  close(): void {}

  private tell(notice: string): void {
    if (!this.notices.has(notice)) this.connection.options.onNotice?.(notice);
    this.notices.add(notice);
  }

  private samplersAmong(parameters: Iterable<OptionalParameter>): OptionalParameter[] {
    return [...parameters].filter((parameter) => parameter in (this.api.sampling ?? {}));
  }

  /** An answer whose thought, if it has one, came to an end. */
  private async wholeAnswer(question: Question): Promise<Answer> {
    const { maxTokens: given } = this.connection.options;
    const own = question.think || question.reasonsAloud || this.thinksUnasked ? ROOMS : [question.maxTokens, ...ROOMS];
    const limits = given === undefined ? own : [given];
    let spent = 0;
    for (const limit of limits) {
      const answer = await this.askWithRoom(question, limit);
      if (!answer.cut && answer.thoughtOnly)
        throw new NoReply(`${this.info.model} ended its turn with a thought, and no reply.`);
      if (!answer.cut) return answer;
      if (!this.wasCutInThought(answer, question)) {
        const hadRoom = limit >= ROOM_TO_THINK || given !== undefined;
        return (hadRoom ? undefined : await this.answerIfItWasThinking(question)) ?? answer;
      }
      if (answer.reasoned || answer.refused.has('reasoning')) this.thinksUnasked = true;
      spent = answer.limit;
      if (spent < limit) break;
    }
    throw new NoReply(
      `${this.info.model} spent ${spent} tokens on its thought, and wrote no reply. Raise --max-tokens; a batch run then needs a new --out.`,
    );
  }

  private wasCutInThought({ reply, thought, reasoned }: ChatResponse, { think, finish }: Question): boolean {
    if (!reply.trim()) return true;
    // Where it is known to think, text with no closed thought before it is the thought.
    if (!thought && (think || this.thinksUnasked) && !reasoned) return true;
    return reasoned === true && finish?.(reply) === undefined;
  }

  /** A thought that the template opened has no tag until it ends, so a cut one looks like prose. One try with room tells. */
  private async answerIfItWasThinking(question: Question): Promise<Answer | undefined> {
    if (this.thinksUnasked === false) return undefined;
    const roomy = await this.askWithRoom(question, ROOM_TO_THINK).catch((error) => {
      if (!(error instanceof Refusal || error instanceof Rejected)) throw error;
      return undefined;
    });
    this.thinksUnasked ||= Boolean(roomy?.thought);
    if (!roomy?.thought) return undefined;
    return roomy.cut || roomy.thoughtOnly ? this.wholeAnswer(question) : roomy;
  }

  /** Room that Backfire chose may be more than the server has, which says nothing of the context. It is then halved. */
  private async askWithRoom(question: Question, limit: number): Promise<Answer> {
    try {
      return await this.ask(question, limit);
    } catch (error) {
      const aboutRoom = error instanceof TooLong || (error instanceof Rejected && /max_\w*tokens/.test(error.message));
      if (!aboutRoom || this.connection.options.maxTokens !== undefined || limit / 2 < LEAST_ROOM) throw error;
      return this.askWithRoom(question, limit / 2);
    }
  }

  /** A refusal to reply is paid for like any reply, so it is asked again only once. */
  private async ask(question: Question, maxTokens: number): Promise<Answer> {
    let answer = await this.askAsTaken(question, maxTokens);
    if (answer.declined && this.connection.options.retries !== 0) answer = await this.askAsTaken(question, maxTokens);
    if (answer.declined) throw new Declined(`${this.info.model} refused to reply (${answer.declined.slice(0, 200)}).`);
    return answer;
  }

  /** Asks again without each parameter that the server refuses. */
  private async askAsTaken(question: Question, maxTokens: number): Promise<Answer> {
    const { tools, think = false, temperature, constraint } = question;
    const mustCall = tools !== undefined && constraint?.kind === 'calls' && constraint.required;
    for (;;) {
      if (temperature > 0 && this.refused.has('temperature'))
        throw new InputError(`${this.info.model} takes no temperature.`);
      const refused = new Set(this.refused);
      // Adaptive thinking is not sent then, so no refusal can be of that.
      if (!think) refused.add('adaptive');
      const request = async (signal: AbortSignal): Promise<ChatResponse> => {
        const completion = await this.api.complete({ ...question, mustCall, maxTokens, think, refused, signal });
        this.connection.meter.count(usageOf(completion));
        return readCompletion(completion, tools !== undefined);
      };
      try {
        return { ...(await this.connection.send(request, { signal: question.signal })), limit: maxTokens, refused };
      } catch (error) {
        const named = error instanceof Rejected ? this.parametersNamedIn(error, refused) : [];
        if (named.length === 0) throw error;
        for (const parameter of named) this.refused.add(parameter);
      }
    }
  }

  /** Every sampler that it names, or else the first other parameter, since an error may name one that is not at fault. */
  private parametersNamedIn({ message }: Rejected, leftOut: ReadonlySet<OptionalParameter>): OptionalParameter[] {
    const patterns = Object.entries(this.api.refusalPatterns) as [OptionalParameter, RegExp][];
    const said = message.replaceAll(this.info.model, '');
    const named = patterns.filter(([name, words]) => !leftOut.has(name) && words.test(said)).map(([name]) => name);
    const samplers = this.samplersAmong(named);
    return samplers.length > 0 ? samplers : named.slice(0, 1);
  }
}
