import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { fileWith, readLines, TINY } from './files.ts';

export const tinyStudy = (more = [], positions = 4) =>
  fileWith(
    `models: ${JSON.stringify([...more, resolve(TINY)])}
probe: {game: sokoban, notation: code, positions: ${positions}, source: [perturbed, proposed]}
rollouts: {game: sokoban, harness: [verbatim, ban], episodes: 2, max-turns: 2}
routing: {labels: [true, flipped], memory: 4, seeds: 2, orders: 2, runs: 1}
`,
    'study.yaml',
  );

/** Every key once, with the other study's values to 1e-3. */
export function expectSameRecords(study, other) {
  for (const part of readdirSync(other).filter((name) => !name.startsWith('report'))) {
    const [own, wanted] = [study, other].map((folder) =>
      readLines(join(folder, part, 'records.jsonl')).sort((a, b) => a.key.localeCompare(b.key)),
    );
    const near = (_, value) => (typeof value === 'number' ? expect.closeTo(value, 3) : value);
    expect(own).toEqual(JSON.parse(JSON.stringify(wanted), near));
  }
}
