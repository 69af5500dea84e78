/** A transcript file as a harness would keep it, in the same shape. */
import type { Harness } from '../../harnesses/harness.ts';
import { InputError, withPlace } from '../core/errors.ts';
import { converted, type FileOptions, findConversations } from './document.ts';
import type { TranscriptFile } from './files.ts';
import { restoreOddValues } from './json.ts';
import { rewriteRequest } from './rewrite.ts';

/** The JSON texts to print: one for each line of JSON Lines, or else the one. It changes the file's value. */
export async function rewriteFile(file: TranscriptFile, harness: Harness, options: FileOptions): Promise<string[]> {
  const { name, brokenLines } = file;
  if (file.isArchive)
    throw new InputError(`${name} cannot be rewritten. Make JSON of it: inspect log dump ${name} > log.json`);
  if (file.traffic)
    throw new InputError(`${name} is a proxy's record. To rewrite its requests, give the proxy --harness.`);
  const other = converted(file, options);
  if (other) throw new InputError(`${name}: the ${other.name} format cannot be rewritten.`);
  if (brokenLines.length > 0)
    throw new InputError(`${name} line ${brokenLines[0]} is not valid JSON, so a rewrite would lose it.`);
  const { found, isOneMessage } = findConversations(file);
  for (const each of found) {
    const { list, entries, holder = {} } = each;
    const stranger = list.findIndex((member, index) => member !== entries[index]);
    if (stranger >= 0) throw new InputError(`${name}: entry ${stranger + 1} of a list of messages is not a message.`);
    const { messages, system } = await withPlace(name, () => rewriteRequest(holder, entries, harness, options));
    Object.assign(holder, system);
    list.length = 0;
    for (const message of messages) list.push(message);
  }
  const lines = isOneMessage ? found[0].list : file.lineNumbers ? (file.value as unknown[]) : [file.value];
  return lines.map((line) => restoreOddValues(JSON.stringify(line)));
}
