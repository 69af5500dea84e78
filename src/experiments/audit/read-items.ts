/** What `--items` names: a file of items, or a folder of transcripts, such as a proxy's, whose failures are the items. */
import { basename } from 'node:path';
import type { FileOptions } from '../../agents/document.ts';
import { EXCHANGES_FILE } from '../../agents/exchange.ts';
import { isFolder } from '../../agents/files.ts';
import { InputError } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import { plural } from '../../core/text.ts';
import { type Item, parseItems } from '../probe/item-file.ts';
import { auditConversation, type ConversationAudit, countAll } from './counts.ts';
import { cutsInWords } from './cuts.ts';
import { auditWarnings } from './findings.ts';
import { ItemLines } from './items.ts';
import { readEach } from './reading.ts';

/** A folder gives the items that `audit --save-items` would write. `notify` hears what they lack. */
export async function readItems(path: string, options: FileOptions, notify: (text: string) => void): Promise<Item[]> {
  if (!isFolder(path) && basename(path) !== EXCHANGES_FILE) return parseItems(await readInput(path, 'items'), path);
  const secrets = new (await import('../../agents/secrets.ts')).Secrets();
  const items = new ItemLines();
  const audits: ConversationAudit[] = [];
  const reading = await readEach([path], options, (conversation) => {
    const audit = auditConversation(conversation);
    audits.push(audit);
    if (audit.failures.length > 0) items.add(secrets.maskedConversation(conversation));
  });
  const counts = countAll(audits);
  secrets.masked(auditWarnings(counts, reading)).forEach(notify);
  const found = `${path} holds ${plural(counts.failedCalls, 'failed call')}`;
  if (items.lines.length === 0) throw new InputError(`${found} in ${plural(counts.calls, 'call')}, and gives no item.`);
  notify(`${found}, and gives ${plural(items.lines.length, 'item')}. ${cutsInWords(items.cuts)}`);
  secrets.notices.forEach(notify);
  return parseItems(items.lines.join(''), path);
}
