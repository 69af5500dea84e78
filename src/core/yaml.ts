import { type Document, LineCounter, parseDocument } from 'yaml';
import { InputError, messageOf, withPlace } from './errors.ts';
import { checkNesting, readText } from './files.ts';
import type { InputKind } from './limits.ts';

export interface YamlFile {
  value: unknown;
  document: Document;
  lineAt(offset: number): number;
}

/** Reads YAML, and so JSON too. */
export function readYaml(path: string, kind: InputKind): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(path, kind).replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [fault] = document.errors;
  if (fault) throw new InputError(`${path} line ${lineAt(fault.pos[0])}: not valid YAML (${fault.message}).`);
  return withPlace(path, () => {
    let value: unknown;
    try {
      value = document.toJS();
    } catch (error) {
      throw new InputError(`not valid YAML (${messageOf(error)}).`);
    }
    checkNesting(value);
    return { value, document, lineAt };
  });
}
