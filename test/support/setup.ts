import { availableParallelism } from 'node:os';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeScratch, scratch } from './files.ts';

fc.configureGlobal({ seed: 20_260_101 });
process.env.BACKFIRE_HOME = scratch();
// Test files run side by side, and an engine's threads spin while they wait for a core. So each takes its share, as a
// task on a cluster does. `expectPyTorchScores` asks for two threads.
process.env.SLURM_CPUS_PER_TASK = `${Math.ceil(availableParallelism() / 3)}`;
afterAll(removeScratch);
