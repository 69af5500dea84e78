/** sbatch and squeue are stand-ins here, which answer as their manuals say. test/system has the real ones. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { backfire } from '../support/cli.ts';
import { fileWith, scratch, TINY } from '../support/files.ts';

const SBATCH = `
cat > /dev/null
echo "$@" >> "$(dirname "$0")/submitted"
case "$*" in *,1001,*) echo 'sbatch: error: Batch job submission failed: Invalid job array specification' >&2; exit 1;; esac
echo '77;west'`;
const SQUEUE = `
case "$*" in *--all*--clusters=east,west*) [ -n "$SQUEUE_STATES" ] || printf "$QUEUE";; esac`;

function cluster(episodes = 3) {
  const [bin, out] = [scratch(), scratch()];
  for (const [name, body] of Object.entries({ sbatch: SBATCH, squeue: SQUEUE }))
    writeFileSync(join(bin, name), `#!/bin/sh${body}\n`, { mode: 0o755 });
  const study = fileWith(`models: [${resolve(TINY)}]
rollouts: {game: sokoban, harness: verbatim, episodes: ${episodes}}
slurm:
  options: {clusters: "east,west", time: 5, gpus: 1, tres-per-task: gres/gpu=1, ntasks-per-gpu: 1, gpu-bind: closest}`);
  return {
    out,
    submit: (array, env = {}) =>
      backfire(['study', study, '--slurm', array, '--out', out], {
        env: { PATH: `${bin}:${process.env.PATH}`, ...env },
      }),
    jobs: () => readFileSync(join(bin, 'submitted'), 'utf8').trim().split('\n'),
  };
}

it('takes a smaller array after one that was too large, and merges on its cluster without a GPU', async () => {
  const { out, submit, jobs } = cluster(1200);
  expect(await submit(1200)).toMatchObject({ status: 1, stderr: expect.stringContaining('MaxArraySize') });
  expect(await submit('3%2')).toMatchObject({ status: 0 });
  const [, array, merge] = jobs();
  expect(array).toMatch(/--open-mode=append.*--gpu-bind=closest --array=1,2,3%2$/);
  expect(merge).toMatch(/\.log --time=5 --dependency=afterany:77 --clusters=west$/);
  expect(readdirSync(join(out, 'shards'))).toEqual(['1-of-3', '2-of-3', '3-of-3']);
});

it('sees its jobs on another cluster, whatever the user has told squeue to show', async () => {
  const { submit, jobs } = cluster();
  const env = { QUEUE: 'CLUSTER: east\\n\\nCLUSTER: west\\n70 1\\n70 3\\n', SQUEUE_STATES: 'R' };
  await submit(3, env);
  expect(jobs()).toEqual([
    expect.stringMatching(/--array=2 --clusters=west$/),
    expect.stringContaining('afterany:70:77'),
  ]);
  expect((await submit(2, env)).stderr).toContain('already split in 3');
});
