import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import latest from '../../examples/latest.mjs';
import ticTacToe from '../../examples/tic-tac-toe.mjs';
import { checkGame, checkHarness } from '../../src/testing.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, fromLines, scratch, TINY } from '../support/files.ts';

/** Runs a module that imports the built package by its name. */
const run = (code, ...flags) =>
  execFileSync(process.execPath, [...flags, '--input-type=module', '--eval', code], { encoding: 'utf8' });
const examples = ['library', 'plugins'].flatMap((page) =>
  [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code),
);

it.each(examples)("prints what the manual's example says (%#)", (code) => {
  const promised = [...code.matchAll(/\/\/ → (.*)/g)].map(([, text]) => text);
  expect(run(code).trimEnd().split('\n')).toEqual(promised);
});

it('exports a small surface, and loads neither Ink nor ONNX Runtime for it', () => {
  const hook =
    'export const resolve = (name, context, next) => { if (/^(ink|react|onnx|@huggingface)/.test(name)) throw new Error(name); return next(name, context); };';
  const code = `import { register } from 'node:module'; register('data:text/javascript,${encodeURIComponent(hook)}'); console.log(Object.keys(await import('backfire-arena')).join())`;
  expect(run(code).trim()).toBe('correctiveGain,createGuard,loadModel,rewriteTranscript,runEpisode,score');
});

it('has a conformance suite that the examples pass, and that a faulty plug-in does not', () => {
  const [game] = ticTacToe.games;
  for (const harness of latest.harnesses) checkHarness(harness);
  expect(() => checkGame({ ...game, key: () => '' })).toThrow('the key must change');
  expect(() => checkGame({ ...game, play: () => ({ illegal: 'taken' }) })).toThrow('disagree');
  expect(() => checkHarness({ ...latest.harnesses[0], keep: () => [] })).toThrow('must be kept');
});

it('plays, probes and rolls out a plug-in game under a plug-in harness', async () => {
  const plugged = [
    '--plugin',
    'examples/tic-tac-toe.mjs',
    '--plugin',
    'examples/latest.mjs',
    '--model',
    TINY,
    '--game',
    'tic-tac-toe',
    '--json',
  ];
  const playing = ['--harness', 'latest,legal', '--opening', 1, '--max-turns', 2];
  const events = fromLines(await output(['play', ...plugged, ...playing]));
  expect([events[0].title, events.filter(({ type }) => type === 'outcome').length]).toEqual(['Tic-tac-toe', 2]);
  const { pool } = JSON.parse(
    await output(['probe', ...plugged, '--positions', 4, '--notation', 'code', '--out', scratch()]),
  );
  expect(pool.map(({ reason, items }) => [reason, items])).toEqual([
    ['taken', 2],
    ['losing', 2],
  ]);
  const out = scratch();
  expect(
    JSON.parse(await output(['rollouts', ...plugged, ...playing, '--episodes', 1, '--out', out])).strata[0].harnesses
      .latest.episodes,
  ).toBe(1);
  const edited = plugged.with(3, fileWith(`${readFileSync('examples/latest.mjs')}\n// changed`, 'latest.mjs'));
  expect((await backfire(['rollouts', ...edited, ...playing, '--out', out])).stderr).toContain(
    'the plug-in of the harness latest is',
  );
});

it.each([
  ['export default {', 'did not load'],
  ['export const games = []', 'default export must be'],
  ["export default { harnesses: [{ name: 'mine', summary: '' }] }", '"harnesses.0.keep"'],
  ["export default { harnesses: [{ name: 'mine', summary: '', keep: (all) => all }] }", '"mine" must keep a list'],
  ["export default { harnesses: [{ name: 'ban', summary: '', keep: () => [] }] }", 'already a harness named "ban"'],
])('refuses the plug-in %j', async (code, message) => {
  expect(await backfire(['prompt', '--plugin', fileWith(code, 'plugin.mjs')])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

it("takes a user's own object as a model, and refuses what that cannot do", async () => {
  const { runEpisode, score } = await import('../../src/index.ts');
  const own = {
    info: { model: 'mine' },
    // biome-ignore lint/correctness/useYield: a model need not stream its tokens
    async *generate() {
      return 'z9';
    },
  };
  expect((await runEpisode(own, { game: 'othello', maxTurns: 2 })).tally).toMatchObject({ attempts: 2, repeats: 1 });
  await expect(runEpisode(own, { harness: 'ban' })).rejects.toThrow('mine, which allows no constraint');
  await expect(score(own, [])).rejects.toThrow('mine, which cannot score');
  const scoring = {
    ...own,
    score: async (requests) => requests.map(() => ({ logprob: -2, tokens: 1, greedy: false })),
  };
  const { events } = await runEpisode(scoring, { maxTurns: 1 });
  expect(events.filter(({ type }) => ['moves', 'gain'].includes(type))).toHaveLength(2);
});
