import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { checkAgreement } from '../../src/experiments/agreement.ts';
import { probeFindings } from '../../src/experiments/probe/findings.ts';
import { reportOf } from '../../src/experiments/report.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { firstReleaseWarnings } from '../../src/experiments/warnings.ts';
import { THOUGHT_NOTICE } from '../../src/models/text/reply-start.ts';
import { tableLines, writeCsv } from '../../src/report/csv.ts';
import { tableText } from '../../src/report/terminal.ts';
import { scratch } from '../support/files.ts';
import { pair, runWith } from '../support/runs.ts';
import { ROOM } from '../support/scripted.ts';

const probe = (records, opening) => summarize([runWith('probe', records.flat(), opening)])[0];
const means = (estimates) =>
  Object.fromEntries(Object.entries(estimates).map(([name, estimate]) => [name, estimate?.mean]));

describe('the probe', () => {
  const A = { pre: -6, fail: -0.5, neutral: -2, abstract: -5 };
  const B = { pre: -2, fail: -1.5, neutral: -3, abstract: -1.5 };
  const summary = probe(
    range(12).flatMap((at) => [pair(2 * at, A, { tokens: 1 }), pair(2 * at + 1, B, { tokens: 5, verdict: 'losing' })]),
  );
  const [stratum] = summary.strata;

  it('splits G, and takes the mean of per-token values, not a ratio of means', () => {
    expect(means(summary.pooled)).toMatchObject({
      gain: -3,
      copy: 1.5,
      sem: 1.5,
      gainPerToken: expect.closeTo(-2.8, 9),
      shareNegative: 1,
      greedyBefore: 0,
      greedyAfter: 0.5,
    });
    expect([stratum.byFailure.illegal.gain.mean, stratum.byFailure.losing.gain.mean]).toEqual([-5.5, -0.5]);
  });

  it('gives remedies, slopes and bands of the prior', () => {
    const { condition, ...abstract } = stratum.remedies.find((each) => each.condition === 'abstract');
    expect(means(abstract)).toMatchObject({ againstFail: -2.25, gain: -0.75, shareRemoved: 0.75, slope: 0.875 });
    expect(stratum.byPrior.map(({ gain, share }) => [gain?.mean, share.perturbed.mean])).toEqual([
      [-5.5, 0.5],
      [-0.5, 0.5],
      [undefined, 0],
    ]);
  });

  it('gives no share removed, and says "no clear effect", where the interval of G holds zero', () => {
    const unclear = probe([pair(1, A), pair(2, { ...B, fail: -4 })]);
    expect(unclear.strata[0].remedies.map(({ shareRemoved }) => shareRemoved)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(reportOf(unclear).tables.find(({ id }) => id === 'probe-chat-gain').says).toContain('no clear effect');
    expect(reportOf(summary).tables.find(({ id }) => id === 'probe-chat-gain').says).toContain('more likely');
  });

  it('shows no interval for one position, and gives no verdict on it', () => {
    const table = reportOf(probe([pair(1, { pre: -5, fail: -1 })])).tables.find(({ id }) => id === 'probe-chat-gain');
    expect(table.says).toMatch(/−4.00 nats \(no interval\).*too few/);
    expect(tableText(table, 200)).toMatch(/−4.00 \[no interval\] .*no interval: too few positions/s);
  });

  it("sees no effect in a change that is within the scorer's own error", () => {
    const shifted = (shift) => range(20).map((at) => pair(at, { ...A, abstract: A.fail - shift * (1 + (at % 3)) }));
    const isClear = (shift) => probe(shifted(shift)).strata[0].remedies.at(-1).againstFail.clear;
    expect([isClear(1e-5), isClear(1e-2)]).toEqual([false, true]);
  });

  it('never pools formats, nor proposed moves with the others', () => {
    const { strata, pooled } = probe([
      pair(1, B, { format: 'completion' }),
      pair(1, A),
      pair(1, A, { source: 'random' }),
      pair(1, B, { source: 'proposed' }),
    ]);
    expect(strata.map((each) => [each.format, each.proposed, each.pooled.gain.n])).toEqual([
      ['chat', false, 2],
      ['completion', false, 1],
      ['chat', true, 1],
    ]);
    expect(pooled.gain).toMatchObject({ mean: -5.5, clusters: 1 });
  });

  it('leaves a pair out of only the measures that it lacks a record for', () => {
    const { pooled } = probe([pair(1, A), pair(2, { pre: -2, fail: -3 }), pair(3, { fail: -1 })]);
    expect([pooled.gain.n, pooled.shareNegative.n, pooled.copy.n]).toEqual([2, 2, 1]);
  });

  it('pools models only on the items that they share, and says so', () => {
    const large = range(42).map((position) => pair(position, position < 3 ? A : B, { model: 'large' }));
    const { pooled, warnings } = probe([
      ...large,
      ...range(3).map((position) => pair(position, A, { model: 'small' })),
    ]);
    expect(pooled.gain).toMatchObject({ mean: -5.5, n: 6, clusters: 3 });
    expect(warnings).toEqual([expect.stringContaining('share')]);
  });

  it("opens a ladder's report with its two ends, and not with their mean", () => {
    const stage = (model, fail) =>
      [1, 2, 3].map((position) => pair(position, { ...A, pre: -6, fail }, { model, revision: model }));
    const summary = probe([...stage('base', -2), ...stage('tuned', -10)], { ladder: ['base@base', 'tuned@tuned'] });
    expect(probeFindings(summary)[0]).toContain('from base to tuned takes G from −4.00 nats to +4.00 nats');
  });

  it("pairs a ladder's steps by item, in the order given, and tells revisions apart", () => {
    const stage = (revision, shift) =>
      [1, 2, 3].map((position) => pair(position, { ...A, fail: -position - shift }, { revision }));
    const { ladder } = probe([...stage('late', 0.25), ...stage('early', 0), pair(4, A, { revision: 'late' })], {
      ladder: ['m@early', 'm@late'],
    }).strata[0];
    expect(ladder.stages.map(({ model, gain }) => [model, gain.mean])).toEqual([
      ['m@early', -4],
      ['m@late', -3.75],
    ]);
    expect(ladder.steps).toMatchObject([{ gain: { mean: 0.25, n: 3, clear: false }, copy: { mean: 0 } }]);
  });

  it('recovers the coefficients that made the gains', () => {
    const records = Array.from({ length: 36 }, (_, index) => {
      const [notation, tokens, overlap, pre] = [
        ['code', 'phrase', 'index'][index % 3],
        1 + (index % 5),
        (index % 4) / 4,
        -1 - (index % 7),
      ];
      const perToken = 1 - 2 * (notation === 'phrase') + 0.5 * tokens + 3 * overlap + 4 * Math.exp(pre);
      return pair(Math.floor(index / 3), { pre, fail: pre - perToken * tokens }, { notation, tokens, overlap });
    });
    const { coefficients } = probe(records).strata[0].notation.withPrior;
    expect(coefficients.map(({ term, mean }) => [term, Number(mean.toFixed(6)) || 0])).toEqual(
      Object.entries({ intercept: 1, index: 0, phrase: -2, length: 0.5, overlap: 3, prior: 4 }),
    );
  });

  it('joins folders of one meaning, each key once, and keeps others apart', () => {
    const run = (seed, ...positions) =>
      runWith(
        'probe',
        positions.flatMap((position) => pair(position, A)),
        { fixed: { seed } },
      );
    expect(summarize([run(1, 1, 2), run(2, 1), run(1, 2, 3)]).map(({ pooled }) => pooled.gain.n)).toEqual([3, 1]);
  });

  it('keeps different ladders apart, and leaves out a stage with no records', () => {
    const run = (...ladder) =>
      runWith(
        'probe',
        ladder.filter((name) => name !== 'lost').flatMap((name) => pair(1, A, { model: name, revision: name })),
        { ladder: ladder.map((name) => `${name}@${name}`) },
      );
    const ladders = summarize([run('a', 'lost', 'b'), run('b', 'c')]).map(({ strata }) =>
      strata[0].ladder.stages.map(({ model }) => model),
    );
    expect(ladders).toEqual([
      ['a', 'b'],
      ['b', 'c'],
    ]);
  });

  it('keeps a hostile name as text, and numbers as numbers', () => {
    const hostile = probe([pair(1, A, { model: '=cmd()\x1b[2J' }), pair(1, B)]);
    const table = reportOf(hostile).tables.find(({ id }) => id === 'probe-chat-gain');
    expect(tableText(table, 100)).not.toContain('\x1b');
    const folder = scratch();
    writeCsv(folder, 'gain', tableLines(table));
    expect(readFileSync(join(folder, 'gain.csv'), 'utf8')).toContain("\n'=cmd()\\e[2J,1,-5.5,");
  });
});

it('averages rollouts by episode, leaves out those with no failure, and pairs harnesses by seed', () => {
  const episode = (harness, seed, attempts, failures, repeats, outcome = 'turn-limit') => ({
    ...{
      format: 'chat',
      game: 'othello',
      notation: 'code',
      temperature: 0,
      unreadable: 0,
      losing: 0,
      repeatsHere: 0,
      episode: 'e.jsonl',
    },
    ...{ harness, seed, attempts, failures, repeats, outcome },
  });
  const records = [
    episode('ban', 1, 10, 5, 0),
    episode('verbatim', 1, 10, 10, 9),
    episode('verbatim', 2, 4, 2, 1, 'won'),
    episode('verbatim', 3, 5, 0, 0),
  ];
  const [{ harnesses, contrasts }] = summarize([runWith('rollouts', records)])[0].strata;
  expect(harnesses.verbatim).toMatchObject({
    exactRepeat: { mean: 0.7, n: 2 },
    illegal: { mean: 0.5, n: 3 },
    wasted: { mean: 4 },
    loop: { mean: 1 / 3 },
    outcomes: { won: 1, 'turn-limit': 2 },
  });
  expect(contrasts).toMatchObject([{ harness: 'ban', against: 'verbatim', exactRepeat: { mean: -0.9, n: 1 } }]);
});

it("counts greedy episodes from one start of a user's level once, and says so", () => {
  const episode = (harness, seed, repeats) => ({
    ...{ format: 'chat', game: 'sokoban', notation: 'code', temperature: 0, episode: 'e.jsonl', outcome: 'turn-limit' },
    ...{ attempts: 9, failures: 9, unreadable: 0, losing: 0, repeatsHere: 0, harness, seed, repeats },
  });
  const records = range(10).flatMap((seed) => [episode('verbatim', seed, 2), episode('abstract', seed, 8)]);
  const [{ strata, warnings }] = summarize([runWith('rollouts', records, { fixed: { level: ROOM, opening: 0 } })]);
  expect(strata[0].contrasts[0].exactRepeat).toMatchObject({ n: 10, clusters: 1, clear: false });
  expect(warnings).toEqual([
    expect.stringContaining('10 seeds give only 1 different start'),
    expect.stringContaining('Legal moves and progress are not known for 20 episodes'),
  ]);
});

it('warns where records of the first release meant something else', () => {
  const pass = (backfire, more) => ({ model: 'm', versions: { backfire }, settings: {}, ...more });
  const warn = (...history) => firstReleaseWarnings([{ manifest: { history } }]);
  const closed = pass('0.2.0', { notices: [THOUGHT_NOTICE] });
  const large = ['##########', '#@ $ $ $ #', '#  $ $ $ #', '#        #', '# ...... #', '#        #', '##########'].join(
    '\n',
  );
  expect(warn(pass('0.1.0'), closed)).toEqual([expect.stringContaining('inside the thought')]);
  expect(warn(pass('0.1.0', { settings: { level: large } }))).toEqual([expect.stringContaining('no losing move')]);
  expect([warn(closed), warn(pass('0.1.0', { settings: { level: ROOM } }))]).toEqual([[], []]);
});

it('stops a run whose fast path, or whose GPU, is off by over 1e-3', async () => {
  const model = (device, cached, plain) => ({
    info: { device },
    can: { score: true },
    close() {},
    tokenize: () => ({}),
    score: async (_, options) => [{ logprob: options?.cache === false ? plain : cached }],
  });
  const check = (tried, cpu) => checkAgreement(tried, [{ format: 'ragen', requests: [{}] }], async () => cpu);
  await expect(check(model('cpu', -1, -1.002))).rejects.toThrow(
    'In the ragen format, cached and uncached scores differ by 2.0e-3',
  );
  await expect(check(model('cuda', -1, -1), model('cpu', -1.002, -1))).rejects.toThrow('on cuda and on the CPU differ');
  expect(await check(model('cuda', -1, -1), model('cpu', -1.0005, -1))).toMatchObject([
    { cached: 0, cpu: expect.closeTo(5e-4, 8) },
  ]);
});
