import { type Document, isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { InputError, messageOf, withPlace } from './errors.ts';
import { checkNesting, readText } from './files.ts';
import type { InputKind } from './limits.ts';

export interface YamlFile {
  value: unknown;
  document: Document;
  lineAt(offset: number): number;
}

/**
 * Whether the `#` after a value with no quotes may be more of that value. One that stands two spaces off, with a space
 * after it, is plainly a comment. So is any that has a space after it and follows a single name.
 */
function mayBeCut(value: string, rest: string, isSentence: boolean): boolean {
  if (/^[ \t]*#\S/.test(rest)) return true;
  return /^ ?#/.test(rest) && (isSentence || value.includes(' '));
}

/** Gives the place of the first text that a comment may have cut short. */
function findCut(document: Document, text: string, isSentence: (key: string) => boolean): number | undefined {
  let found: number | undefined;
  visit(document, {
    Scalar(role, { type, range, value, source = '' }, ancestors) {
      if (role === 'key' || type !== 'PLAIN' || !range) return;
      const { key } = ancestors.findLast(isPair) ?? {};
      const sentence = isScalar(key) && isSentence(`${key.value}`);
      if (!sentence && typeof value !== 'string') return;
      const rest = text.slice(range[1]);
      // A sentence may go on in the next line, if that is indented further.
      const indent = /^ */.exec(text.slice(text.lastIndexOf('\n', range[0] - 1) + 1))?.[0];
      const goesOn = sentence && new RegExp(`^ *\\n${indent} +#`).test(rest);
      if (goesOn || mayBeCut(source, rest, sentence)) found ??= range[1];
    },
  });
  return found;
}

const QUOTE_IT = 'A text needs quotes if it holds ": " or starts with a sign such as { or *.';

/** Reads YAML, and so JSON too. `isSentence` says which keys hold free text. */
export function readYaml(path: string, kind: InputKind, isSentence = (_key: string) => false): YamlFile {
  const lineCounter = new LineCounter();
  const text = readText(path, kind).replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // A text that starts with "!" loses its first word as an unknown tag, of which the library only warns.
  const [fault] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  if (fault)
    throw new InputError(`${path} line ${lineAt(fault.pos[0])}: not valid YAML (${fault.message}). ${QUOTE_IT}`);
  const cut = findCut(document, text, isSentence);
  if (cut !== undefined) {
    throw new InputError(
      `${path} line ${lineAt(cut)}: YAML takes a # as the start of a comment, and drops the rest. Put the text in quotes, or the comment on a line of its own.`,
    );
  }
  return withPlace(path, () => {
    let value: unknown;
    try {
      value = document.toJS();
    } catch (error) {
      throw new InputError(`not valid YAML (${messageOf(error)}). ${QUOTE_IT}`);
    }
    checkNesting(value);
    return { value, document, lineAt };
  });
}
