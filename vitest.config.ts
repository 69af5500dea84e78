import { relative } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** These start many processes, or simulate at length. `npm run test:slow` runs them. */
const SLOW = [
  'test/agents/library.test.ts',
  'test/cli/{batch,finishing,limits,outputs,proxy,questions,slurm,study,tools}.test.ts',
  'test/experiments/independence.test.ts',
  'test/models/{remote,token-servers}.test.ts',
  'test/stats/{false-alarms,useless-remedies}.test.ts',
  'test/tui/terminal.test.ts',
];

/** These need other programs, or outside data. With BACKFIRE_TEST_EXTRAS, as in `.ci/run`, they join the slow ones. */
const SYSTEM = 'test/system/**/*.test.ts';
const REFERENCE = 'test/reference/**/*.test.ts';

/** The files that take longest start first, so that none is left to run alone at the end. */
const LONGEST =
  /published|system\/|false-alarms|useless-remedies|terminal|batch|families|commands|scorer|harnesses\.test/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(LONGEST.test(relative('.', moduleId)));
    return files.toSorted((a, b) => isLong(b) - isLong(a) || a.moduleId.localeCompare(b.moduleId));
  }
}

const { BACKFIRE_TEST_EXTRAS: hasExtras, BACKFIRE_REFERENCE: hasReference } = process.env;

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'slow' && { include: [...SLOW, SYSTEM, REFERENCE] }),
    exclude: [
      'node_modules',
      'dist',
      ...(mode === 'quick' ? SLOW : []),
      ...(hasExtras ? [] : [SYSTEM]),
      ...(hasExtras && hasReference ? [] : [REFERENCE]),
    ],
    setupFiles: ['test/support/setup.ts'],
    sequence: { sequencer: LongestFirst },
    // Long enough for the first download of the real model. No test asserts a speed.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    // Two cores stay busy while one file waits on a terminal or a server.
    maxWorkers: 3,
  },
}));
