import { InvalidArgumentError } from 'commander';
import { messageOf } from '../core/errors.ts';
import { nameList, option } from '../core/options.ts';

function pattern(text: string): RegExp {
  try {
    return new RegExp(text, 'im');
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** The options that say how a transcript is read. */
export const transcriptOptions = {
  errorPattern: option(
    'regex',
    'a result that matches has failed (default: an exit code, or text like an error)',
    pattern,
  ),
  readOnly: option('tools', 'more tools that change nothing, where their names do not say so', nameList),
  ignoreKeys: option('keys', 'more keys of the arguments that are only a label, as "thought" is', nameList),
};
