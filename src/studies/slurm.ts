/** A study as a Slurm job array, with a dependent job that merges and reports. Slurm and the records are the only state. */

import { existsSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { range, unique } from '../core/lists.ts';
import { withLock } from '../core/lock.ts';
import { shellQuoted } from '../core/text.ts';
import { PACKAGE_FOLDER } from '../core/version.ts';
import { isUnfinished } from '../experiments/shards.ts';
import { joinedManifest } from '../store/run-folder.ts';
import type { Study } from './file.ts';
import type { FetchedPart } from './plan.ts';
import { activeJobs, type BatchJob, submit } from './slurm-commands.ts';

export interface Submission {
  study: Study;
  out: string;
  count: number;
  /** How many shards may run at once. */
  throttle?: number;
  /** What the command line adds to the study file, for each task to repeat. */
  flags: string[];
}

const CLUSTERS_FLAG = /^--clusters?=/;
const GPU_FLAG = /^--(gres(-flags)?|gpu.*|.*-per-gpu|tres-(per-task|bind))=/;

function quote(text: string): string {
  if (/\p{Cc}/u.test(text))
    throw new InputError(`${JSON.stringify(text)} holds a control character, which cannot go into a job script.`);
  return shellQuoted(text);
}

const shardsFolder = ({ out }: Submission): string => resolve(out, 'shards');
const shardFolder = (submission: Submission, index: number): string =>
  join(shardsFolder(submission), `${index}-of-${submission.count}`);
const logsFolder = ({ out }: Submission): string => resolve(out, 'slurm');
const jobName = ({ out }: Submission): string => `backfire-${fingerprint(resolve(out)).slice(0, 10)}`;

function jobOf(submission: Submission, flags: string[], log: string, command: string): BatchJob {
  // In a log's name Slurm reads % as a pattern, and a backslash as an order to read none.
  if (logsFolder(submission).includes('\\'))
    throw new InputError('Slurm cannot write logs under a path with a backslash.');
  const program = [process.execPath, join(PACKAGE_FOLDER, 'dist/src/cli/main.js')].map(quote).join(' ');
  return {
    flags: [
      '--parsable',
      `--job-name=${jobName(submission)}`,
      // A requeued task keeps what it had logged.
      '--open-mode=append',
      `--output=${join(logsFolder(submission).replaceAll('%', '%%'), log)}`,
      ...flags,
    ],
    script: [
      '#!/bin/bash',
      'set -e',
      ...submission.study.slurm.setup,
      `cd ${quote(process.cwd())}`,
      'export HF_HUB_OFFLINE=1',
      `exec ${program} ${command}`,
      '',
    ].join('\n'),
  };
}

function arrayJob(submission: Submission, indices: number[]): BatchJob {
  const { study, count, throttle, flags } = submission;
  const shard = `--shard "$SLURM_ARRAY_TASK_ID"/${count} --out ${quote(shardsFolder(submission))}/"$SLURM_ARRAY_TASK_ID"-of-${count}`;
  const command = ['study', ...[study.path, ...flags].map(quote), shard].join(' ');
  return jobOf(
    submission,
    [...(study.slurm.options ?? []), `--array=${indices}${throttle ? `%${throttle}` : ''}`],
    'shard-%a-%A.log',
    command,
  );
}

/** It runs however the tasks end, since its list of missing keys is how a failed one is noticed. */
function mergeJob(submission: Submission, dependency: string): BatchJob {
  const { study, out, count } = submission;
  const own = study.slurm.merge ?? (study.slurm.options ?? []).filter((flag) => !GPU_FLAG.test(flag));
  const command = `merge ${quote(shardsFolder(submission))}/*-of-${count} --out ${quote(resolve(out))} --html ${quote(resolve(out, 'report.html'))}`;
  return jobOf(submission, [...own, `--dependency=${dependency}`], 'merge-%j.log', command);
}

/** A job can wait only for jobs of its own cluster. */
function onCluster(job: BatchJob, cluster?: string): BatchJob {
  if (!cluster) return job;
  return { ...job, flags: [...job.flags.filter((flag) => !CLUSTERS_FLAG.test(flag)), `--clusters=${cluster}`] };
}

function clustersOf({ study }: Submission): string | undefined {
  const flag = study.slurm.options?.findLast((each) => CLUSTERS_FLAG.test(each));
  return flag?.replace(CLUSTERS_FLAG, '') ?? process.env.SBATCH_CLUSTERS;
}

/** A split stands once one of its shards has started or is in the queue. The empty folders of any other are removed. */
function checkSplit(submission: Submission, queued: boolean): void {
  const root = shardsFolder(submission);
  for (const name of existsSync(root) ? readdirSync(root) : []) {
    const count = Number(/^\d+-of-(\d+)$/.exec(name)?.[1] ?? submission.count);
    if (count === submission.count) continue;
    if (queued || readdirSync(join(root, name)).length > 0)
      throw new InputError(`${submission.out} is already split in ${count}. Use --slurm ${count}, or another --out.`);
    rmdirSync(join(root, name));
  }
}

export function scriptsOf(submission: Submission): string {
  const shown = ({ flags, script }: BatchJob): string =>
    `sbatch ${flags.map(quote).join(' ')} <<'END_OF_JOB'\n${script}END_OF_JOB\n`;
  const indices = range(submission.count).map((index) => index + 1);
  return [
    `mkdir -p ${quote(logsFolder(submission))}\n`,
    '# The shards. Only those that are unfinished and not in the queue are submitted.',
    shown(arrayJob(submission, indices)),
    '# The merge and the report, once the jobs of this name have ended.',
    shown(mergeJob(submission, 'singleton')),
  ].join('\n');
}

/** Gives the shards' folders when all are finished and nothing is queued, and so nothing was submitted. */
export function submitStudy(
  submission: Submission,
  parts: FetchedPart[],
  { print, tell }: Record<'print' | 'tell', (text: string) => void>,
): Promise<string[] | undefined> {
  const { count } = submission;
  const indices = range(count).map((index) => index + 1);
  return withLock(join(logsFolder(submission), '.lock'), async () => {
    // The queue is read before the records, so a task that ends between the two is seen in one of them.
    const active = activeJobs(jobName(submission), clustersOf(submission));
    checkSplit(submission, active.length > 0);
    const unfinished = (index: number): boolean =>
      parts.some(({ name, plan, identities }) => {
        const folder = join(shardFolder(submission, index), name);
        joinedManifest(folder, plan);
        return isUnfinished(plan, folder, identities, { index, count });
      });
    const busy = active.map(({ index }) => index).filter((index) => index > 0);
    const wanted = indices.filter((index) => !busy.includes(index) && unfinished(index));
    if (wanted.length === 0 && active.length === 0) return indices.map((index) => shardFolder(submission, index));
    for (const index of indices) mkdirSync(shardFolder(submission, index), { recursive: true });
    if (busy.length > 0) tell(`Still queued or running: shards ${busy.join(', ')}`);
    const jobs = unique(active.map(({ id }) => id));
    let cluster = active[0]?.cluster;
    if (wanted.length > 0) {
      const array = submit(onCluster(arrayJob(submission, wanted), cluster));
      cluster = array.cluster;
      jobs.push(array.id);
      print(`Submitted shards ${wanted.join(', ')} of ${count} as job ${jobs.at(-1)}`);
    }
    if (wanted.length > 0 || busy.length === active.length)
      print(
        `Submitted the merge and report as job ${submit(onCluster(mergeJob(submission, `afterany:${jobs.join(':')}`), cluster)).id}`,
      );
    tell(`Logs go to ${logsFolder(submission)}. The same command again submits only what is missing.`);
    return undefined;
  });
}
