/** What the formats that can be rewritten share. */
import { asText, isObject, type JsonObject, objectsIn } from '../json.ts';
import { type SourceEdits, withoutMarks } from './format.ts';

/** The same call with no arguments, in the type that they had. */
function withHiddenArguments(call: JsonObject): JsonObject {
  for (const key of ['function', 'custom']) {
    const inner = call[key];
    if (isObject(inner)) return { ...call, [key]: withHiddenArguments(inner) };
  }
  if (isObject(call.action)) return { ...call, action: { ...call.action, command: [] } };
  const key = ['arguments', 'input', 'args'].find((each) => each in call);
  if (!key) return call;
  // A custom tool's `input` is free text.
  if (typeof call[key] === 'string') return { ...call, [key]: key === 'input' ? '' : '{}' };
  return { ...call, [key]: {} };
}

/** A result's content with other words. Its images stay, and so do the fields of its text, such as a cache mark. */
export function withText(content: unknown, text: string): unknown {
  const parts = objectsIn(content);
  const texts = parts.filter((part) => typeof part.text === 'string');
  if (parts.length === 0) return text;
  const type = `${parts[0].type}`.startsWith('input_') ? 'input_text' : 'text';
  const joined = Object.assign({ type }, ...texts, { text: withoutMarks(text) });
  return parts.length === texts.length ? [joined] : [...parts.filter((part) => !texts.includes(part)), joined];
}

/** Gemini signs only the first of a reply's calls, in a field that each client names in its own way. */
function signatureOf(call: JsonObject): JsonObject {
  const fields = Object.entries(call).filter(([key]) => /^(extra_content|provider\w+|thought_?signature)$/i.test(key));
  return Object.fromEntries(fields.filter((field) => /thought_?signature/i.test(asText(field))));
}

/** The calls, results and other parts that stay. `change` gives a result its new text. */
export function surviving(
  sources: JsonObject[],
  edits: SourceEdits,
  change: (result: JsonObject, text: string) => JsonObject,
): JsonObject[] {
  const kept: JsonObject[] = [];
  let signature: JsonObject | undefined;
  for (const source of sources) {
    const edit = edits.get(source);
    if (edit === 'drop') {
      signature = { ...signatureOf(source), ...signature };
      continue;
    }
    const edited = edit === 'hide' ? withHiddenArguments(source) : edit ? change(source, edit.text) : source;
    const takesSignature = signature && Object.keys(signature).length > 0 && source.type !== 'text';
    kept.push(takesSignature ? { ...edited, ...signature } : edited);
    if (takesSignature) signature = undefined;
  }
  return kept;
}
