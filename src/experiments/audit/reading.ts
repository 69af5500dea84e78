/** Goes through files and folders one file at a time, so that one bad file does not stop the others. */
import { existsSync, realpathSync } from 'node:fs';
import { conversationsIn, type FileOptions, type Unread } from '../../agents/document.ts';
import { isFolder, readTranscript, transcriptsUnder } from '../../agents/files.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import { InputError } from '../../core/errors.ts';

export interface RefusedFile {
  file: string;
  reason: string;
  /** It was named by the user, and not just found in a folder. */
  named: boolean;
}

export interface ReadSummary {
  files: number;
  refusedFiles: RefusedFile[];
  unread: Unread[];
}

/** Each file once, however many of the paths lead to it. */
export function filesIn(paths: string[]): { file: string; named: boolean }[] {
  const files = new Map<string, { file: string; named: boolean }>();
  for (const path of paths) {
    const found = isFolder(path) ? transcriptsUnder(path) : [path];
    if (found.length === 0) throw new InputError(`${path} has no .json, .jsonl, .traj or .eval file under it.`);
    for (const file of found) {
      const real = existsSync(file) && !file.startsWith('/dev/') ? realpathSync(file) : file;
      if (!files.has(real)) files.set(real, { file, named: file === path });
    }
  }
  return [...files.values()];
}

/** It throws only if no file can be read. */
export async function readEach(
  paths: string[],
  options: FileOptions,
  take: (conversation: NamedConversation) => void,
): Promise<ReadSummary> {
  const reading: ReadSummary = { files: 0, refusedFiles: [], unread: [] };
  for (const { file, named } of filesIn(paths)) {
    try {
      const { conversations, unread } = conversationsIn(await readTranscript(file), options);
      conversations.forEach(take);
      reading.unread.push(...unread);
      reading.files++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reading.refusedFiles.push({ file, reason: error.message, named });
    }
  }
  if (reading.files === 0) throw new InputError(reading.refusedFiles.map(({ reason }) => reason).join('\n'));
  return reading;
}
