// Draws the README's pictures from the shipped replays, with the arena's own screen:  npm run picture
import { writeFileSync } from 'node:fs';
import { defaultProgramme } from '../dist/src/cli/arena.js';
import { readEpisode } from '../dist/src/store/episodes.js';
import { drawFrame } from '../dist/src/tui/screen.js';
import { handleKey } from '../dist/src/tui/state/actions.js';
import { Arena } from '../dist/src/tui/state/arena.js';
import { toSvg } from './svg.mjs';

const PICTURES = [
  { name: 'arena', replay: 'othello-verbatim', keys: [...']]]]]]'], size: { columns: 100, rows: 26 } },
  { name: 'lanes', replay: 'demo', keys: ['end'], size: { columns: 100, rows: 30 } },
];

for (const { name, replay, keys, size } of PICTURES) {
  const arena = new Arena(defaultProgramme, undefined, () => {});
  arena.open(readEpisode(`replays/${replay}.jsonl`), replay);
  for (const key of keys) handleKey(arena, key);
  const rows = drawFrame(arena, size, { colours: 3, ascii: false });
  writeFileSync(`docs/images/${name}.svg`, await toSvg(rows.join('\n'), size.columns, size.rows));
}
