import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { drawFindings, PAGE, TABLE } from '../findings/page.ts';
import * as published from '../src/experiments/published.ts';

const page = readFileSync(PAGE, 'utf8');

/** Numbers with a decimal point, and percentages. Code, links' targets and names such as SmolLM2-1.7B hold no figure. */
function figuresIn(text) {
  const words = text.replace(/```.*?```|`[^`]*`|\]\([^)]*\)|95% interval/gs, '');
  return words.match(/(?<![\w.-])[−+]?\d+(\.\d+(?!\w)|(?=%))/g) ?? [];
}

const tablesIn = (text) => (text.match(TABLE) ?? []).join('');

it('has the tables and figures that the kept records give', async () => {
  const files = await drawFindings();
  expect(files.size).toBeGreaterThan(5);
  for (const [path, text] of files) expect(readFileSync(path, 'utf8'), basename(path)).toBe(text);
});

it("takes every figure in an answer's words from that answer's tables, or from a published study", () => {
  const answers = page.split(/^## /m).filter((section) => /^\d\. /.test(section));
  expect(answers).toHaveLength(7);
  const quoted = [
    ...figuresIn(JSON.stringify(published).replaceAll('-', '−')),
    ...Object.values(published.gamesStudy.exactRepeats).map(String),
  ];
  for (const answer of answers) {
    const known = [...figuresIn(tablesIn(answer)), ...quoted];
    const figures = figuresIn(answer.replace(TABLE, ''));
    expect(figures.length).toBeGreaterThan(0);
    expect(figures.filter((figure) => !known.includes(figure))).toEqual([]);
  }
});

it("takes every figure in the README's findings from those tables", () => {
  const [, findings] = readFileSync('README.md', 'utf8').match(/^## What it finds\n(.*?)^## /ms);
  const known = figuresIn(tablesIn(page));
  expect(figuresIn(findings).length).toBeGreaterThan(5);
  expect(figuresIn(findings).filter((figure) => !known.includes(figure))).toEqual([]);
});
