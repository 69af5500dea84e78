// Makes a clone ready to run: installs when the lock file has changed, and builds when the source has.
// It runs before anything is installed, so it is plain JavaScript. Standard output is left to the program.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command) {
  try {
    execSync(command, { stdio: ['ignore', 2, 2], env: { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'skip' } });
  } catch {
    process.exit(1);
  }
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies');
  run('npm ci --include=dev --no-audit --no-fund');
}

const sources = ['src', 'games', 'harnesses', 'transcripts', 'findings'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
);
if (sources.some((path) => changedAt(path) > changedAt('dist/src/cli/main.js'))) run('npm run -s build');
