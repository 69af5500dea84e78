/** `pool.jsonl`: every item that a run has scored. An id can never come to mean another item. */
import { InputError } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import { type LogWriter, readLog, resumeLog } from '../../store/log-file.ts';
import { poolPath } from '../../store/run-folder.ts';
import { type PoolEntry, poolEntrySchema } from './records.ts';

export class PoolFile {
  private readonly failed = new Map<string, string | null>();
  private readonly unsaved = new Map<string, PoolEntry>();
  private writer?: LogWriter;

  constructor(
    private readonly folder: string,
    entries: PoolEntry[],
  ) {
    for (const entry of entries) this.unsaved.set(entry.key, entry);
    for (const stored of readLog(poolPath(folder), poolEntrySchema)) {
      const entry = this.unsaved.get(stored.key) ?? stored;
      const changed = Object.keys({ ...stored, ...entry }).find(
        (field) => fingerprint([stored[field]]) !== fingerprint([entry[field]]),
      );
      if (changed) {
        throw new InputError(
          `${folder} holds another item "${stored.item}": its "${changed}" differs. Use another --out, or a new id.`,
        );
      }
      this.unsaved.delete(stored.key);
      this.failed.set(stored.key, stored.failed);
    }
  }

  /** The failed move of an item that is on file. */
  failedMove(key: string): string | null | undefined {
    return this.failed.get(key);
  }

  begin(): void {
    this.writer ??= resumeLog(poolPath(this.folder), poolEntrySchema, () => {});
    for (const entry of this.unsaved.values()) this.add(entry);
    this.unsaved.clear();
  }

  add(entry: PoolEntry): void {
    (this.writer as LogWriter).append(entry);
  }

  close(): void {
    this.writer?.close();
  }
}
