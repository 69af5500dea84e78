// Draws the manual's pictures from the shipped replays, with the arena's own screen:  npm run picture
import { writeFileSync } from 'node:fs';
import { defaultEpisode } from '../dist/src/cli/arena.js';
import { readEpisode } from '../dist/src/store/episodes.js';
import { framesFrom } from '../dist/src/tui/cast.js';
import { drawFrame } from '../dist/src/tui/screen.js';
import { reduce } from '../dist/src/tui/state/reducer.js';
import { initialState } from '../dist/src/tui/state/state.js';
import { startTour } from '../dist/src/tui/state/tour.js';
import { tourBeats } from '../dist/src/tui/tour-script.js';
import { toSvg } from './svg.mjs';

const LOOK = { colours: 3, ascii: false };

const STILLS = [
  { name: 'arena', replay: 'othello-typed', keys: [...'0]]]'], size: { columns: 120, rows: 36 } },
  { name: 'why', replay: 'othello-typed', keys: [...'0]w'], size: { columns: 100, rows: 28 } },
  { name: 'lanes', replay: 'demo', keys: ['end'], size: { columns: 120, rows: 36 } },
];

for (const { name, replay, keys, size } of STILLS) {
  const recording = readEpisode(`replays/${replay}.jsonl`);
  let state = reduce(initialState(defaultEpisode, size), { type: 'opened', ...recording, path: replay });
  for (const key of keys) state = reduce(state, { type: 'key', key });
  writeFileSync(`docs/images/${name}.svg`, await toSvg([{ rows: drawFrame(state, LOOK) }], size));
}

/** Shorter frames are joined to the next, which keeps the file small. The last stays for its commands to be read. */
const [SHORTEST_MS, LAST_MS] = [700, 9000];

const size = { columns: 100, rows: 28 };
const frames = [];
for await (const frame of framesFrom(startTour(initialState(defaultEpisode, size), tourBeats()), LOOK)) {
  const joinedMs = frames.at(-1)?.ms < SHORTEST_MS ? frames.pop().ms : 0;
  frames.push({ ...frame, ms: frame.ms + joinedMs });
}
frames.at(-1).ms = LAST_MS;
writeFileSync('docs/images/tour.svg', await toSvg(frames, size));
