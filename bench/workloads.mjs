// The work that both sides do, as the product's own commands would make it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conditions, conditionsNamed } from '../dist/harnesses/listed.js';
import { BUILT_IN, findGame } from '../dist/src/arena/catalog.js';
import { questionsOf } from '../dist/src/arena/gain.js';
import { chunks, range } from '../dist/src/core/lists.js';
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

/** A prompt of `length` tokens, and then the same with one more each time. */
export function growingPrompt(length, times) {
  return range(times + 1).map((count) => range(length + count).map((index) => 100 + ((index * 37) % 9000)));
}

export const GAME_ROLLOUTS = {
  game: GAMES,
  harness: ['clean', 'verbatim', 'instruction', 'abstract', 'ban'],
  episodes: 1,
  maxTurns: 10,
};

/**
 * Plays rollouts, logs and all, and gives every step of decoding that they took, an episode at a time. Episodes go side by
 * side as the command sends them, or else `together` at a time.
 */
export async function playRollouts(model, choices, together) {
  const experiment = await planRollouts(choices, { catalog: BUILT_IN });
  const folder = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
  const episodes = [];
  await runAll(experiment.open(folder).jobs(model.info), together ?? experiment.together ?? 1, async (job) => {
    const steps = [];
    episodes.push(steps);
    // It inherits everything, so the episodes still share one engine and its passes. Only this is the episode's own.
    const watched = Object.create(model);
    watched.rowsAfter = (context, ...rest) => {
      const next = model.rowsAfter(context, ...rest);
      const asked = new Set();
      return async (written, want) => {
        const row = await next(written, want);
        // Asking again at the same place, as a ban does, is no step for the peer.
        if (!asked.has(`${written}`)) steps.push({ ids: [...context, ...written], logprob: row.top[0].logprob });
        asked.add(`${written}`);
        return row;
      };
    };
    for await (const _ of job.run(watched, new Set(job.keys)));
  });
  rmSync(folder, { recursive: true });
  return episodes.flat();
}
