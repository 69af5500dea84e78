/** A checkpoint's own chat template. */
import type { PreTrainedTokenizer } from '@huggingface/transformers';
import { InputError, messageOf } from '../../core/errors.ts';
import { TemplateRefusal } from './arrangements.ts';
import { compile, type Renderer } from './jinja-corrections.ts';
import { argumentsOf, type Chat, withParsedArguments } from './tools.ts';

export class ChatTemplate {
  /** By their source. A checkpoint may have a second template, for prompts with tools. */
  private readonly compiled = new Map<string, Renderer>();

  constructor(
    private readonly tokenizer: PreTrainedTokenizer,
    private readonly specialTokens: Record<string, string>,
  ) {}

  apply({ messages, tools }: Chat, think: boolean): string {
    try {
      const source = this.tokenizer.get_chat_template({ tools });
      const render = this.compiled.get(source) ?? compile(source);
      this.compiled.set(source, render);
      return render({
        ...this.specialTokens,
        messages: messages.map(withParsedArguments),
        tools: tools ?? null,
        documents: null,
        add_generation_prompt: true,
        enable_thinking: think,
      });
    } catch (error) {
      if (error instanceof TemplateRefusal) throw error;
      // Python fails too where a template walks through arguments that are no object.
      const calls = messages.flatMap((message) => message.tool_calls ?? []);
      if (calls.some((call) => typeof argumentsOf(call) === 'string')) throw new TemplateRefusal(messageOf(error));
      throw new InputError(`The model's chat template cannot be rendered faithfully: ${messageOf(error)}`);
    }
  }
}
