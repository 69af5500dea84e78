import { expect, it } from 'vitest';
import { constrainsDecoder } from '../../harnesses/harness.ts';
import { BUILT_IN, gameNames, harnessNames } from '../../src/arena/catalog.ts';
import { withDefaults } from '../../src/arena/defaults.ts';
import { loadPlugins } from '../../src/arena/plugins.ts';
import { playerOf } from '../../src/arena/setup.ts';
import { fileWith } from '../support/files.ts';
import { readOwn, variant } from '../support/runs.ts';

const EXAMPLES = ['examples/tic-tac-toe.mjs', 'examples/latest.mjs'];

it('gives a catalog with the plug-ins, and leaves the built-in one as it was', async () => {
  const catalog = await loadPlugins(EXAMPLES);
  const settings = withDefaults({ game: 'tic-tac-toe' });
  expect(playerOf(settings, 'latest', catalog).setup.game.name).toBe('tic-tac-toe');
  expect([...gameNames(BUILT_IN), ...harnessNames(BUILT_IN)]).not.toContain('latest');
  expect(() => playerOf(settings, 'verbatim', BUILT_IN)).toThrow('Unknown game "tic-tac-toe"');
  expect(await loadPlugins(EXAMPLES)).toEqual(catalog);
});

it('refuses a name that an earlier plug-in has taken', async () => {
  await expect(loadPlugins([EXAMPLES[1], EXAMPLES[1]])).rejects.toThrow('already a harness named "latest"');
});

it("knows without the plug-in that a stored variant of a plug-in's harness constrains the decoder", async () => {
  const code = "export default { harnesses: [{ name: 'strict', summary: '', keep: () => [], constrain() {} }] };";
  const catalog = await loadPlugins([fileWith(code, 'strict.mjs'), EXAMPLES[1]]);
  const variants = readOwn([variant('a', 'record: strict'), variant('b', 'record: latest')], catalog);
  expect(JSON.parse(JSON.stringify(variants)).map(constrainsDecoder)).toEqual([true, false]);
});
