/** What Backfire asks of Slurm: to take a job, and to list those that have not ended. */
import { execFileSync } from 'node:child_process';
import { InputError, messageOf, RunError } from '../core/errors.ts';

export interface BatchJob {
  flags: string[];
  script: string;
}

export interface QueuedJob {
  id: string;
  /** Where several clusters were on offer, the one that has it. */
  cluster?: string;
}

const ARRAY_LIMIT =
  "A cluster's MaxArraySize, 1001 by default, must be above the number of shards. Give --slurm fewer.";

function slurm(program: string, flags: string[], input = ''): string {
  // A user's SQUEUE_STATES or SQUEUE_PARTITION would hide jobs, which would then be submitted twice.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('SQUEUE_')));
  try {
    return execFileSync(program, flags, { input, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch (error) {
    const { code, stderr } = error as { code?: string; stderr?: string };
    if (code === 'ENOENT') throw new InputError(`${program} was not found. Run --slurm on a cluster's login node.`);
    const failure = `${program} failed: ${stderr?.trim() || messageOf(error)}`;
    throw new RunError(failure.includes('Invalid job array') ? `${failure}. ${ARRAY_LIMIT}` : failure);
  }
}

export function submit({ flags, script }: BatchJob): QueuedJob {
  const [id, cluster] = slurm('sbatch', flags, script).split(';');
  return { id, cluster };
}

/** Jobs that are queued, running or still ending, in hidden partitions too. A job that is no array has no index. */
export function activeJobs(name: string, clusters?: string): (QueuedJob & { index: number })[] {
  const flags = ['--noheader', '--all', '--array', `--name=${name}`, '--format=%F %K'];
  if (clusters) flags.push(`--clusters=${clusters}`);
  const jobs = [];
  let cluster: string | undefined;
  for (const line of slurm('squeue', flags).split('\n')) {
    const [first, second] = line.trim().split(' ');
    if (first === 'CLUSTER:') cluster = second;
    else if (first) jobs.push({ id: first, index: Number(second), cluster });
  }
  return jobs;
}
