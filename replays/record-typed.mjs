// Records what the arena's t key does: a fork of PARENT at its start, whose first move is typed.
//   node replays/record-typed.mjs PARENT MOVE TURNS OUT
import { basename } from 'node:path';
import { startEpisode } from '../dist/src/arena/episode.js';
import { forkPlan } from '../dist/src/arena/fork.js';
import { loadModel } from '../dist/src/models/backends.js';
import { readEpisode, saveEvents } from '../dist/src/store/episodes.js';

const [parent, typed, turns, out] = process.argv.slice(2);
const recording = readEpisode(parent);
const plan = forkPlan(
  { ...recording, episode: basename(parent), lane: 0, turn: 0 },
  { typed, maxTurns: Number(turns) },
);
const model = await loadModel(`${recording.header.model}@${recording.header.revision}`, { device: 'cpu' });
const { header, events } = startEpisode(model, plan, { why: true });
for await (const _ of saveEvents([out], [header], events));
model.close();
