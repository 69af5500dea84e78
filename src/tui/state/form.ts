/** A few fields to fill in with the keyboard, as a value. */

export interface FormField {
  label: string;
  value: string;
  /** What the left and right arrows go through. In a field that has none, they move the cursor. */
  options?: string[];
  /** Whether text can be typed into it. */
  free?: boolean;
  hint?(value: string): string;
}

export interface Form {
  purpose: 'menu' | 'fork' | 'type' | 'opponent' | 'feedback';
  title: string;
  about: string;
  fields: FormField[];
  active: number;
  /** How many characters of the active field stand after the cursor. */
  behind: number;
  /** In a field with options, the first character that is typed replaces the value. */
  typing?: boolean;
  error?: string;
  /** For the opponent's form: each legal move, by its spelling. */
  legal?: Map<string, string>;
}

const LONGEST = 400;

/** The entry `by` places after `value`, going round. */
export function cycle<T>(options: readonly T[], value: T, by = 1): T {
  const index = options.indexOf(value);
  return options[index < 0 ? 0 : (index + by + options.length) % options.length];
}

/** The text after a key at its end. A key that does not edit leaves it as it was. */
export function edited(text: string, key: string): string {
  if (key === 'backspace') return [...text].slice(0, -1).join('');
  if (key === 'ctrl+w') return text.replace(/\S*\s*$/, '');
  if (key === 'ctrl+u') return '';
  return [...key].length === 1 ? text + key : text;
}

export function withValue(form: Form, index: number, value: string): Form {
  return { ...form, fields: form.fields.with(index, { ...form.fields[index], value }) };
}

/** The active field's text on each side of the cursor. */
export function aroundCursor({ fields, active, behind }: Form): [before: string, after: string] {
  const characters = [...fields[active].value];
  const cursor = characters.length - behind;
  return [characters.slice(0, cursor).join(''), characters.slice(cursor).join('')];
}

function withTextBeforeCursor(form: Form, change: (before: string) => string, replaces: boolean): Form {
  const { free, options } = form.fields[form.active];
  if (!free) return form;
  const [before, after] = aroundCursor(form);
  const value = change(replaces && options && !form.typing ? '' : before) + after;
  if (value.length > LONGEST) return { ...form, error: `A field holds at most ${LONGEST} characters.` };
  return { ...withValue(form, form.active, value), typing: true };
}

export function pasteInto(form: Form, text: string): Form {
  return withTextBeforeCursor({ ...form, error: undefined }, (before) => before + text, true);
}

const SIDEWAYS: Record<string, number | undefined> = { left: -1, right: 1, home: -LONGEST, end: LONGEST };
const UPRIGHT: Record<string, number | undefined> = { up: -1, down: 1, tab: 1 };

/** Every key but enter and escape. */
export function pressIn(given: Form, key: string): Form {
  const form = { ...given, error: undefined };
  const { options, value } = form.fields[form.active];
  const sideways = SIDEWAYS[key];
  const upright = UPRIGHT[key];
  if (upright)
    return { ...form, active: cycle([...form.fields.keys()], form.active, upright), behind: 0, typing: false };
  if (sideways && options)
    return { ...withValue(form, form.active, cycle(options, value, Math.sign(sideways))), typing: false };
  if (sideways) return { ...form, behind: Math.max(0, Math.min([...value].length, form.behind - sideways)) };
  return withTextBeforeCursor(form, (before) => edited(before, key), [...key].length === 1);
}
