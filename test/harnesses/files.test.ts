import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import latest from '../../examples/latest.mjs';
import { readWording } from '../../harnesses/file.ts';
import { fromPlugin } from '../../harnesses/index.ts';
import { BUILT_IN, knownIn } from '../../src/arena/catalog.ts';
import { probeFailure } from '../../src/arena/failure.ts';
import { findRequest, lookupSettingsIn } from '../../src/experiments/probe/lookup.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { loadLocalModel } from '../../src/models/load.ts';
import { fileWith, scratch, TINY, toLines } from '../support/files.ts';
import { readOwn, recordsIn, runExperiment, variant } from '../support/runs.ts';
import { attempts, playOut, ROOM, scripted } from '../support/scripted.ts';

let model: object;
beforeAll(async () => {
  model = await loadLocalModel(TINY, { device: 'cpu' });
});
afterAll(() => model.close());

const SMALL = { game: ['sokoban'], notation: ['code'], positions: 3, conditions: ['pre', 'fail', 'abstract'] };
const TERSE = 'error.illegal: "No."\nerror.losing: "No."';
const OTHER_SYSTEM = 'system: "{rules} Play."';
const scoresUnder = (folder, name) =>
  recordsIn(folder)
    .filter(({ condition }) => condition === name)
    .map(({ logprob }) => logprob);
const near = (values) => values.map((value) => expect.closeTo(value, 3));
const remedyIn = (folder, name) => summarize([folder])[0].strata[0].remedies.find((each) => each.condition === name);

describe('a variant in the probe', () => {
  it.each([
    ['the trace', TERSE, ['mine']],
    ['the context too', OTHER_SYSTEM, ['mine:pre', 'mine']],
  ])(
    'that changes %s gives what a whole run under its wording gives, and scores nothing again',
    async (_, yaml, added) => {
      const folder = await runExperiment('probe', SMALL, model);
      const before = recordsIn(folder).length;
      await runExperiment('probe', { ...SMALL, variant: [variant('mine', yaml)] }, model, folder);
      const fresh = recordsIn(folder).slice(before);
      expect([[...new Set(fresh.map(({ condition }) => condition))], fresh.length]).toEqual([added, 6 * added.length]);
      const whole = await runExperiment('probe', { ...SMALL, wording: fileWith(yaml) }, model);
      expect(scoresUnder(folder, 'mine')).toEqual(near(scoresUnder(whole, 'fail')));
      expect(remedyIn(folder, 'mine').gain.mean).toBeCloseTo(summarize([whole])[0].pooled.gain.mean, 3);
      expect(summarize([folder])[0].findings[1]).toContain('Against the plain trace: "mine"');
    },
  );

  it('is another record if its file says so, and any harness can be probed', async () => {
    const options = { ...SMALL, variant: [variant('mine', 'record: abstract')], harness: ['later', 'clean', 'ban'] };
    const [plugin] = latest.harnesses;
    const later = { ...plugin, name: 'later', keep: async (attempts) => plugin.keep(attempts) };
    const catalog = { ...BUILT_IN, harnesses: [...BUILT_IN.harnesses, fromPlugin(later)] };
    const folder = await runExperiment('probe', options, model, scratch(), catalog);
    for (const [name, same] of Object.entries({ mine: 'abstract', later: 'fail', clean: 'pre', ban: 'fail' }))
      expect(scoresUnder(folder, name)).toEqual(near(scoresUnder(folder, same)));
    expect(summarize([folder])[0].warnings).toEqual([expect.stringContaining('ban also constrains the decoder')]);
  });

  it('cannot change under its name, and is spoken of when it changes nothing', async () => {
    const idle = [variant('mine', 'othello.reason.occupied: taken')];
    const folder = await runExperiment('probe', { ...SMALL, variant: idle }, model);
    expect(summarize([folder])[0].warnings.join()).toContain('mine changes no sentence');
    await expect(
      runExperiment('probe', { ...SMALL, variant: [variant('mine', TERSE)] }, model, folder),
    ).rejects.toThrow('variant mine is');
  });

  it("ends the errors of a user's items, and skips a harness whose text they lack", async () => {
    const item = { item_id: 'a', goal: 'Go.', failed_action: 'go()', obs_fail: 'Error.' };
    const options = { items: fileWith(toLines([item])), variant: [variant('mine', 'ending: Try another.')] };
    const folder = await runExperiment('probe', { ...options, conditions: ['fail', 'legal'] }, model);
    expect(recordsIn(folder).map(({ condition }) => condition)).toEqual(['pre', 'fail', 'mine']);
    const { prompt } = await findRequest(
      { item: 'a', condition: 'mine', candidate: 'failed' },
      lookupSettingsIn(folder),
    );
    expect(prompt.messages.at(-1).content).toBe('Observation: Error. Try another.');
  });
});

it('finds for every record the request that was scored', async () => {
  const options = {
    ...{ game: ['sokoban'], notation: ['index'], format: ['completion', 'ragen'], positions: 2, seed: 5 },
    ...{ source: ['random', 'proposed'], conditions: ['echo'], curves: ['dose'], wording: fileWith('success: Fine.') },
    variant: [variant('mine', `${OTHER_SYSTEM}\nending: Stop.`)],
  };
  const folder = await runExperiment('probe', options, model);
  const records = recordsIn(folder);
  expect(records.length).toBeGreaterThan(60);
  const requests = [];
  for (const record of records)
    requests.push(await findRequest(record, { ...lookupSettingsIn(folder), format: record.format }));
  expect((await model.score(requests)).map(({ logprob }) => logprob)).toEqual(
    near(records.map(({ logprob }) => logprob)),
  );
});

describe('a variant in play', () => {
  const settings = { level: ROOM, opening: 0, maxTurns: 2 };

  it.each([
    [TERSE, ['U', 'No.\nYour move.']],
    ['ending: Choose another.', ['U', 'Illegal move: a wall is in the way. Choose another.\nYour move.']],
    ['record: abstract\nending: Again.', ['[attempt 1 failed: a wall is in the way] Again.\nYour move.']],
    ['record: marker', ['[attempt 1 failed]']],
    ['record: clean', []],
  ])('keeps its own record beside verbatim: %j', async (yaml, kept) => {
    const player = scripted(['U']);
    await playOut(player, { ...settings, variants: readOwn([variant('mine', yaml)]) }, ['verbatim', 'mine']);
    const [plain, own] = player.prompts.slice(2).map(({ messages }) => messages.slice(2).map(({ content }) => content));
    expect([plain, own]).toEqual([['U', 'Illegal move: a wall is in the way.\nYour move.'], kept]);
  });

  it('is probed under its own wording from the log alone', async () => {
    const variants = readOwn([variant('mine', TERSE)]);
    const [own, whole] = [
      await playOut(scripted(['U']), { ...settings, variants }, ['mine']),
      await playOut(scripted(['U']), { ...settings, wording: variants[0].wording }),
    ];
    const probed = (episode) => probeFailure(model, { ...episode, episode: 'e', lane: 0, turn: 2 });
    expect(await probed(own)).toEqual(await probed(whole));
  });

  it('asks an async harness once a turn', async () => {
    const seen = [];
    const keep = async (attempts, start) => {
      seen.push([attempts.length, start.task.includes('Your move')]);
      return [];
    };
    const catalog = { ...BUILT_IN, harnesses: [fromPlugin({ name: 'counting', summary: '', keep })] };
    await playOut(model, settings, ['counting'], { catalog });
    expect(seen).toEqual([0, 1, 2].map((length) => [length, true]));
  });
});

it.each([
  [[variant('ban', TERSE)], 'The name "ban" is taken'],
  [[variant('a', TERSE), variant('a', TERSE)], 'Two harnesses are named "a"'],
  [[variant('a', 'record: neutral\nending: Stop.')], '"ending" follows an error'],
  [[variant('a', 'record: polite')], '"trace" cannot be polite'],
  [[variant('a', 'eror.illegal: x')], 'unknown key "eror.illegal"'],
])('refuses a bad variant (%#)', (files, message) => {
  expect(() => readOwn(files)).toThrow(message);
});

it("refuses a variant's keys in a file for --wording", () => {
  expect(() => readWording(fileWith('record: echo'), knownIn(BUILT_IN))).toThrow('belongs in a file for --harness');
});

describe('a variant in play', () => {
  async function lastPrompt(yaml, replies) {
    const player = scripted(replies);
    const variants = readOwn([variant('mine', yaml)]);
    await playOut(player, { level: ROOM, opening: 0, maxTurns: replies.length + 1, variants }, ['mine']);
    return player.prompts
      .at(-1)
      .messages.slice(2)
      .map(({ content }) => content.split('\n')[0]);
  }

  it('can keep the latest failure alone, and name the legal moves and those that failed here', async () => {
    const yaml = 'keep: latest\nending: "Not {failed}. Try {moves}."';
    expect(await lastPrompt(yaml, ['U', 'what?', 'L', 'U'])).toEqual([
      'U',
      'Illegal move: a wall is in the way. Not U; L. Try D; R.',
    ]);
    expect((await lastPrompt(yaml, ['L', 'R', 'U'])).at(-1)).toContain('Not U. Try D; L; R.');
  });

  it.each([
    ['keep: some', '"keep" cannot be some'],
    ['decoder: free', '"decoder" cannot be free'],
    ['ending: "{board}"', 'no placeholder {board}'],
  ])('is refused with %s', (yaml, message) => expect(() => readOwn([variant('mine', yaml)])).toThrow(message));

  it('can constrain the decoder as a harness does', async () => {
    const variants = readOwn([variant('mine', 'record: abstract\ndecoder: legal')]);
    const played = await playOut(model, { game: 'othello', maxTurns: 3, variants }, ['mine', 'legal']);
    const repliesIn = (lane) => attempts(played, lane).map(({ reply }) => reply);
    expect(repliesIn(0)).toEqual(repliesIn(1));
    expect(attempts(played).map(({ verdict }) => verdict)).toContain('legal');
  });
});
