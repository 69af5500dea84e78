// Redraws every table and figure of docs/results.md and findings/tables.md from the kept records, with no model.
//   npm run findings
//   npm run findings -- --from runs/findings    first keeps that study folder's parts, in place of any of their names
//   npm run findings -- --to runs/findings      only writes the kept records out, as a study folder
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { drawFindings } from './page.ts';
import { keepRecords, unpackRecords } from './records.ts';

try {
  const { from, to } = parseArgs({ options: { from: { type: 'string' }, to: { type: 'string' } } }).values;
  if (from) keepRecords(from);
  if (to) {
    unpackRecords(to);
    console.log(`Wrote the records to ${to}`);
  } else {
    for (const [path, text] of await drawFindings()) {
      writeFileSync(path, text);
      console.log(`Wrote ${path}`);
    }
  }
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
