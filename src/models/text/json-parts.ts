/** The parts of JSON as they were written, where it stands among other text. */

/** Where the object or list that `text` begins with ends, or where its members do. Nothing, if it is never closed. */
function boundsOf(text: string): number[] | undefined {
  const bounds = [0];
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if ('{['.includes(character)) depth++;
    else if (depth === 1 && ',:'.includes(character)) bounds.push(at);
    else if ('}]'.includes(character) && --depth === 0) return [...bounds, at];
  }
  return undefined;
}

export interface JsonParts {
  text: string;
  /** A list's items, or an object's keys and values in turn. */
  parts: string[];
}

/** The valid object or list that `text` begins with, if there is one. */
export function jsonAtStart(text: string): JsonParts | undefined {
  const bounds = /^[{[]/.test(text) ? boundsOf(text) : undefined;
  if (!bounds) return undefined;
  const whole = text.slice(0, bounds[bounds.length - 1] + 1);
  try {
    JSON.parse(whole);
  } catch {
    return undefined;
  }
  const parts = bounds.slice(1).map((end, index) => text.slice(bounds[index] + 1, end).trim());
  return { text: whole, parts: parts.filter(Boolean) };
}

/** The text of each value of an object, by its key. */
export function valuesIn({ parts }: JsonParts): Map<string, string> {
  const values = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) values.set(JSON.parse(parts[at]), parts[at + 1]);
  return values;
}
