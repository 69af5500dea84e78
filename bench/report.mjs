// Times `report` on as many made-up records as the games study scored, and on ten times as many.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conditionNames as conditions } from '../dist/harnesses/listed.js';
import { range } from '../dist/src/core/lists.js';
import { seeded } from '../dist/src/core/random.js';
import { RunFolder } from '../dist/src/store/run-folder.js';

const random = seeded('bench');

function* recordsOf(position) {
  const about = {
    revision: 'r',
    format: 'chat',
    source: 'perturbed',
    wording: 'w',
    position: `${position}`,
    item: `${position}`,
  };
  const kind = { game: `game ${position % 3}`, verdict: position % 4 ? 'illegal' : 'losing' };
  for (const model of range(8)) {
    for (const notation of ['code', 'phrase', 'index']) {
      for (const [index, condition] of [...conditions.slice(0, 10), ...conditions.slice(0, 10)].entries()) {
        const scores = {
          logprob: -6 * random.float(),
          tokens: 1 + random.below(8),
          greedy: false,
          overlap: random.float(),
        };
        const names = { model: `model ${model}`, notation, condition, candidate: index < 10 ? 'failed' : 'correct' };
        yield { key: `${position} ${Object.values(names)}`, ...about, ...kind, ...names, ...scores };
      }
    }
  }
}

for (const positions of [108, 1080]) {
  const run = new RunFolder(mkdtempSync(join(tmpdir(), 'backfire-bench-')), {
    kind: 'probe',
    seed: 1,
    fixed: {},
    wording: {},
  });
  run.begin();
  for (const position of range(positions)) run.append([...recordsOf(position)]);
  run.close();
  const started = performance.now();
  const { records } = JSON.parse(
    execFileSync(process.execPath, ['dist/src/cli/main.js', 'report', run.folder, '--json']),
  );
  console.log(`${records} records: ${((performance.now() - started) / 1000).toFixed(1)} s`);
  rmSync(run.folder, { recursive: true });
}
