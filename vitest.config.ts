import { defineConfig } from 'vitest/config';

/** These start many processes, or simulate at length. `npm run test:slow` runs them. */
const SLOW = [
  'test/agents/library.test.ts',
  'test/cli/{batch,finishing,limits,questions,slurm,study}.test.ts',
  'test/experiments/independence.test.ts',
  'test/models/{remote,token-servers}.test.ts',
  'test/stats/{false-alarms,useless-remedies}.test.ts',
  'test/tui/terminal.test.ts',
];

/** These need outside data or other programs. `.ci/run` runs them, by setting BACKFIRE_TEST_EXTRAS. */
const EXTRAS = ['test/reference/**', 'test/system/**'];

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'slow' && { include: SLOW }),
    exclude: [
      'node_modules',
      'dist',
      ...(mode === 'quick' ? SLOW : []),
      ...(process.env.BACKFIRE_TEST_EXTRAS ? [] : EXTRAS),
    ],
    setupFiles: ['test/support/setup.ts'],
    // Long enough for the first download of the real model. No test asserts a speed.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    // Each engine takes every core, so more workers only wait on one another.
    maxWorkers: 2,
  },
}));
