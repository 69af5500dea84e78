/** Imports point one way. Biome forbids circles of files, and this holds the order of the folders. */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

/** A folder may import those on the lines above its own. */
const LAYERS = [
  ['core'],
  ['games', 'engine', 'stats', 'store'],
  ['transcripts', 'models'],
  ['harnesses'],
  ['agents'],
  ['arena', 'report'],
  ['experiments'],
  ['studies', 'tui', 'proxy'],
  ['cli'],
];

/** What some folders do without, though it stands above them. */
const BARRED = [
  { from: ['transcripts', 'harnesses', 'arena', 'agents', 'report', 'experiments', 'studies', 'tui'], to: ['engine'] },
  { from: ['transcripts', 'harnesses', 'models', 'arena', 'agents'], to: ['stats', 'store'] },
  { from: ['harnesses', 'agents', 'models'], to: ['games', 'models'] },
  { from: ['report', 'tui'], to: ['games', 'transcripts', 'harnesses'], but: 'transcripts/formats.ts' },
];

const folderOf = (file) => file.replace(/^src\//, '').split('/')[0];
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));

function mayImport(file, imported) {
  const [own, other] = [file, imported].map(folderOf);
  const isBarred = BARRED.some(({ from, to, but }) => from.includes(own) && to.includes(other) && imported !== but);
  return own === other || (layerOf(imported) >= 0 && layerOf(imported) < layerOf(file) && !isBarred);
}

it('imports only from the layers above', () => {
  const files = ['src', 'games', 'transcripts', 'harnesses']
    .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => join(root, name)))
    .filter((file) => /\.tsx?$/.test(file) && dirname(file) !== 'src');
  const imports = files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/\b(?:from|import)\s*\(?'(\.[^']*)'/g)].map(([, path]) => [
      file,
      join(dirname(file), path),
    ]),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(imports.filter(([file, imported]) => !mayImport(file, imported))).toEqual([]);
});

it.each([
  ['src/core/text.ts', 'src/store/manifest.ts'],
  ['src/agents/guard.ts', 'src/arena/match.ts'],
  ['src/tui/app.tsx', 'games/game.ts'],
  ['src/cli/main.ts', 'src/index.ts'],
])('would not let %s import %s', (file, imported) => {
  expect(mayImport(file, imported)).toBe(false);
});
