/** Every distinct answer of a task becomes a choice, so one odd row changes each prompt, and the level of chance. */
import { InputError } from '../../core/errors.ts';
import type { Line } from '../../core/files.ts';
import type { Example } from './task.ts';

const SPREADSHEET_ERROR = /^(#(N\/A|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)|Err:5\d\d)$/;
const MISSING_VALUE = /^(null|nan|n\/a|\\N|undefined)$/i;
const TOTAL = /^((grand |sub-?)?totals?|sum|count|average):?$/i;

/** `choices` holds the rows of each answer. What cannot be a choice is refused, and what may not be gets a notice. */
export function checkChoices(choices: Line<Example>[][], onNotice: (notice: string) => void): void {
  const mostUsed = choices.reduce((most, rows) => Math.max(most, rows.length), 0);
  for (const rows of choices) {
    const [{ place, value }] = rows;
    if (SPREADSHEET_ERROR.test(value.right))
      throw new InputError(
        `${place}: its answer is ${value.right}, a spreadsheet's error. Mend the row, or remove it.`,
      );
    if (MISSING_VALUE.test(value.right)) {
      onNotice(
        `${place}: its answer, "${value.right}", looks like a missing value, and becomes a choice in every prompt.`,
      );
      continue;
    }
    if (rows.length > 1 || mostUsed < 3) continue;
    if (TOTAL.test(value.input))
      throw new InputError(`${place}: "${value.input}" looks like a row of totals, not an example. Remove it.`);
    onNotice(`${place}: no other row has the answer "${value.right}", which becomes a choice in every prompt.`);
  }
}
