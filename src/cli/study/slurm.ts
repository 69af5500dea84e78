/** A study as a Slurm job array, with a dependent job that merges and reports. Slurm and the records are the only state. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError, messageOf, RunError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { fingerprint } from '../../core/hash.ts';
import { range, unique } from '../../core/lists.ts';
import { withLock } from '../../core/lock.ts';
import { PACKAGE_FOLDER } from '../../core/version.ts';
import { isUnfinished } from '../../experiments/shards.ts';
import { joinedManifest } from '../../store/run-folder.ts';
import { print, tell } from '../output.ts';
import type { Study } from './file.ts';
import type { Planned } from './plan.ts';

export interface Submission {
  study: Study;
  out: string;
  count: number;
  /** What the command line adds to the study file, for each task to repeat. */
  flags: string[];
}

interface BatchJob {
  flags: string[];
  script: string;
}

const GPU_FLAG = /^--(gres|gpus.*|cpus-per-gpu|mem-per-gpu)=/;

function quote(text: string): string {
  if (/\p{Cc}/u.test(text))
    throw new InputError(`${JSON.stringify(text)} holds a control character, which cannot go into a job script.`);
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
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
  const { study, count, flags } = submission;
  const shard = `--shard "$SLURM_ARRAY_TASK_ID"/${count} --out ${quote(shardsFolder(submission))}/"$SLURM_ARRAY_TASK_ID"-of-${count}`;
  const command = ['study', ...[study.path, ...flags].map(quote), shard].join(' ');
  return jobOf(submission, [...(study.slurm.options ?? []), `--array=${indices}`], 'shard-%a-%A.log', command);
}

/** It runs however the tasks end, since its list of missing keys is how a failed one is noticed. */
function mergeJob(submission: Submission, after: string[]): BatchJob {
  const { study, out, count } = submission;
  const own = study.slurm.merge ?? (study.slurm.options ?? []).filter((flag) => !GPU_FLAG.test(flag));
  const command = `merge ${quote(shardsFolder(submission))}/*-of-${count} --out ${quote(resolve(out))} --html ${quote(resolve(out, 'report.html'))}`;
  return jobOf(submission, [...own, `--dependency=afterany:${after.join(':')}`], 'merge-%j.log', command);
}

function slurm(program: string, flags: string[], input = ''): string {
  try {
    return execFileSync(program, flags, { input, encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch (error) {
    const { code, stderr } = error as { code?: string; stderr?: string };
    if (code === 'ENOENT') throw new InputError(`${program} was not found. Run --slurm on a cluster's login node.`);
    throw new RunError(`${program} failed: ${stderr?.trim() || messageOf(error)}`);
  }
}

const submit = ({ flags, script }: BatchJob): string => slurm('sbatch', flags, script).split(';')[0];

/** This study's jobs that are queued, running or still ending. The merge has no index. */
function activeJobs(submission: Submission): { id: string; index: number }[] {
  const lines = slurm('squeue', ['--noheader', '--array', `--name=${jobName(submission)}`, '--format=%F %K']).split(
    '\n',
  );
  return lines.filter(Boolean).map((line) => ({ id: line.split(' ')[0], index: Number(line.split(' ')[1]) }));
}

export function printScripts(submission: Submission): void {
  const shown = ({ flags, script }: BatchJob): string =>
    `sbatch ${flags.map(quote).join(' ')} <<'END_OF_JOB'\n${script}END_OF_JOB\n`;
  print(
    `# The shards. Only those that are unfinished and not in the queue are submitted.\n${shown(
      arrayJob(
        submission,
        range(submission.count).map((index) => index + 1),
      ),
    )}`,
  );
  print(`# The merge and the report.\n${shown(mergeJob(submission, ['ARRAY_JOB_ID']))}`);
}

/** Gives the shards' folders when all are finished and nothing is queued, and so nothing was submitted. */
export function submitStudy(
  submission: Submission,
  parts: Planned[],
  found: Map<string, ModelInfo>,
): Promise<string[] | undefined> {
  const { count, out } = submission;
  const indices = range(count).map((index) => index + 1);
  return withLock(join(logsFolder(submission), '.lock'), async () => {
    const folders = existsSync(shardsFolder(submission)) ? readdirSync(shardsFolder(submission)) : [];
    const other = folders
      .map((name) => Number(/^\d+-of-(\d+)$/.exec(name)?.[1] ?? count))
      .find((each) => each !== count);
    if (other) throw new InputError(`${out} is already split in ${other}. Use --slurm ${other}, or another --out.`);
    // The queue is read before the records, so a task that ends between the two is seen in one of them.
    const active = activeJobs(submission);
    const unfinished = (index: number): boolean =>
      parts.some(({ name, experiment, models }) => {
        const folder = join(shardFolder(submission, index), name);
        joinedManifest(folder, experiment);
        return isUnfinished(
          experiment,
          folder,
          models.map((model) => found.get(model) as ModelInfo),
          { index, count },
        );
      });
    const busy = active.map(({ index }) => index).filter((index) => index > 0);
    const wanted = indices.filter((index) => !busy.includes(index) && unfinished(index));
    if (wanted.length === 0 && active.length === 0) return indices.map((index) => shardFolder(submission, index));
    for (const index of indices) mkdirSync(shardFolder(submission, index), { recursive: true });
    if (busy.length > 0) tell(`Still queued or running: shards ${busy.join(', ')}`);
    const jobs = unique(active.map(({ id }) => id));
    if (wanted.length > 0) {
      jobs.push(submit(arrayJob(submission, wanted)));
      print(`Submitted shards ${wanted.join(', ')} of ${count} as job ${jobs.at(-1)}`);
    }
    if (wanted.length > 0 || busy.length === active.length)
      print(`Submitted the merge and report as job ${submit(mergeJob(submission, jobs))}`);
    tell(`Logs go to ${logsFolder(submission)}. The same command again submits only what is missing.`);
    return undefined;
  });
}
