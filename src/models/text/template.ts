/** A checkpoint's own chat template. No text is lost, and whatever departs from the messages as given is said. */
import type { PreTrainedTokenizer } from '@huggingface/transformers';
import { InputError, messageOf } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { correctedTemplate, TemplateRefusal, templateFunctions } from './jinja-corrections.ts';

export interface Rendered {
  text: string;
  /** How the text departs from what Python's `apply_chat_template` makes of the same messages. */
  notices: string[];
}

interface Arrangement {
  arrange(messages: Message[]): Message[];
  notice?: string;
}

function mergeRuns(messages: Message[]): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role === message.role) last.content += `\n\n${message.content}`;
    else merged.push({ ...message });
  }
  return merged;
}

function systemAsUser(messages: Message[]): Message[] {
  return mergeRuns(messages.map((message) => (message.role === 'system' ? { ...message, role: 'user' } : message)));
}

/** The first that the template takes whole is used. */
const arrangements: Arrangement[] = [
  { arrange: (messages) => messages },
  {
    arrange: mergeRuns,
    notice: 'The chat template does not take two turns of one role in a row, so such turns are joined by a blank line.',
  },
  {
    arrange: systemAsUser,
    notice: "The chat template refuses or drops a system turn, so its text is put into the user's turn.",
  },
];

const OPEN_THOUGHT = /<think>\s*$/;
const CLOSE_THOUGHT = '\n</think>\n\n';
const THOUGHT_NOTICE =
  'The chat template opens a thought that cannot be turned off, so the thought is closed, empty, before each reply.';

interface Layout extends Arrangement {
  opensThought: boolean;
}

export class ChatTemplate {
  /** By the roles of the messages, in order. */
  private readonly layouts = new Map<string, Layout>();
  private source?: string;

  constructor(private readonly tokenizer: PreTrainedTokenizer) {}

  render(messages: Message[], prefill = ''): Rendered {
    try {
      const { arrange, notice, opensThought } = this.layoutFor(messages);
      // A prefill that closes the thought itself is the caller's own thought.
      const closes = opensThought && !/^(?:(?!<think>).)*<\/think>/s.test(prefill);
      return {
        text: this.apply(arrange(messages)) + (closes ? CLOSE_THOUGHT : '') + prefill,
        notices: [...(notice ? [notice] : []), ...(closes ? [THOUGHT_NOTICE] : [])],
      };
    } catch (error) {
      const what = error instanceof TemplateRefusal ? 'refuses these messages' : 'cannot be rendered faithfully';
      throw new InputError(`The model's chat template ${what}: ${messageOf(error)}`);
    }
  }

  /** Tried on stand-in texts, because a template may rightly edit a real one, as SmolLM3's takes out "/no_think". */
  private layoutFor(messages: Message[]): Layout {
    const roles = messages.map(({ role }) => role[0]).join('');
    const known = this.layouts.get(roles);
    if (known) return known;
    const standIns = messages.map(({ role }, index) => ({ role, content: `(${index})` }));
    let refusal = new TemplateRefusal('it leaves one of them out');
    for (const arrangement of arrangements) {
      try {
        const text = this.apply(arrangement.arrange(standIns));
        const shown = new Set(text.match(/\(\d+\)/g));
        if (!standIns.every(({ content }) => shown.has(content))) continue;
        const layout = { ...arrangement, opensThought: OPEN_THOUGHT.test(text) };
        this.layouts.set(roles, layout);
        return layout;
      } catch (error) {
        if (!(error instanceof TemplateRefusal)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  private apply(messages: Message[]): string {
    if (this.source === undefined) {
      const source = this.tokenizer.get_chat_template();
      // The library compiles a template only where this cache lacks it, which is how the corrected one gets in.
      this.tokenizer._compiled_template_cache.set(source, correctedTemplate(source));
      this.source = source;
    }
    const variables = { ...templateFunctions, enable_thinking: false };
    return this.tokenizer.apply_chat_template(messages, { ...variables, tokenize: false, add_generation_prompt: true });
  }
}
