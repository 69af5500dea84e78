/** Needs a running Slurm, such as the one that `.ci/slurm` starts. */
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { backfire, output, until } from '../support/cli.ts';
import { scratch } from '../support/files.ts';
import { expectSameRecords, tinyStudy } from '../support/studies.ts';

const queue = () => execFileSync('squeue', ['--noheader', '--array', '--format=%i %T']).toString();

it('finishes a study whose task was cancelled mid-run, submitting only what is missing', async () => {
  const [single, out] = [scratch(), join(scratch(), "it's 100% $HOME")];
  const study = tinyStudy([], 45);
  const submit = () => output(['study', study, '--slurm', 3, '--out', out]);
  const [, job] = /Submitted shards 1, 2, 3 of 3 as job (\d+)/.exec(await submit());

  const records = join(out, 'shards/1-of-3/probe/records.jsonl');
  await until(() => existsSync(records) && readFileSync(records).length > 0, queue);
  execFileSync('scancel', ['--signal=STOP', '--full', `${job}_1`]);
  expect(await submit()).toBe('');
  execFileSync('scancel', [`${job}_1`]);
  await until(() => queue() === '', queue);
  const [log] = readdirSync(join(out, 'slurm')).filter((name) => name.startsWith('merge'));
  expect(readFileSync(join(out, 'slurm', log), 'utf8')).toMatch(/missing: .*sokoban/);

  expect(await submit()).toContain('Submitted shards 1 of 3');
  await output(['study', study, '--out', single, '--threads', 1]);
  await until(() => queue() === '', queue);
  expectSameRecords(out, single);
  expect(existsSync(join(out, 'report.html'))).toBe(true);
  expect(await backfire(['study', study, '--slurm', 3, '--out', out])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('nothing was submitted'),
  });
  expect((await backfire(['study', study, '--slurm', 2, '--out', out])).stderr).toContain('already split in 3');
});
