// A clean build, so that the package never carries the output of a file that is gone.
import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync('tsc --noEmitOnError', { shell: true, stdio: ['ignore', 2, 2] });
if (status !== 0) process.exit(1);
chmodSync('dist/src/cli/main.js', 0o755);
