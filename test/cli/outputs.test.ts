/** A user's files survive, and a printed command runs as printed. */
import {
  cpSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { modelFlagsIn } from '../../src/cli/model-options.ts';
import { buildProgram } from '../../src/cli/program.ts';
import { commandLine } from '../../src/core/command.ts';
import { saveEvents } from '../../src/store/episodes.ts';
import { writeOutputFile } from '../../src/store/outputs.ts';
import { RunFolder } from '../../src/store/run-folder.ts';
import { mockApi } from '../support/api.ts';
import { backfire, MAIN, output } from '../support/cli.ts';
import { fileWith, scratch } from '../support/files.ts';

const RELEASED = 'test/fixtures/releases/a7476a5';
const inProcess = async (...args) => (await buildProgram(args)).parseAsync(args, { from: 'user' });
const filesUnder = (folder) => readdirSync(folder, { recursive: true }).sort();

function copyOf(name) {
  const folder = join(scratch(), name);
  cpSync(join(RELEASED, name), folder, { recursive: true });
  return folder;
}

/** Each way to name a file that is written. No model is there, so a refusal comes before any work. */
const WRITERS = {
  'play --save': (path) => ['play', '--model', './none', '--save', path],
  'routing --save': (path) => ['routing', '--model', './none', '--watch', '--save', path],
  'replay --export': (path) => ['replay', 'replays/demo.jsonl', '--export', path],
  'audit --save-items': (path) => ['audit', 'examples/agent.jsonl', '--save-items', path],
  'report --html': (path) => ['report', `${RELEASED}/probe`, '--html', path],
  'compare --html': (path) => ['compare', `${RELEASED}/probe`, `${RELEASED}/probe`, '--html', path],
  'merge --html': (path) => ['merge', `${RELEASED}/probe`, '--out', scratch(), '--html', path],
  'probe --html': (path) => ['probe', '--model', './none', '--out', scratch(), '--html', path],
};

describe.each(Object.entries(WRITERS))('%s', (_, command) => {
  it("leaves a user's own file alone", async () => {
    const path = fileWith('# Backfire: my notes on "item_id" and backfire-episode\n', 'notes.md');
    await expect(inProcess(...command(path))).rejects.toThrow(/notes.md exists and is not .*left alone/);
    expect(readFileSync(path, 'utf8')).toContain('my notes');
  });

  it('writes no part of a run, however the path is spelled', async () => {
    const run = copyOf('rollouts');
    const [link, dangling] = [join(scratch(), 'link'), join(scratch(), 'dangling.md')];
    symlinkSync(join(run, 'episodes'), link);
    symlinkSync(join(run, 'void.jsonl'), dangling);
    const before = filesUnder(run);
    for (const path of [`${run}/episodes/a.md`, `${link}/a.md`, `${link}/../remedies/a.md`, dangling])
      await expect(inProcess(...command(path))).rejects.toThrow('is a part of the run');
    expect(filesUnder(run)).toEqual(before);
  });
});

it('keeps the records, the inputs and the parts of a run that is about to start', async () => {
  const run = copyOf('probe');
  const fresh = join(scratch(), 'run');
  const items = fileWith('{"item_id":"a call 1","goal":""}\n');
  linkSync(items, `${items}-too`);
  const refusals = [
    [['report', run, '--html', `${run}/records.jsonl`], 'is a part of the run'],
    [['report', run, '--csv', `${run}/plans`], 'is a part of the run'],
    [['probe', '--model', './none', '--out', `${run}/episodes`], 'is a part of the run'],
    [['probe', '--model', './none', '--out', fresh, '--html', `${fresh}/run.json`], 'is a part of the run'],
    [
      ['study', 'quick', '--model', './none', '--out', fresh, '--html', `${fresh}/a/pool.jsonl`],
      'is a part of the run',
    ],
    [['probe', '--model', './none', '--out', fresh, '--html', fresh], 'both the page and a folder'],
    [['probe', '--model', './none', '--out', fresh, '--html', `${items}/a.html`], 'is not a folder'],
    [['probe', '--model', './none', '--out', fresh, '--html', ''], '--html needs a path'],
    [['audit', items, '--save-items', `${items}-too`], 'is an input'],
    [['merge', run, '--out', `${run}/../probe/.`], 'is an input'],
  ];
  for (const [args, message] of refusals) await expect(inProcess(...args)).rejects.toThrow(message);
  expect(existsSync(fresh)).toBe(false);
});

it.each([
  ['pool.jsonl', (folder) => ['probe', '--out', folder]],
  ['report.html', (folder) => ['study', 'quick', '--out', folder]],
  ['probe-pool.csv', (folder) => ['probe', '--out', scratch(), '--csv', folder]],
  ['a-figures/1-gain.svg', (folder) => ['probe', '--out', scratch(), '--html', `${folder}/a.html`]],
])("finds a user's %s in a folder before the work", async (name, command) => {
  const folder = scratch();
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), '\ufeffmine\r\n');
  await expect(inProcess(...command(folder), '--model', './none')).rejects.toThrow(basename(name));
});

it('replaces each kind of earlier output, and removes what a kill left of it', async () => {
  const folder = scratch();
  const episode = join(RELEASED, 'episodes', readdirSync(join(RELEASED, 'episodes'))[0]);
  const run = copyOf('routing');
  const writeAll = () =>
    Promise.all([
      output(['report', run, '--html', `${run}/report.html`, '--csv', folder]),
      output(['replay', episode, '--export', `${folder}/a.md`]),
      output(['replay', episode, '--export', `${folder}/a.cast`]),
      output(['audit', 'examples/agent.jsonl', '--save-items', `${folder}/items.jsonl`]),
    ]);
  await writeAll();
  const files = filesUnder(folder);
  writeFileSync(`${folder}/a.md.123.tmp`, 'half');
  writeFileSync(`${folder}/mine.123.tmp`, 'mine');
  await writeAll();
  expect(filesUnder(folder)).toEqual([...files, 'mine.123.tmp'].sort());
});

it('writes through a link, and never through a second name of the same file', async () => {
  const page = '<!doctype html><title>Backfire report</title>';
  const target = fileWith(page);
  symlinkSync(target, `${target}-link`);
  writeOutputFile(`${target}-link`, 'page', `${page}new`);
  expect([lstatSync(`${target}-link`).isSymbolicLink(), readFileSync(target, 'utf8')]).toEqual([true, `${page}new`]);

  linkSync(target, `${target}-too`);
  await saveEvents([`${target}-too`], [{ type: 'header' }], []).next();
  expect(readFileSync(target, 'utf8')).toBe(`${page}new`);
});

it('leaves no draft once a killed run is taken up', () => {
  const run = copyOf('rollouts');
  const before = filesUnder(run);
  for (const name of ['run.json.77.tmp', 'episodes/a.jsonl.77.tmp', 'mine.77.tmp']) writeFileSync(join(run, name), '');
  new RunFolder(run, { kind: 'rollouts', seed: 1, fixed: {}, wording: {} }).close();
  expect(filesUnder(run)).toEqual([...new Set([...before, '.lock', 'mine.77.tmp'])].sort());
});

it("keeps an edited remedy, and prints a command that runs from anywhere with the run's server and plug-in", async () => {
  const api = await mockApi('openai', (answer, _, { messages }) =>
    answer.say(/Legal moves: (\w+)/.exec(messages.at(-1).content)?.[1] ?? 'z9'),
  );
  const home = scratch();
  cpSync('examples/tic-tac-toe.mjs', join(home, "Ann's game.mjs"));
  const env = { OPENAI_API_KEY: 'sk-never-shown', NODE: process.execPath, MAIN };
  const inShell = async (folder, line) => {
    const script = `cd "$1"; backfire() { "$NODE" "$MAIN" "$@"; }; ${line}`;
    const { status, stdout, stderr } = await backfire([folder], { env, command: ['bash', '-c', script, 'bash'] });
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const search = `backfire remedy --quick --model openai:m --base-url ${api.baseUrl} --plugin "Ann's game.mjs" --game tic-tac-toe --candidates move-moves --episodes 2 --max-turns 2 --out 'my run' --json`;
  const first = JSON.parse(await inShell(home, search)).bestWording;
  writeFileSync(resolve(home, first.file), 'ending: Mine.\n');
  const second = JSON.parse(await inShell(home, search)).bestWording;
  expect(readFileSync(resolve(home, first.file), 'utf8')).toBe('ending: Mine.\n');
  expect(readFileSync(resolve(home, second.file), 'utf8')).toBe(first.variant);

  const elsewhere = scratch();
  const { command, file } = JSON.parse(await inShell(elsewhere, `backfire report '${home}/my run' --json`)).bestWording;
  expect(command).not.toContain('sk-');
  api.requests.length = 0;
  await inShell(elsewhere, command);
  expect(JSON.stringify(api.requests)).toContain('Legal moves: ');
  rmSync(file);
  expect(await output(['report', `${home}/my run`])).toContain(`Save this as ${file}:`);
});

it('asks the shell for a URL that may hold a key', () => {
  vi.stubEnv('OPENAI_API_KEY', 'my-own-key');
  onTestFinished(() => vi.unstubAllEnvs());
  for (const baseUrl of ['http://a/v1?key=1', 'http://a/my-own-key/v1', `http://a/${'f'.repeat(32)}`])
    expect(commandLine(['play'], modelFlagsIn({ baseUrl, retries: 0 }))).toMatch(
      /--base-url "\$\{BASE_URL:\?}" --retries 0$/,
    );
});

it.each([
  ['start', 'node dist/src/cli/main.js', 'npm start -s -- demo'],
  ['npx', "'backfire'", 'npx backfire-arena demo'],
  ['npx', "'vitest'", 'backfire demo'],
])('names the program as it was started, under %s %s', (event, script, line) => {
  vi.stubEnv('npm_lifecycle_event', event);
  vi.stubEnv('npm_lifecycle_script', script);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(commandLine(['demo'], {})).toBe(line);
});
