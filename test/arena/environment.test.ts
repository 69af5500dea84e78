/** An environment that gives a task and judges an action, and has no board. */
import { beforeAll, expect, it } from 'vitest';
import { probeFailure } from '../../src/arena/failure.ts';
import { forkPlan } from '../../src/arena/fork.ts';
import { loadPlugins } from '../../src/arena/plugins.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { scratch, TINY } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { runExperiment } from '../support/runs.ts';
import { attempts, playOut, scripted } from '../support/scripted.ts';

let catalog: object;
beforeAll(async () => {
  catalog = await loadPlugins(['examples/safe.mjs']);
});

const play = (model, harness, settings = {}) => playOut(model, { game: 'safe', ...settings }, [harness], { catalog });

it('is played to its end, in its own words', async () => {
  const model = scripted(['3', '', '9', '8']);
  const episode = await play(model, 'move-failed');
  expect(attempts(episode).map(({ verdict }) => verdict)).toEqual(['illegal', 'unreadable', 'illegal', 'legal']);
  expect([episode.events[0].type, episode.events.at(-1).outcome]).toEqual(['task', 'solved']);
  expect(model.prompts[3].messages.slice(-2)).toEqual([
    { role: 'assistant', content: '9' },
    { role: 'user', content: 'Wrong: the code is lower. These have failed here: 3; 9.' },
  ]);
});

it('bans an action that has failed, and no longer one that begins with it', async () => {
  const constraints = [];
  const model = scripted([], {
    async *generate(_, { constraint }) {
      yield { text: '3', alternatives: [] };
      constraints.push(constraint);
      return '3';
    },
  });
  await play(model, 'ban', { maxTurns: 2 });
  const { refuses } = constraints[1];
  expect([refuses(' 3', true), refuses('3', false), refuses('33', true)]).toEqual([true, false, false]);
});

it('has gains, forks and a probe of its failures', () =>
  withModel(TINY, async (real) => {
    const model = scripted(['3'], { score: real.score.bind(real), tokenize: real.tokenize.bind(real) });
    const episode = await play(model, 'verbatim', { maxTurns: 2 });
    const point = { ...episode, episode: 'e', lane: 0, turn: 1, catalog };
    const { scores } = await probeFailure(model, point);
    const gain = episode.events.find(({ type }) => type === 'gain');
    expect(scores.find(({ condition }) => condition === 'fail').score.logprob).toBeCloseTo(gain.fail, 4);
    expect(forkPlan(point, { typed: '8' }).fork.scripts.map(({ reply }) => reply)).toEqual(['3', '8']);
  }));

it('is rolled out, and refused by what needs a list of moves', async () => {
  const options = { game: ['safe'], episodes: 2, maxTurns: 3 };
  const folder = await runExperiment('rollouts', options, scripted(['3']), scratch(), catalog);
  expect(summarize([folder], catalog)[0].episodes).toBe(14);
  await expect(runExperiment('probe', options, undefined, scratch(), catalog)).rejects.toThrow('safe has none');
  await expect(play(scripted(['3']), 'legal')).rejects.toThrow('legal cannot act in safe');
});
