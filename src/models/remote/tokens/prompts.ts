/** From a prompt to its exact text and ids, through a server's own template. */
import { InputError, Refusal, TooLong } from '../../../core/errors.ts';
import type { ChatPrompt, Message, Prompt } from '../../../core/message.ts';
import {
  arrangements,
  LEAVES_ONE_OUT,
  layoutOf,
  type Rendered,
  rolesOf,
  showsAll,
  standInsFor,
  type TemplateLayout,
  withReplyBegun,
} from '../../text/arrangements.ts';
import { splitTrailingSpaces, withOpening } from '../../text/joins.ts';
import type { TokenServer } from './server.ts';
import { memoized, type ServerVocabulary } from './vocabulary.ts';

export interface Context extends Rendered {
  ids: number[];
  spaces: string;
}

/** Enough for every prompt of a batch that is under way. */
const PROMPTS_KEPT = 2048;

export class ServerPrompts {
  private readonly layouts = new Map<string, TemplateLayout>();
  private readonly known = memoized((json: string) => this.make(JSON.parse(json)), PROMPTS_KEPT);

  constructor(
    private readonly server: TokenServer,
    private readonly vocabulary: ServerVocabulary,
  ) {}

  contextOf(prompt: Prompt): Promise<Context> {
    return this.known(JSON.stringify(prompt));
  }

  private async make(prompt: Prompt): Promise<Context> {
    const context =
      'prompt' in prompt ? await this.fromText({ text: prompt.prompt, notices: [] }) : await this.fromChat(prompt);
    if (context.ids.length === 0)
      throw new InputError('The prompt is empty, and the model has no BOS token to condition on.');
    return context;
  }

  private async fromText(rendered: Rendered, opening: number[] = this.vocabulary.opening): Promise<Context> {
    const { body, spaces } = splitTrailingSpaces(rendered.text);
    return { ...rendered, spaces, ids: withOpening(opening, body ? await this.server.encode(body, false) : []) };
  }

  private async fromChat(prompt: ChatPrompt): Promise<Context> {
    const layout = await this.layoutFor(prompt.messages);
    const { text, ids } = await this.server.applyTemplate(layout.arrange(prompt.messages), prompt.think === true);
    const rendered = withReplyBegun(text, layout, prompt);
    // llama.cpp gives text, and takes the template's BOS token out of it.
    if (!ids) return this.fromText(rendered);
    if (rendered.text === text) return { ...rendered, ids, spaces: '' };
    // The text was decoded from the ids. It is tokenized whole with what follows it, unless that would change them.
    if (`${await this.server.encode(text, false)}` === `${ids}`) return this.fromText(rendered, []);
    const { body, spaces } = splitTrailingSpaces(rendered.text.slice(text.length));
    return { ...rendered, ids: [...ids, ...(await this.vocabulary.continuation(body))], spaces };
  }

  private async layoutFor(messages: Message[]): Promise<TemplateLayout> {
    const known = this.layouts.get(rolesOf(messages));
    if (known) return known;
    const standIns = standInsFor(messages);
    let refusal = LEAVES_ONE_OUT;
    for (const arrangement of arrangements) {
      try {
        const { text } = await this.server.applyTemplate(arrangement.arrange(standIns), false);
        if (!showsAll(standIns, text)) continue;
        const layout = layoutOf(arrangement, text);
        this.layouts.set(rolesOf(messages), layout);
        return layout;
      } catch (error) {
        if (!(error instanceof Refusal) || error instanceof TooLong) throw error;
        refusal = error.message;
      }
    }
    throw new InputError(`The server's chat template refuses these messages: ${refusal}`);
  }
}
