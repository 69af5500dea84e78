import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { readStudy } from '../../src/studies/file.ts';
import { planStudy } from '../../src/studies/plan.ts';
import { backfire, output } from '../support/cli.ts';
import { altered, fileWith, fromLines, readLines, scratch, TINY, toLines } from '../support/files.ts';
import { expectSameRecords, tinyStudy } from '../support/studies.ts';

const whole = scratch();
let first: object;

beforeAll(async () => {
  first = await backfire(['study', tinyStudy(['./no/such/model']), '--out', whole]);
});

it('skips a model that cannot be had, loads the others once, and says so in its exit status', () => {
  expect(first).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Skipping \.\/no\/such\/model: Unknown model.*not complete/s),
  });
  expect(first.stderr.match(/in float32 on/g)).toHaveLength(1);
  expect(first.stdout).toMatch(/Corrective gain.*Repeats by harness.*Verdict for/s);
  expect(readdirSync(whole)).toEqual(['probe', 'report-figures', 'report.html', 'rollouts', 'routing']);
});

describe('shards', () => {
  const shards = [scratch(), scratch()];
  const merge = (folders, out = scratch()) => backfire(['merge', ...folders, '--out', out, '--json']);

  beforeAll(() =>
    Promise.all(
      shards.map((out, index) =>
        output(['study', tinyStudy(), '--shard', `${index + 1}/2`, '--out', out, '--threads', 1]),
      ),
    ),
  );

  it('share no position or seed, and merge into the single run, however often', async () => {
    const [a, b] = shards.map(
      (folder) => new Set(readLines(join(folder, 'probe/records.jsonl')).map(({ position }) => position)),
    );
    expect([a.size, b.size, [...a].some((position) => b.has(position))]).toEqual([2, 2, false]);
    const out = scratch();
    for (const _ of [1, 2]) expect(await merge(shards, out)).toMatchObject({ status: 0 });
    expectSameRecords(out, whole);
    expect(readdirSync(join(out, 'rollouts/episodes'))).toEqual(readdirSync(join(whole, 'rollouts/episodes')));
  });

  it('name the keys of one that never ran', async () => {
    const { status, stdout } = await merge([shards[0], scratch()]);
    const absent = readLines(join(shards[1], 'rollouts/records.jsonl')).map(({ key }) => key);
    expect([status, JSON.parse(stdout).merged[1].missing.sort()]).toEqual([1, absent.sort()]);
  });

  it('name the keys of a model that never loaded', async () => {
    const [broken, out] = [altered('llama', { 'config.json': { intermediate_size: 41 } }), scratch()];
    await backfire(['study', tinyStudy(), '--model', broken, '--shard', '1/1', '--out', out]);
    const { status, stdout } = await merge([out]);
    expect([status, JSON.parse(stdout).merged[1].missing.length]).toEqual([1, 4]);
  });

  it('name a key whose values conflict, and refuse runs of another meaning', async () => {
    const copy = scratch();
    await merge([join(shards[0], 'probe')], copy);
    const [changed, close, ...rest] = readLines(join(copy, 'records.jsonl'));
    writeFileSync(
      join(copy, 'records.jsonl'),
      toLines([{ ...changed, logprob: changed.logprob - 0.01 }, { ...close, logprob: close.logprob - 1e-5 }, ...rest]),
    );
    const { status, stdout, stderr } = await merge([join(whole, 'probe'), copy]);
    expect([status, JSON.parse(stdout).merged[0].conflicting]).toEqual([1, [changed.key]]);
    expect(stderr).toContain(`conflicting: ${changed.key}`);
    expect(await merge([join(whole, 'probe'), join(whole, 'routing')])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('a probe run, not routing'),
    });
  });
});

it.each([
  ['models: [a]\nprobe:\n  positons: 3', /line 3: unknown key "positons".*positions/],
  ['models: [a]\n\nprobes: {}', /line 3: unknown key "probes"/],
  ['models: [a]\nprobe:\n  positions: many', /line 3: "positions" cannot be many/],
  ['models: [a]\nrollouts:\n  takeback: yes', /line 3: "takeback" is true or false/],
  ['models: [a]\nrollouts:\n  opponent: sly', /line 3: "opponent" cannot be sly/],
  ['models: [a]\nrollouts:\n  game: chess', /line 3: Unknown game/],
  ['models: [a]\nprobe: [{}, {}]', /two parts are named "probe"/],
  ['models: [a]\nprobe: {name: ../up}', /cannot name a part's folder/],
  ['probe:', /no "models"/],
  ['version: 2', /line 1: this is study version 2/],
  ['models: [a\nprobe:', /line \d: not valid YAML/],
  ['models: [a]\nprobe:\nslurm:\n  options: {array: 1}', /line 4: Backfire sets "array" itself/],
])('refuses the study %j', async (text, message) => {
  await expect(async () => planStudy(readStudy(fileWith(text)), {})).rejects.toThrow(message);
});

it('reads a study whatever its line ends', () => {
  expect(readStudy(fileWith('version: "1"\rmodels: [a]\rprobe:\r  positions: 2\r')).parts[0].options).toMatchObject({
    positions: 2,
  });
});

it.each(['quick', 'games', 'routing'])('plans the built-in study %s', async (name) => {
  for (const { plan } of await planStudy(readStudy(name, { set: name === 'routing' ? [] : ['positions=2'] }), {
    catalog: BUILT_IN,
  }))
    expect(plan.size().records).toBeGreaterThan(0);
});

it('takes only the parts that are named, and refuses a name that it lacks', () => {
  expect(readStudy('findings', { parts: ['sham', 'why'] }).parts.map(({ name }) => name)).toEqual(['sham', 'why']);
  expect(() => readStudy('quick', { parts: ['sham'] })).toThrow(/no part "sham". Its parts are: probe/);
});

it('takes a path in --set from the working folder, and refuses a cap that each Slurm task would spend', async () => {
  expect(readStudy('quick', { set: ['wording=my.yaml'] }).parts[0].options.wording).toBe(resolve('my.yaml'));
  expect((await backfire(['study', 'quick', '--slurm', 2, '--out', scratch(), '--max-calls', 9])).stderr).toContain(
    'each Slurm task',
  );
});

it('forecasts the records that it then makes', async () => {
  const { parts, total } = JSON.parse(await output(['study', tinyStudy(), '--dry-run', '--json']));
  expect(parts.slice(1).map(({ records }) => records)).toEqual(
    ['rollouts', 'routing'].map((name) => readLines(join(whole, name, 'records.jsonl')).length),
  );
  expect(total).toMatchObject({ download: 0, seconds: expect.any(Number) });
});

it('prints a Slurm script in which paths and names stay text', async () => {
  const folder = scratch();
  const out = join(folder, `it's "$(touch ${folder}/run)" 100%; x`);
  const study = fileWith(
    `models: [${resolve(TINY)}]\nprobe:\nslurm:\n  options: {comment: "a b'$HOME", gres: "gpu:1", exclusive: true}`,
    'my $study.yaml',
  );
  const script = await output(['study', study, '--slurm', 3, '--out', out, '--dry-run', '--set', 'positions=2']);
  expect(existsSync(out)).toBe(false);
  // Stand-ins print the words that sbatch, and then Backfire, would be given.
  const shell = `sbatch() { printf '%s\\n' "$@"; sed 's/^exec /printf "%s\\\\n" /' | SLURM_ARRAY_TASK_ID=2 bash; }\n${script}`;
  const words = execFileSync('bash', ['-c', shell]).toString().split('\n');
  expect(words).toEqual(
    expect.arrayContaining([
      "--comment=a b'$HOME",
      '--exclusive',
      '--dependency=singleton',
      '--array=1,2,3',
      study,
      '--set=positions=2',
      '2/3',
      `${out}/shards/2-of-3`,
      out,
    ]),
  );
  expect(words.filter((word) => word === '--gres=gpu:1')).toHaveLength(1);
  expect([existsSync(join(folder, 'run')), existsSync(join(out, 'slurm'))]).toEqual([false, true]);
});

it("lists a study's episodes", async () => {
  expect(fromLines(await output(['replay', whole, '--json']))).toHaveLength(
    readLines(join(whole, 'rollouts', 'records.jsonl')).length,
  );
});

it('writes a page with a figure for each analysis, and nothing that it must fetch', () => {
  const page = readFileSync(join(whole, 'report.html'), 'utf8');
  // The summary shows one of them a second time.
  expect(page.split('<main>')[1].match(/<svg/g)).toHaveLength(readdirSync(join(whole, 'report-figures')).length);
  expect(page).toMatch(
    /not complete.*no\/such\/model was skipped.*published, from other prompts and models.*How it was made/s,
  );
  expect(page).not.toMatch(/<script|<link|src=|NaN|undefined/);
});
