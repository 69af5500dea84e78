import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeScratch, scratch } from './files.ts';

fc.configureGlobal({ seed: 20_260_101 });
process.env.BACKFIRE_HOME = scratch();
afterAll(removeScratch);
