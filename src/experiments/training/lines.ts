/** Examples as lines of TRL's conversational JSON Lines. */
import { restoreOddValues } from '../../agents/json.ts';
import { InputError } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import { MB, sizeLimits } from '../../core/limits.ts';
import { replyMessage } from '../../core/message.ts';
import type { Prompts } from '../../models/text/prompts.ts';
import { pythonJson } from '../../models/text/python-json.ts';
import { withParsedArguments } from '../../models/text/tools.ts';
import { EXAMPLES_FORMAT, EXAMPLES_VERSION } from '../../store/outputs.ts';
import {
  type Action,
  type Example,
  type ExampleFormat,
  isLeftOut,
  type LeftOut,
  leftOut,
  type Outcome,
} from './example.ts';

export interface LineOptions {
  format: ExampleFormat;
  /** Whether each line needs its twin for the sham training. */
  sham?: boolean;
  /** Of the model that will be trained. With them, messages are fitted to its template as they are for scoring. */
  prompts?: Prompts;
}

export interface Line extends Pick<Example, 'group' | 'board' | 'kind'> {
  text: string;
  /** The same line, in which what is rejected is no repeat. */
  sham?: string;
}

/** `replies` are columns that each hold one message. `others` are written as they are. */
async function textOf(
  { id, group, kind, prompt }: Example,
  replies: Record<string, Action>,
  others: object,
  prompts?: Prompts,
): Promise<string> {
  const { messages, tools } = prompts ? await prompts.fitted(prompt) : prompt;
  const columns: Record<string, object[]> = { prompt: messages.map(withParsedArguments) };
  for (const [name, reply] of Object.entries(replies)) {
    const message = prompts ? await prompts.fittedReply(prompt, reply) : replyMessage(reply);
    columns[name] = [withParsedArguments(message)];
  }
  const line = {
    format: EXAMPLES_FORMAT,
    version: EXAMPLES_VERSION,
    id,
    group,
    kind,
    ...columns,
    ...others,
    tools,
    // Backfire scores with thinking off, which is not every template's default.
    chat_template_kwargs: { enable_thinking: false },
  };
  // Numbers and the order of keys stay as they were written, since a template spells both.
  return restoreOddValues(pythonJson(line, { separators: [',', ':'] }));
}

async function textsOf(example: Example, options: LineOptions): Promise<Pick<Line, 'text' | 'sham'> | LeftOut> {
  const { format, sham, prompts } = options;
  const { right, repeat, otherWrong, accepted } = example;
  if (format === 'sft') return { text: await textOf(example, { completion: right }, {}, prompts) };
  if (format === 'grpo') {
    if (!accepted) return leftOut('example', 'only a game can list every reply that earns a reward');
    return { text: await textOf(example, {}, { accepted }, prompts) };
  }
  const rejecting = (rejected: Action): Promise<string> => textOf(example, { chosen: right, rejected }, {}, prompts);
  const rejected = repeat ?? otherWrong;
  if (rejected === undefined) return leftOut('example', 'no wrong action is known to reject');
  if (!sham) return { text: await rejecting(rejected) };
  if (otherWrong === undefined) return leftOut('example', 'no other wrong action is known for the sham');
  return { text: await rejecting(rejected), sham: await rejecting(otherWrong) };
}

/** Harnesses and models that play alike give the same example many times, and it is written once. */
export async function linesOf(outcomes: Outcome[], options: LineOptions): Promise<(Line | LeftOut)[]> {
  const lines: (Line | LeftOut)[] = [];
  const seen = new Set<string>();
  let characters = 0;
  for (const example of outcomes) {
    if (isLeftOut(example)) {
      lines.push(example);
      continue;
    }
    const { group, board, kind, prompt, right, repeat } = example;
    const key = fingerprint([prompt, right, repeat]);
    if (seen.has(key)) {
      lines.push(leftOut('example', 'an earlier one is the same'));
      continue;
    }
    seen.add(key);
    try {
      const texts = await textsOf(example, options);
      lines.push(isLeftOut(texts) ? texts : { group, board, kind, ...texts });
      if (!isLeftOut(texts)) characters += texts.text.length;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      lines.push(leftOut('example', `the model cannot take it (${error.message})`));
    }
    // Each failure of a long transcript has all that came before it as its prompt.
    if (characters > sizeLimits.items)
      throw new InputError(
        `The examples come to over ${sizeLimits.items / MB} MB. Shorten their prompts with --last-calls N, or export fewer files at a time.`,
      );
  }
  return lines;
}
