import { cpSync, existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { backfire, MAIN, output, start, until } from '../support/cli.ts';
import {
  altered,
  checkpoint,
  fileWith,
  fromLines,
  readJson,
  readLines,
  scratch,
  TINY,
  toLines,
} from '../support/files.ts';

const recordsIn = (folder) => join(folder, 'records.jsonl');
const probe = (out, ...more) => [
  'probe',
  '--out',
  out,
  '--model',
  TINY,
  '--game',
  'sokoban',
  '--notation',
  'code',
  '--positions',
  6,
  '--json',
  ...more,
];
const sizeOf = (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

let whole: object[];

function expectWhole(folder) {
  const records = readLines(recordsIn(folder));
  const byKey = new Map(records.map((record) => [record.key, record]));
  expect(records).toHaveLength(whole.length);
  for (const { key, logprob } of whole) expect(byKey.get(key).logprob).toBeCloseTo(logprob, 3);
}

beforeAll(async () => {
  const folder = scratch();
  await output(probe(folder));
  whole = readLines(recordsIn(folder));
});

describe('a run finishes with every key once', () => {
  it('after kill -9, and refuses a second writer meanwhile', async () => {
    const folder = scratch();
    const first = start(probe(folder, '--positions', 200));
    await until(() => sizeOf(recordsIn(folder)) > 0);
    first.child.kill('SIGSTOP');
    expect(await backfire(probe(folder))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Another process is writing'),
    });
    first.child.kill('SIGKILL');
    await first.done;
    await output(probe(folder, '--positions', 12));
    const keys = readLines(recordsIn(folder)).map(({ key }) => key);
    expect(keys).toEqual([...new Set(keys)]);
    expect(keys).toEqual(expect.arrayContaining(whole.map(({ key }) => key)));
  });

  it('after a write fails midway, as on a full disk', async () => {
    const folder = scratch();
    const command = ['bash', '-c', 'ulimit -f 20; exec "$@"', 'bash', process.execPath, MAIN];
    expect(await backfire(probe(folder), { command })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Cannot write .*records.jsonl/),
    });
    const kept = readFileSync(recordsIn(folder), 'utf8').replace(/[^\n]*$/, '');
    expect(JSON.parse(await output(['report', folder, '--json']))).toMatchObject({
      records: fromLines(kept).length,
      warnings: [expect.stringContaining('has not finished')],
    });
    expect(JSON.parse(await output(probe(folder))).warnings).toEqual([]);
    expectWhole(folder);
    expect(readFileSync(recordsIn(folder), 'utf8').startsWith(kept)).toBe(true);
  });

  it('after its last lines are torn, and when it grows', async () => {
    const folder = scratch();
    await output(probe(folder, '--positions', 2, '--conditions', 'pre,fail'));
    for (const path of [recordsIn(folder), join(folder, 'pool.jsonl')]) truncateSync(path, sizeOf(path) - 30);
    await output(probe(folder));
    expectWhole(folder);
    expect(readLines(join(folder, 'pool.jsonl'))).toHaveLength(6);
    expect((await backfire(probe(folder))).stderr).toContain('Nothing is missing');
    expectWhole(folder);
  });
});

it('refuses settings that would change what a key means, naming the difference', async () => {
  const folder = scratch();
  await output(probe(folder, '--positions', 1));
  const before = readFileSync(recordsIn(folder));
  const refusals = [
    [probe(folder, '--seed', 2), 'seed is 1 there and 2 here'],
    [
      probe(folder, '--dry-run', '--wording', fileWith('neutral: Noted.')),
      'the wording of neutral is "Move received." there and "Noted." here',
    ],
    [['rollouts', '--out', folder], 'it is a probe run, not rollouts'],
  ];
  for (const [args, message] of refusals)
    expect(await backfire(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(readFileSync(recordsIn(folder))).toEqual(before);
  writeFileSync(recordsIn(folder), `${before}`.replace('\n{', '\n['));
  expect((await backfire(['report', folder])).stderr).toContain('records.jsonl line 2: not valid JSON');
  writeFileSync(join(folder, 'run.json'), JSON.stringify({ format: 'backfire-run', version: 4 }));
  expect((await backfire(['report', folder])).stderr).toContain('version 4, from a newer Backfire');
});

it('plans without a model and without writing', async () => {
  const folder = join(scratch(), 'new');
  expect(await output(probe(folder, '--dry-run', '--model', 'no/such-model'))).toContain(
    `${whole.length} records for each model`,
  );
  expect(existsSync(folder)).toBe(false);
  expect(await output(['rollouts', '--dry-run', '--episodes', 1])).toContain('24 episodes for each model');
});

it('runs a ladder in every format and source, and records how', async () => {
  const [folder, csv] = [scratch(), scratch()];
  const models = [TINY, checkpoint('llama-lora')];
  const args = probe(
    folder,
    '--model',
    models,
    '--ladder',
    '--positions',
    2,
    '--format',
    'chat,completion,ragen',
    '--source',
    'perturbed,random,proposed',
    '--csv',
    csv,
  );
  const { strata, pooled } = JSON.parse(await output(args));
  expect(strata.filter(({ ladder }) => ladder).map(({ format, ladder }) => [format, ladder.steps[0].to])).toEqual(
    ['chat', 'completion', 'ragen'].map((format) => [format, models[1]]),
  );
  expect(strata.some(({ proposed }) => proposed)).toBe(true);
  expect(pooled.gain.mean).toBeCloseTo(-pooled.copy.mean - pooled.sem.mean, 9);
  expect(readJson(join(folder, 'run.json'))).toMatchObject({
    version: 3,
    seed: 1,
    history: models.map((model) => ({
      model,
      device: 'cpu',
      versions: { node: process.versions.node },
      checks: [{ format: 'chat' }, { format: 'completion' }, { format: 'ragen' }],
    })),
  });
  expect(readdirSync(csv)).toContain('probe-ragen-ladder.csv');
  expect((await backfire(args)).stderr.match(/Nothing is missing/g)).toHaveLength(2);
});

it("counts what a user's items skip, and refuses an item that has changed", async () => {
  const item = (id, more) => ({
    item_id: id,
    goal: 'Find Ada.',
    failed_action: 'find()',
    obs_fail: 'TypeError',
    ...more,
  });
  const run = (items) => backfire(['probe', '--out', folder, '--model', TINY, '--items', fileWith(toLines(items))]);
  const folder = scratch();
  const { stdout } = await run([item('a', { obs_neutral: 'Noted.' }), item('b')]);
  expect(stdout.replaceAll('\n', ' ')).toMatch(/11 records.*success on 2 items.*neutral on 1 item/);
  expect(await run([item('b', { goal: 'Find Bo.' })])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another item "b": its "goal" differs'),
  });
});

it('saves each episode of a rollouts run, as play would have played it', async () => {
  const folder = scratch();
  const settings = ['--model', TINY, '--game', 'connect4', '--max-turns', 2, '--json'];
  const { episodes } = JSON.parse(
    await output(['rollouts', '--out', folder, '--harness', 'verbatim,legal', '--episodes', 2, ...settings]),
  );
  const record = readLines(recordsIn(folder)).find(({ harness, seed }) => harness === 'legal' && seed === 2);
  const replies = (text) =>
    fromLines(text)
      .filter(({ type }) => type === 'attempt')
      .map(({ reply }) => reply);
  expect(episodes).toBe(4);
  expect(replies(await output(['replay', join(folder, 'episodes', record.episode), '--json']))).toEqual(
    replies(await output(['play', '--harness', 'legal', '--seed', 2, ...settings])),
  );
  expect(fromLines(await output(['replay', folder, '--json']))).toHaveLength(4);
  expect((await backfire(['rollouts', '--out', folder, ...settings, '--max-turns', 3])).stderr).toContain(
    'max-turns is 2 there and 3 here',
  );
});

it('does not score a model again because its folder has moved', async () => {
  const folder = scratch();
  await output(probe(folder, '--positions', 1));
  expect((await backfire(probe(folder, '--positions', 1, '--model', altered('llama')))).stderr).toContain(
    `Nothing is missing for ${TINY}`,
  );
});

it('warns in a report of a missing shard and of folders that disagree, and joins one model under two names', async () => {
  const [first, second, edited] = [scratch(), scratch(), scratch()];
  await output(probe(first, '--positions', 2, '--shard', '1/2'));
  await output(probe(second, '--positions', 2, '--shard', '2/2', '--model', altered('llama')));
  cpSync(first, edited, { recursive: true });
  const [record, ...rest] = readLines(recordsIn(first));
  writeFileSync(recordsIn(edited), toLines([{ ...record, logprob: record.logprob - 0.01 }, ...rest]));
  const lacking = readLines(recordsIn(second)).length;
  expect(JSON.parse(await output(['report', first, edited, '--json'])).warnings).toEqual([
    expect.stringContaining(`lacks ${lacking} keys`),
    expect.stringContaining('disagree on 1 key.'),
  ]);
  const joined = await output(['report', first, second]);
  expect(joined).toMatch(/^- For llama,.*from\s2\spositions/s);
  expect(joined).not.toContain('Warning');
});

it("reports two sets of a user's items apart, even under the same ids", async () => {
  const folders = [scratch(), scratch()];
  for (const [index, out] of folders.entries()) {
    await output([
      'probe',
      '--out',
      out,
      '--model',
      TINY,
      '--items',
      fileWith(toLines([{ item_id: 1, goal: `Goal ${index}`, failed_action: 'a()', obs_fail: 'No' }])),
    ]);
  }
  expect(JSON.parse(await output(['report', ...folders, '--json'])).reports.map(({ records }) => records)).toEqual([
    5, 5,
  ]);
});
