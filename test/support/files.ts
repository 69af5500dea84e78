import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const REAL_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
export const checkpoint = (name) => `test/fixtures/checkpoints/${name}`;
/** Random weights: real arithmetic in milliseconds, and nonsense for replies. */
export const TINY = checkpoint('llama');

const made = [];

export function scratch() {
  made.push(mkdtempSync(join(tmpdir(), 'backfire-test-')));
  return made.at(-1);
}

export function removeScratch() {
  for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true });
}

export function fileWith(content, name = 'input') {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
export const fromLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const readLines = (path) => fromLines(readFileSync(path, 'utf8'));

/** A copy of a tiny checkpoint, with changes to its JSON files. */
export function altered(name, changes = {}) {
  const folder = scratch();
  cpSync(checkpoint(name), folder, { recursive: true });
  for (const [file, values] of Object.entries(changes)) {
    writeFileSync(join(folder, file), JSON.stringify({ ...readJson(join(folder, file)), ...values }));
  }
  return folder;
}
