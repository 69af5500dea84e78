/** From options as values to a command's flags. */
import { type Command, Option as Flag } from 'commander';
import { dashed, type OptionSet } from '../core/options.ts';

export function withOptions(command: Command, ...sets: OptionSet[]): Command {
  for (const [key, option] of sets.flatMap((set) => Object.entries(set))) {
    const { argument, help, parse, choices, repeats, conflicts = [] } = option;
    const flag = new Flag(`--${dashed(key)}${argument ? ` <${argument}>` : ''}`, help);
    if (choices) flag.choices(choices);
    if (argument) flag.argParser((text, earlier = []) => (repeats ? [earlier, parse(text)].flat() : parse(text)));
    if (option.default !== undefined) flag.default(option.default, `${option.default}`);
    command.addOption(flag.conflicts(conflicts));
  }
  return command;
}
