import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // These need outside data or other programs. `.ci/run` runs them, by setting BACKFIRE_TEST_EXTRAS.
    exclude: ['node_modules', 'dist', ...(process.env.BACKFIRE_TEST_EXTRAS ? [] : ['test/reference', 'test/system'])],
    setupFiles: ['test/support/setup.ts'],
    // Long enough for the first download of the real model. No test asserts a speed.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    // Each engine takes every core, so more workers only wait on one another.
    maxWorkers: 2,
  },
});
