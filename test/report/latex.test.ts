import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { latexText, tableLatex } from '../../src/report/latex.ts';
import { backfire, output } from '../support/cli.ts';
import { scratch } from '../support/files.ts';

const RUN = 'test/fixtures/releases/a7476a5/probe';

it('writes a table with its intervals, and says what their marks mean', () => {
  const estimate = { mean: -0.25, low: -0.5, high: 0.1, clear: false, method: 't', n: 6, clusters: 6 };
  const columns = [
    ['model', 'text'],
    ['Δcopy', 'nats'],
    ['repeats', 'share'],
  ];
  const lines = tableLatex({ id: 'a', title: 'T', says: 'S.', columns, rows: [['my_model', estimate, 0.5]] }).split(
    '\n',
  );
  expect(lines).toContain(String.raw`model & $\Delta$copy & repeats, \% \\`);
  expect(lines).toContain(String.raw`my\_model & $-$0.25 {[}$-$0.50, +0.10]\textasciitilde{} & 50.0 \\`);
  expect(lines).toContain(String.raw`\begin{tabular}{lrr}`);
  expect(lines.find((line) => line.startsWith('\\caption'))).toContain('no clear effect');
});

it('never lets a text be a command, a comment or the end of a cell', () => {
  expect(latexText('\\input{a}\né日')).toBe(
    String.raw`\textbackslash{}input\{a\}\textbackslash{}né\textbackslash{}u\{65e5\}`,
  );
  const harmless = /\\(text[a-z]+|ldots)\{"?\}|\\[{}$&#_%]|\$(-|\\times|\\Delta)\$|\{[[*]?\}/g;
  const text = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
  fc.assert(fc.property(text, (given) => !/[\\{}$&#_%^~[\n]|[^ -ÿ]/.test(latexText(given).replace(harmless, ''))));
});

it("gives each of a report's tables a file, and leaves a user's own alone", async () => {
  const folder = scratch();
  await output(['report', RUN, '--latex', folder, '--csv', folder]);
  const namesOf = (ending) => readdirSync(folder).flatMap((name) => (name.endsWith(ending) ? name.slice(0, -4) : []));
  expect([...namesOf('.tex'), 'probe-items'].sort()).toEqual(namesOf('.csv').sort());
  await output(['report', RUN, '--latex', folder]);
  writeFileSync(join(folder, 'probe-pool.tex'), 'mine');
  expect((await backfire(['report', RUN, '--latex', folder])).status).toBe(2);
  expect(readFileSync(join(folder, 'probe-pool.tex'), 'utf8')).toBe('mine');
});
