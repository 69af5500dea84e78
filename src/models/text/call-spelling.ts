/** How a model spells a tool call, learned from what its template makes of one. */
import { InputError } from '../../core/errors.ts';
import { toolCall } from '../../core/message.ts';
import { jsonAtStart } from './json-parts.ts';
import { callInText } from './tools.ts';

export interface CallSpelling {
  /** All that stands before the tool's name. */
  opening: string;
  /** The marks around a call. Either may be empty. */
  open: string;
  close: string;
  /** What parts the name from the arguments, where the two are not members of one JSON object. */
  between?: string;
}

/** Some templates take only an id of nine letters and digits. */
export const SAMPLE_CALL = toolCall('sample_tool', '{"sample_key": "sample_value"}', 'sample123');

/** `text` is the sample call as a whole reply. */
export function spellingOf(text: string): CallSpelling {
  const { id, function: sample } = SAMPLE_CALL;
  const nameAt = text.indexOf(sample.name);
  const opening = text.slice(0, nameAt);
  const start = opening.search(/(\[\s*)?\{/);
  const object = start < 0 ? undefined : jsonAtStart(text.slice(start));
  const written = /\{\s*"sample_key":\s*"sample_value"\s*\}/.exec(text);
  if (object && /"name":\s*"$/.test(opening) && /"(arguments|parameters)":/.test(object.text))
    return { opening, open: text.slice(0, start).trim(), close: text.slice(start + object.text.length).trim() };
  if (written && start < 0 && nameAt > 0 && written.index > nameAt && !text.includes(id)) {
    const between = text.slice(nameAt + sample.name.length, written.index).trim();
    return { opening, open: opening.trim(), between, close: text.slice(written.index + written[0].length).trim() };
  }
  throw new InputError(
    `The chat template spells a tool call as ${JSON.stringify(text)}, and only a name with arguments in JSON can be read. Serve the model through a chat API, such as openai:, whose server reads the calls.`,
  );
}

/** LFM2 opens a call in Python's syntax with this token, which some of its templates never write. */
export const OPENS_PYTHON_CALL = '<|tool_call_start|>';

export const PLAIN_SPELLING = spellingOf(callInText(SAMPLE_CALL));
