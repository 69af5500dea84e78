/** How many threads a local model gets. */
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { InputError } from '../core/errors.ts';

/** A container's share of the cores, as "QUOTA PERIOD" or "max PERIOD". Node 20 does not count it. */
const QUOTA = '/sys/fs/cgroup/cpu.max';

function usableCores(): number {
  const [quota, period] = existsSync(QUOTA) ? readFileSync(QUOTA, 'utf8').split(' ').map(Number) : [];
  return Math.min(availableParallelism(), Math.ceil(quota / period) || Number.POSITIVE_INFINITY);
}

/** Never more than the cores that this process may use, since threads spin while they wait for each other. */
export function threadsFor(asked: number = Number(process.env.SLURM_CPUS_PER_TASK) || 16): number {
  if (!Number.isInteger(asked) || asked < 1)
    throw new InputError(`The threads must be a whole number from 1, and not ${asked}.`);
  return Math.min(asked, usableCores());
}
