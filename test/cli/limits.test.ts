import { truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { backfire } from '../support/cli.ts';
import { fileWith, scratch } from '../support/files.ts';

const READERS = [
  ['score'],
  ['replay'],
  ['audit'],
  ['study', '--dry-run'],
  ['prompt', '--level'],
  ['prompt', '--wording'],
  ['prompt', '--plugin'],
  ['probe', '--dry-run', '--out', scratch(), '--items'],
  ['routing', '--watch', '--task'],
];

it.each(READERS.map((args) => [args]))('refuses an oversized file for %j without reading it', async (args) => {
  const path = fileWith('');
  truncateSync(path, 2 ** 33);
  expect(await backfire([...args, path])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/over the limit of \d+ MB/),
  });
});

it.each([[['audit']], [['study', '--dry-run']], [['prompt', '--wording']]])(
  'refuses deep nesting for %j',
  async (args) => {
    const path = fileWith(`${'['.repeat(100_000)}${']'.repeat(100_000)}`);
    expect(await backfire([...args, path])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/nested deeper|not valid YAML/),
    });
  },
);
