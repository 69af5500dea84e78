/** A few fields to fill in with the keyboard. */

export interface Field {
  label: string;
  value: string;
  /** What the left and right arrows go through. */
  options?: string[];
  /** Whether text can be typed into it. */
  free?: boolean;
  hint?(value: string): string;
}

export interface Form {
  title: string;
  about: string;
  fields: Field[];
  active: number;
  /** Whether the active field has been typed into; the first character replaces what was there. */
  typing?: boolean;
  /** Takes the fields' values. What it throws is shown, and the form stays. */
  submit(values: string[]): void;
  cancel?(): void;
  error?: string;
}

const LONGEST = 400;

/** The entry `by` places after `value`, going round. */
export function cycle<T>(options: readonly T[], value: T, by = 1): T {
  const index = options.indexOf(value);
  return options[index < 0 ? 0 : (index + by + options.length) % options.length];
}

export function moveField(form: Form, by: number): void {
  form.active = cycle([...form.fields.keys()], form.active, by);
  form.typing = false;
}

export function changeValue(form: Form, by: number): void {
  const field = form.fields[form.active];
  if (field.options) field.value = cycle(field.options, field.value, by);
  form.typing = false;
}

/** The text after a key, or nothing for a key that does not edit. */
export function edited(text: string, key: string): string | undefined {
  if (key === 'backspace') return [...text].slice(0, -1).join('');
  if (key === 'ctrl+u') return '';
  return [...key].length === 1 ? (text + key).slice(0, LONGEST) : undefined;
}

export function typeInto(form: Form, key: string): void {
  const field = form.fields[form.active];
  const value = field.free ? edited(form.typing || key === 'backspace' ? field.value : '', key) : undefined;
  if (value === undefined) return;
  field.value = value;
  form.typing = true;
}
