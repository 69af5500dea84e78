/** Appends each exchange to the folder's record, which only its owner can read. */
import { fchmodSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXCHANGES_FILE, type Exchange, lineOfExchange } from '../agents/exchange.ts';
import { cannotWrite } from '../core/files.ts';
import { checkOutput } from '../store/outputs.ts';

export class Recorder {
  readonly path: string;
  private readonly file: number;

  constructor(folder: string) {
    this.path = join(folder, EXCHANGES_FILE);
    checkOutput(this.path, 'exchanges');
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      this.file = openSync(this.path, 'a+', 0o600);
      if (fstatSync(this.file).isFile()) fchmodSync(this.file, 0o600);
    } catch (error) {
      throw cannotWrite(this.path, error);
    }
  }

  /** Not buffered: what has been appended survives a killed process. */
  append(exchange: Exchange): void {
    try {
      writeFileSync(this.file, `${this.endsInTornLine() ? '\n' : ''}${lineOfExchange(exchange)}\n`);
    } catch (error) {
      throw cannotWrite(this.path, error);
    }
  }

  /** A kill or a full disk leaves one, and it must not take the next line with it. */
  private endsInTornLine(): boolean {
    const { size } = fstatSync(this.file);
    const last = Buffer.from('\n');
    if (size > 0) readSync(this.file, last, 0, 1, size - 1);
    return last.toString() !== '\n';
  }
}
