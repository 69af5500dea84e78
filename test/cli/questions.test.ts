/** A researcher's own question, from the command line. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { backfire, output } from '../support/cli.ts';
import { fileWith, scratch, TINY, toLines } from '../support/files.ts';
import { recordsIn } from '../support/runs.ts';

it("goes from a study's variant to its rows, a split, a comparison and the prompt that was scored", async () => {
  const item = (id) => ({
    item_id: id,
    goal: 'Go.',
    failed_action: `go(${id})`,
    obs_fail: 'No.',
    team: id % 2 ? '=odd' : 'even',
  });
  const text = (more) => `models: [${resolve(TINY)}]\nprobe: {items: items.jsonl, conditions: [pre, fail], ${more}}`;
  const study = fileWith(text('variant: {mine: mine.yaml}'), 'study.yaml');
  const beside = (name, content) => writeFileSync(join(dirname(study), name), content);
  beside('items.jsonl', toLines([1, 2, 3, 4].map(item)));
  beside('mine.yaml', 'ending: Try again.');
  beside('other.yaml', 'items.observation: "Result: {text}"');
  beside('second.yaml', text('wording: other.yaml'));
  const [a, b, csv] = [scratch(), scratch(), scratch()];
  await output(['study', study, '--out', a, '--csv', csv]);
  await output(['study', join(dirname(study), 'second.yaml'), '--out', b]);

  const rows = parse(readFileSync(join(csv, 'probe-items.csv')), { columns: true, bom: true });
  const record = recordsIn(join(a, 'probe')).find((each) => each.item === '1' && each.condition === 'mine');
  expect([rows.length, rows[0].team, Number(rows[0]['logprob.mine'])]).toEqual([4, "'=odd", record.logprob]);
  const { by } = JSON.parse(await output(['report', a, '--by', 'team', '--json']));
  expect(by.groups[0].measures.gain.mean).toBeCloseTo((Number(rows[0].gain) + Number(rows[2].gain)) / 2, 9);
  expect(await backfire(['report', a, '--by', 'side'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('team'),
  });

  const page = join(csv, 'compare.html');
  const { differs, pairs } = JSON.parse(await output(['compare', a, b, '--json', '--html', page]));
  expect([pairs, differs.map(({ what }) => what)]).toEqual([4, ['the wording of items.observation']]);
  expect(readFileSync(page, 'utf8')).toMatch(/<h1>.*The runs differ in.*<svg/s);

  const input = await output(['prompt', '--run', a, '--item', 1, '--condition', 'mine']);
  expect(JSON.parse(await output(['score', '-', '--model', TINY], { input })).logprob).toBeCloseTo(record.logprob, 3);
});
