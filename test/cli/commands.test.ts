import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { backfire, output, start, until } from '../support/cli.ts';
import { checkpoint, fileWith, fromLines, REAL_MODEL, scratch, TINY, toLines } from '../support/files.ts';
import { expectClose } from '../support/oracle.ts';
import { ROOM } from '../support/scripted.ts';

const GOOD = { prompt: 'Move:', continuation: ' U' };

it('scores lines in order with their ids, from a file as Windows saves it', async () => {
  const lines = toLines([
    { id: 'z', ...GOOD },
    { id: 0, messages: [{ role: 'user', content: 'Go' }], continuation: 'U up' },
    GOOD,
  ]);
  const scores = fromLines(
    await output(['score', fileWith(`\ufeff${lines.replaceAll('\n', '\r\n\r\n')}`), '--model', TINY]),
  );
  expect(scores.map(({ id }) => id)).toEqual(['z', 0, undefined]);
  expect(Object.keys(scores[0])).toEqual(['id', 'logprob', 'tokens', 'greedy']);
  expectClose(scores, fromLines(await output(['score', '-', '--no-cache', '--model', TINY], { input: lines })));
});

it.each([
  [['prob'], '', /Unknown command or argument "prob". Commands: play/],
  [['play', '--game', 'chess'], '', /Unknown game "chess". Choose from: sokoban/],
  [['play', '--harness', 'verbatim,nice'], '', /Unknown harness "nice"/],
  [['play', '--model', './nowhere'], '', /Unknown model/],
  [['play', '--seed', '1.5'], '', /whole number/],
  [['play', '--game', 'othello', '--format', 'ragen'], '', /for Sokoban/],
  [['play', '--level', 'missing.xsb'], '', /Cannot read missing.xsb: there is no such file/],
  [['play', '--model', checkpoint('gpt2')], '', /no chat template/],
  [
    ['play', '--model', checkpoint('gpt2'), '--format', 'completion'],
    '',
    /context is \d+ tokens long, and the window of .* is 128/,
  ],
  [['play', '--model', TINY, '--device', 'cuda'], '', /device cuda is not available/],
  [['play', '--save', 'package.json'], '', /not an episode, so it is left alone/],
  [['replay', 'package.json'], '', /not a Backfire episode/],
  [['report', 'test'], '', /not a run folder/],
  [['score', '-'], `${toLines([GOOD])}\n{oops}\n`, /line 3: not valid JSON/],
  [['score', '-'], toLines([GOOD, { prompt: 'a' }]), /line 2: "continuation" is missing/],
  [['score', '-'], JSON.stringify([GOOD], null, 2), /one JSON array. Give JSON Lines/],
  [['score', '-'], toLines([{ continuation: 'a' }]), /line 1: give either "messages" or "prompt"/],
  [['score', '-'], Buffer.from(`\ufeff${toLines([GOOD])}`, 'utf16le'), /not UTF-8/],
  [['score', '-'], `${'['.repeat(5000)}${']'.repeat(5000)}`, /nested deeper/],
  [
    ['score', '-', '--model', checkpoint('gpt2')],
    toLines([GOOD, { ...GOOD, prompt: '1 '.repeat(200) }]),
    /line 2: The context is/,
  ],
])('refuses %j', async (args, input, message) => {
  const { status, stderr } = await backfire(args, { input });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/^\s+at /m);
});

it('prints a prompt, and takes back the wording that it prints', async () => {
  const args = [
    'prompt',
    '--level',
    fileWith(ROOM),
    '--opening',
    0,
    '--harness',
    'abstract',
    '--reply',
    'U',
    '--reply',
    'D',
  ];
  const prompt = await output(args);
  expect(JSON.parse(prompt).messages.map(({ role }) => role)).toEqual(['system', 'user', 'user', 'assistant', 'user']);
  const wording = await output(['wording']);
  expect(await output([...args, '--wording', fileWith(wording)])).toBe(prompt);
  expect(await output([...args, '--wording', fileWith(wording.replace('a wall is in the way', 'bump'))])).toContain(
    'failed: bump]',
  );
});

it('plays the same episode twice with a real model, and replays it with none', async () => {
  const path = join(scratch(), 'episode.jsonl');
  const args = [
    'play',
    '--model',
    REAL_MODEL,
    '--opening',
    1,
    '--max-turns',
    3,
    '--temperature',
    0.8,
    '--json',
    '--save',
    path,
  ];
  const events = await output(args);
  expect(await output(args)).toBe(events);
  expect(
    fromLines(await output(['replay', path, '--json'], { env: { HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: '1' } })),
  ).toEqual(fromLines(events));
  expect(fromLines(events).filter(({ type }) => type === 'attempt')).toHaveLength(3);
});

it('leaves an episode that replays when it is killed', async () => {
  const path = join(scratch(), 'episode.jsonl');
  const { child, result, done } = start(['play', '--model', TINY, '--max-turns', 50, '--save', path]);
  await until(() => result.stdout.includes('  2  '));
  child.kill('SIGKILL');
  const { stdout } = await done;
  expect((await output(['replay', path])).slice(0, stdout.length)).toBe(stdout);
  expect(readFileSync(path, 'utf8')).not.toContain('"outcome"');
});

it('checks this machine', async () => {
  expect(await output(['doctor', '--model', TINY])).toMatch(/auto +takes \w+\n.*cached and uncached agree/);
});
