/** From a prompt to its exact text and ids, through a model's own template and tokenizer, here or on a server. */
import { InputError, Refusal } from '../../core/errors.ts';
import type { MaybeAsync } from '../../core/maybe-async.ts';
import {
  type ChatPrompt,
  type Hide,
  hasTools,
  isPlainChat,
  type Message,
  type Prompt,
  replyMessage,
  type ToolCall,
} from '../../core/message.ts';
import type { ScoreRequest, Tokenized } from '../model.ts';
import { openedAtEnd } from '../thought.ts';
import type { Vocabulary } from '../token-source.ts';
import { arrange, CALLS, type Change, type Fit, fit, standInsFor, TemplateRefusal } from './arrangements.ts';
import { type CallSpelling, OPENS_PYTHON_CALL, PLAIN_SPELLING, SAMPLE_CALL, spellingOf } from './call-spelling.ts';
import { hiddenCharacters, tokensBefore } from './hidden.ts';
import { splitTrailingSpaces, withOpening } from './joins.ts';
import { memoized } from './memoized.ts';
import { headerOf, type Leads, replyStart } from './reply-start.ts';
import { type Chat, callInText } from './tools.ts';

export interface Templated {
  text: string;
  /** Where a server makes them itself. */
  ids?: number[];
  /** It needs the tokenizer's BOS token: it is plain text, or llama.cpp has taken out the template's. */
  lacksOpening?: boolean;
  /** How a server's rendering departs from Python's. */
  notice?: string;
}

export interface TextReader extends Pick<Vocabulary, 'continuation' | 'isEnd' | 'decode'> {
  /** What the tokenizer itself puts before a text: its BOS token, or nothing. */
  opening: number[];
  /** It ends by asking for a reply, and throws a `TemplateRefusal` where the template refuses. */
  applyTemplate(chat: Chat, think: boolean): MaybeAsync<Templated>;
  /** With no special token added. */
  encode(text: string): MaybeAsync<number[]>;
}

interface Rendered {
  text: string;
  /** The first part of the text. What follows it begins the reply. */
  templated: Templated;
  /** How the text departs from what Python's `apply_chat_template` makes of the same messages. */
  notices: string[];
}

interface Context {
  text: string;
  ids: number[];
  /** Those at the text's end, which the ids leave to the next token. */
  spaces: string;
  /** By what was hidden, where it stands. */
  places?: Map<string, Place[]>;
}

/** Some tokens of a context, and the characters that they cover. */
interface Place {
  from: number;
  to: number;
  characters: [from: number, to: number];
}

const QUESTION: Message = { role: 'user', content: 'question_' };
const ANSWER: Message = { role: 'assistant', content: 'answer_' };

function afterQuestion(text: string): string {
  return text.slice(text.indexOf(QUESTION.content) + QUESTION.content.length);
}

export class Prompts {
  readonly notices = new Set<string>();
  /** The moves of a position are scored after one prompt value, which is then rendered and tokenized once. */
  private readonly renderings = new WeakMap<Prompt, Rendered>();
  private readonly contexts = new WeakMap<Rendered, Context>();
  private readonly fits = memoized((standIns: string) => fit(JSON.parse(standIns), (chat) => this.textOf(chat)), 256);
  private writesPythonCalls?: boolean;
  private leads?: Leads;
  private spelling?: CallSpelling;

  constructor(
    private readonly name: string,
    private readonly reader: TextReader,
    private readonly onNotice?: (notice: string) => void,
  ) {}

  tell(notice: string): void {
    if (!this.notices.has(notice)) this.onNotice?.(notice);
    this.notices.add(notice);
  }

  async render(prompt: Prompt): Promise<Rendered> {
    const rendered = this.renderings.get(prompt) ?? (await this.renderAnew(prompt, 'text'));
    this.renderings.set(prompt, rendered);
    return rendered;
  }

  async contextOf(prompt: Prompt): Promise<Context> {
    const rendered = await this.render(prompt);
    const context = this.contexts.get(rendered) ?? (await this.encode(rendered));
    this.contexts.set(rendered, context);
    return context;
  }

  async tokenize({ prompt, continuation }: ScoreRequest): Promise<Tokenized> {
    if (isPlainChat(prompt) && prompt.think)
      throw new InputError('With thinking on, a reply begins only after a thought, so it cannot be scored alone.');
    if (typeof continuation !== 'string') return this.tokenizeCall(prompt, continuation);
    const { ids, spaces } = await this.contextOf(prompt);
    const tail = continuation ? await this.reader.continuation(spaces + continuation) : [];
    if (tail.length === 0) throw new InputError('The continuation is empty, so there is nothing to score.');
    return { context: ids, continuation: tail };
  }

  /** Every token that overlaps the hidden text by a character. */
  async placesOf(prompt: Prompt, { heads, replyOnly, ...hide }: Hide): Promise<Place[]> {
    const context = await this.contextOf(prompt);
    context.places ??= new Map();
    const known = context.places.get(JSON.stringify(hide));
    if (known) return known;
    const { reader } = this;
    const { text, ids } = context;
    const opening = 'prompt' in prompt ? reader.opening : [];
    const before = async (end: number): ReturnType<typeof tokensBefore> =>
      tokensBefore(ids, withOpening(opening, await reader.encode(text.slice(0, end))), (some) => reader.decode(some));
    const places: Place[] = [];
    const show = async (marked: Prompt): Promise<string> => (await this.render(marked)).text;
    for (const { from, to } of await hiddenCharacters(prompt, hide, text, show))
      places.push({ from: (await before(from)).whole, to: (await before(to)).begun, characters: [from, to] });
    context.places.set(JSON.stringify(hide), places);
    return places;
  }

  /** How the calls in a reply to this prompt are spelled, if it has tools. */
  async spellingIn(prompt: Prompt): Promise<CallSpelling | undefined> {
    if (!hasTools(prompt)) return undefined;
    if (await this.writesInText(prompt, SAMPLE_CALL)) {
      this.writesPythonCalls ??= (await this.reader.continuation(OPENS_PYTHON_CALL)).length === 1;
      if (!this.writesPythonCalls) return PLAIN_SPELLING;
      throw new InputError(
        `${this.name} writes tool calls in Python's syntax, after ${OPENS_PYTHON_CALL}, and only arguments in JSON can be read. Serve the model through a chat API, such as openai:, whose server reads the calls.`,
      );
    }
    if (headerOf(await this.learnLeads()))
      throw new InputError(
        `The chat template of ${this.name} writes words and tool calls in different channels, which cannot be read. Serve the model through a chat API, such as openai:, whose server reads the calls.`,
      );
    this.spelling ??= spellingOf(await this.reader.decode(await this.tokensOf(SAMPLE_CALL, '')));
    return this.spelling;
  }

  /** The messages from which the template alone makes this prompt's text, for a trainer that applies it itself. */
  async fitted(prompt: ChatPrompt): Promise<Chat> {
    const { text, templated } = await this.render(prompt);
    if (text !== templated.text) throw new Refusal('The chat template stops short of where a reply begins.');
    return arranged(prompt, (await this.fitOf(prompt)).changes);
  }

  /** The message that follows those, spelled as it is scored. */
  async fittedReply(prompt: ChatPrompt, reply: string | ToolCall): Promise<Message> {
    const inText = typeof reply !== 'string' && (await this.writesInText(prompt, reply));
    const message = replyMessage(inText ? callInText(reply) : reply);
    const { messages, tools } = await this.fitted(prompt);
    const whole = await this.textOf({ messages: [...messages, message], tools });
    if (!whole.startsWith((await this.render(prompt)).text))
      throw new Refusal('The chat template writes the prompt otherwise once a reply follows it.');
    return message;
  }

  private async writesInText(chat: Chat, call: ToolCall): Promise<boolean> {
    const fits = [await this.fitOf(chat), await this.fitOf(exchangeOf(call))];
    const inText = fits.some(({ changes }) => changes.includes(CALLS));
    if (inText) this.tell(CALLS.notice);
    return inText;
  }

  /** A call is spelled as the prompt's own calls are. */
  private async tokenizeCall(prompt: Prompt, call: ToolCall): Promise<Tokenized> {
    if ('prompt' in prompt || prompt.prefill)
      throw new InputError('A tool call can be scored only after whole messages, with no prefill.');
    if (await this.writesInText(prompt, call)) return this.tokenize({ prompt, continuation: callInText(call) });
    const { ids, spaces } = await this.encode(await this.renderAnew(prompt, 'call'));
    return { context: ids, continuation: await this.tokensOf(call, spaces) };
  }

  /** They stop before the token that ends the turn, as a text's do. */
  private async tokensOf(call: ToolCall, spaces: string): Promise<number[]> {
    const whole = await this.tokensFrom(call, spaces);
    // Real arguments may hold the end token's own text, so what follows a call is learned from one that has none.
    const bare = await this.tokensFrom({ ...call, function: { name: call.function.name, arguments: '{}' } }, spaces);
    for (const [at, id] of bare.entries()) {
      if (await this.reader.isEnd(id)) return whole.slice(0, at - bare.length);
    }
    throw new Refusal("The place where a tool call ends cannot be found in the chat template's text.");
  }

  /** The template's tokens from the start of this call on, through its result. */
  private async tokensFrom(call: ToolCall, spaces: string): Promise<number[]> {
    const templated = await this.reader.applyTemplate(exchangeOf(call), false);
    if (templated.notice) this.tell(templated.notice);
    const text = afterQuestion(templated.text);
    const { asking, showing } = await this.learnLeads();
    const lead = text.startsWith(asking) && !openedAtEnd(asking) ? asking : showing;
    if (lead === undefined || !text.startsWith(lead))
      throw new Refusal("The place where a tool call begins cannot be found in the chat template's text.");
    return this.reader.continuation(spaces + text.slice(lead.length));
  }

  private async renderAnew(prompt: Prompt, next: 'text' | 'call'): Promise<Rendered> {
    if ('prompt' in prompt)
      return { text: prompt.prompt, templated: { text: prompt.prompt, lacksOpening: true }, notices: [] };
    const { changes, text: unthinking } = await this.fitOf(prompt);
    const templated = await this.reader.applyTemplate(arranged(prompt, changes), prompt.think === true);
    const leads = await this.learnLeads();
    const start = replyStart(prompt, { text: templated.text, unthinking, leads }, next);
    const notices = [...changes, templated, start].flatMap(({ notice }) => notice ?? []);
    for (const each of notices) this.tell(each);
    return { text: templated.text + start.added + (prompt.prefill ?? ''), templated, notices };
  }

  private async encode({ text, templated }: Rendered): Promise<Context> {
    const { reader } = this;
    if (templated.ids && text === templated.text) return { text, ids: templated.ids, spaces: '' };
    // A server's text was decoded from its ids. It is tokenized whole with what follows it, unless that would change them.
    if (templated.ids && `${await reader.encode(templated.text)}` !== `${templated.ids}`) {
      const { body, spaces } = splitTrailingSpaces(text.slice(templated.text.length));
      return { text, ids: [...templated.ids, ...(await reader.continuation(body))], spaces };
    }
    const { body, spaces } = splitTrailingSpaces(text);
    const ids = withOpening(templated.lacksOpening ? reader.opening : [], body ? await reader.encode(body) : []);
    if (ids.length === 0)
      throw new InputError(`The prompt is empty, and ${this.name} has no BOS token to condition on.`);
    return { text, ids, spaces };
  }

  private fitOf(chat: Chat): Promise<Fit> {
    return this.fits(JSON.stringify(standInsFor(chat)));
  }

  private async textOf(chat: Chat): Promise<string> {
    return (await this.reader.applyTemplate(chat, false)).text;
  }

  private async learnLeads(): Promise<Leads> {
    if (this.leads) return this.leads;
    const afterQuestionIn = async (messages: Message[]): Promise<string> => {
      try {
        return afterQuestion(await this.textOf({ messages }));
      } catch (error) {
        if (error instanceof TemplateRefusal) return '';
        throw error;
      }
    };
    const asking = await afterQuestionIn([QUESTION]);
    const shown = await afterQuestionIn([QUESTION, ANSWER, { role: 'user', content: 'more' }]);
    this.leads = { asking, showing: shown.includes(ANSWER.content) ? shown.split(ANSWER.content)[0] : undefined };
    return this.leads;
  }
}

function arranged({ messages, tools }: Chat, changes: Change[]): Chat {
  return arrange({ messages, tools: tools?.length ? tools : undefined }, changes);
}

function exchangeOf(call: ToolCall): Chat {
  return {
    messages: [QUESTION, replyMessage(call), { role: 'tool', content: 'result', tool_call_id: call.id }],
  };
}
