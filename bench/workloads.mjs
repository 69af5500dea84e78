// The work that both sides do, as the product's own commands would make it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conditions, conditionsNamed } from '../dist/harnesses/listed.js';
import { BUILT_IN, findGame } from '../dist/src/arena/catalog.js';
import { questionsOf } from '../dist/src/arena/gain.js';
import { chunks } from '../dist/src/core/lists.js';
import { gameScene } from '../dist/src/experiments/probe/game-scene.js';
import { parseItems } from '../dist/src/experiments/probe/item-file.js';
import { itemScene } from '../dist/src/experiments/probe/item-scene.js';
import { decisions } from '../dist/src/experiments/probe/positions.js';
import { planRollouts } from '../dist/src/experiments/rollouts/plan.js';
import { runAll } from '../dist/src/experiments/workers.js';

const GAMES = ['sokoban', 'connect4', 'othello'];

/** Batches of requests, as `probe` sends them. */
export async function gamesProbe(positions) {
  const batches = [];
  for (const decision of GAMES.flatMap((name) => decisions(findGame(name), 1, positions))) {
    for (const notation of ['code', 'phrase', 'index']) {
      const scene = await gameScene({ decision, format: 'chat', notation }, 'perturbed', decision.failed.perturbed, {});
      batches.push(await questionsOf(scene, conditions));
    }
  }
  return batches;
}

/** The tool-call study's own requests: the failed call under five conditions. */
export async function toolProbe(path, count) {
  const scenes = parseItems(readFileSync(path, 'utf8'), path)
    .slice(0, count)
    .map((item) => ({ ...itemScene(item, 'chat'), correct: undefined }));
  const asked = conditionsNamed(['pre', 'fail', 'neutral', 'success', 'abstract']);
  const questions = await Promise.all(scenes.map((scene) => questionsOf(scene, asked)));
  return chunks(questions, 4).map((batch) => batch.flat());
}

/** Plays rollouts, logs and all, and gives every step of decoding that they took, an episode at a time. */
export async function playRollouts(model, maxTurns) {
  const harnesses = ['clean', 'verbatim', 'instruction', 'abstract', 'ban'];
  const experiment = await planRollouts(
    { maxTurns, game: GAMES, harness: harnesses, episodes: 1 },
    { catalog: BUILT_IN },
  );
  const folder = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
  const episodes = [];
  await runAll(experiment.open(folder).jobs(model.info), experiment.together ?? 1, async (job) => {
    const steps = [];
    episodes.push(steps);
    // It inherits everything, so the episodes still share one engine and its passes. Only `run` is this episode's own.
    const watched = Object.create(model);
    watched.run = async (requests, signal) => {
      const rows = await model.run(requests, signal);
      // Asking again for a whole row, after a ban has refused the likeliest few, is no step for the peer.
      if (!requests[0].wants[0].full) steps.push({ ids: requests[0].ids, logprob: rows[0][0].top[0].logprob });
      return rows;
    };
    for await (const _ of job.run(watched, new Set(job.keys)));
  });
  rmSync(folder, { recursive: true });
  return episodes.flat();
}
