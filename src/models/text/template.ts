/** A checkpoint's own chat template. */
import type { PreTrainedTokenizer } from '@huggingface/transformers';
import { InputError, messageOf } from '../../core/errors.ts';
import type { ChatPrompt, Message } from '../../core/message.ts';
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
} from './arrangements.ts';
import { correctedTemplate, TemplateRefusal, templateFunctions } from './jinja-corrections.ts';

export class ChatTemplate {
  private readonly layouts = new Map<string, TemplateLayout>();
  private source?: string;

  constructor(private readonly tokenizer: PreTrainedTokenizer) {}

  render(prompt: ChatPrompt): Rendered {
    try {
      const layout = this.layoutFor(prompt.messages);
      return withReplyBegun(this.apply(layout.arrange(prompt.messages), prompt.think), layout, prompt);
    } catch (error) {
      const what = error instanceof TemplateRefusal ? 'refuses these messages' : 'cannot be rendered faithfully';
      throw new InputError(`The model's chat template ${what}: ${messageOf(error)}`);
    }
  }

  private layoutFor(messages: Message[]): TemplateLayout {
    const known = this.layouts.get(rolesOf(messages));
    if (known) return known;
    const standIns = standInsFor(messages);
    let refusal = new TemplateRefusal(LEAVES_ONE_OUT);
    for (const arrangement of arrangements) {
      try {
        const text = this.apply(arrangement.arrange(standIns));
        if (!showsAll(standIns, text)) continue;
        const layout = layoutOf(arrangement, text);
        this.layouts.set(rolesOf(messages), layout);
        return layout;
      } catch (error) {
        if (!(error instanceof TemplateRefusal)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  private apply(messages: Message[], think = false): string {
    if (this.source === undefined) {
      const source = this.tokenizer.get_chat_template();
      // The library compiles a template only where this cache lacks it, which is how the corrected one gets in.
      this.tokenizer._compiled_template_cache.set(source, correctedTemplate(source));
      this.source = source;
    }
    const variables = { ...templateFunctions, enable_thinking: think };
    return this.tokenizer.apply_chat_template(messages, { ...variables, tokenize: false, add_generation_prompt: true });
  }
}
