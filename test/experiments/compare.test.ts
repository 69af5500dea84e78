import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { range } from '../../src/core/lists.ts';
import { compare } from '../../src/experiments/compare/compare.ts';
import { comparisonReport } from '../../src/experiments/compare/report.ts';
import { probeRows } from '../../src/experiments/probe/rows.ts';
import { reportOf } from '../../src/experiments/report.ts';
import { findRuns } from '../../src/experiments/runs.ts';
import { splitBy } from '../../src/experiments/split.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { leadingFindings } from '../../src/report/report.ts';
import { reportsText } from '../../src/report/terminal.ts';
import { readJson, toLines } from '../support/files.ts';
import { pair, runWith } from '../support/runs.ts';

/** Positions differ widely, so only a paired comparison can see a small shift. */
function probeRun({ positions = range(10), shift = 0, about = {}, wording = {}, failed = 'a1' } = {}) {
  const records = positions.flatMap((position) =>
    pair(position, { pre: -10 * position - 5, fail: -2 - shift * (1 + (position % 2)), neutral: -1 }, about),
  );
  const folder = runWith('probe', records, { wording });
  const entry = (position) => ({
    ...{ key: `p${position}-undefined`, item: `p${position}-undefined`, position: `p${position}`, game: 'othello' },
    ...{ source: 'perturbed', verdict: 'illegal', failed, inPrefix: position < 2, lacks: [] },
  });
  writeFileSync(join(folder, 'pool.jsonl'), toLines(positions.map(entry)));
  return folder;
}

describe('compare', () => {
  it('gives B less A on the items that both have, keyed as pooled is, and names what differs', () => {
    const a = probeRun({ wording: { neutral: 'x', success: 'y' } });
    const b = probeRun({
      positions: range(8),
      shift: 0.2,
      about: { model: 'tuned' },
      wording: { neutral: 'z', success: 'y' },
    });
    const [found] = compare(a, b).comparisons;
    expect(Object.keys(found.difference).sort()).toEqual(Object.keys(summarize([a])[0].pooled).sort());
    expect(found).toMatchObject({
      pairs: 8,
      unpaired: { a: 2, b: 0 },
      difference: { gain: { mean: expect.closeTo(0.3, 9), clear: true }, copy: { mean: 0, clear: false } },
      differs: [
        { what: 'model', a: 'm', b: 'tuned' },
        { what: 'the wording of neutral', a: 'x', b: 'z' },
      ],
    });
    expect(comparisonReport(found).findings[1]).toContain('G is clearly higher in B');
  });

  it("calls no difference clear that is within the scorer's own error", () => {
    const gainAfter = (shift) => compare(probeRun(), probeRun({ shift })).comparisons[0].difference.gain;
    expect([1.3e-5, 5e-4, 0.01].map((shift) => gainAfter(shift).clear)).toEqual([false, false, true]);
  });

  it("takes a server's error from its self-check", () => {
    const served = probeRun({ shift: 0.01 });
    const stored = readJson('test/fixtures/releases/a7476a5/probe/run.json').history[0];
    const history = [{ ...stored, revision: 'r', checks: [{ format: 'chat', cached: 0.05, repeated: 0 }] }];
    const path = join(served, 'run.json');
    writeFileSync(path, JSON.stringify({ ...readJson(path), history }));
    const { gain } = compare(probeRun(), served).comparisons[0].difference;
    expect(gain).toMatchObject({ clear: false, low: expect.closeTo(0.015 - 0.05, 9) });
  });

  it('pairs no two items that share only an id, and no two experiments', () => {
    expect(() => compare(probeRun(), probeRun({ failed: 'b2' }))).toThrow('share no items');
    expect(() => compare(probeRun(), runWith('rollouts', []))).toThrow('cannot be compared');
  });

  it('pairs episodes by seed, across harnesses where each run has one', () => {
    const episodes = (harness, fewer) =>
      range(8).map((seed) => ({
        ...{
          format: 'chat',
          game: 'othello',
          notation: 'code',
          temperature: 0,
          episode: 'e.jsonl',
          outcome: 'turn-limit',
        },
        ...{
          attempts: 10,
          failures: 10,
          unreadable: 0,
          losing: 0,
          repeatsHere: 0,
          harness,
          seed,
          repeats: seed + 2 - fewer,
        },
      }));
    const [found] = compare(
      runWith('rollouts', episodes('verbatim', 0)),
      runWith('rollouts', episodes('mine', 2)),
    ).comparisons;
    expect(found.difference.exactRepeat).toMatchObject({ mean: expect.closeTo(-0.2, 9), clear: true, n: 8 });
    expect(found.differs).toEqual([{ what: 'harness', a: 'verbatim', b: 'mine' }]);
  });
});

it('never pools harnesses or memories, leads with the same one either way round, and speaks of any that differs', () => {
  const trials = (memories, isRight) =>
    memories.flatMap(([memory, labels]) =>
      range(8).map((seed) => ({
        ...{ experiment: 'fixed', temperature: 0, memory, labels, seed, trial: 1, input: 'x', right: 'a', reply: '' },
        choice: isRight(labels) ? 'a' : 'b',
      })),
    );
  const memories = [
    [0, 'none'],
    [4, 'flipped'],
    [4, 'true'],
  ];
  const fixed = { choices: '["a","b"]' };
  const a = runWith(
    'routing',
    trials(memories, () => true),
    { fixed },
  );
  const b = runWith(
    'routing',
    trials(memories.toReversed(), (labels) => labels !== 'none'),
    { fixed },
  );
  for (const [found] of [compare(a, b).comparisons, compare(b, a).comparisons]) {
    expect(found.strata.map(({ values }) => values.labels)).toEqual(['true', 'flipped', 'none']);
    expect(found.difference).toMatchObject({ accuracy: { mean: 0 }, gap: { mean: 0 } });
    expect(comparisonReport(found).findings[2]).toMatch(/^"Accuracy" \(memory 0, none\) is clearly/);
  }
});

describe('a report', () => {
  const folder = probeRun();
  const [summary] = summarize([folder]);

  it('always splits G by whether the move stands in the prefix, as --by does for any field', () => {
    const rows = probeRows(findRuns(folder));
    const { groups } = splitBy(rows, ['in-prefix']);
    expect(groups.map(({ values, measures }) => [values.inPrefix, measures.gain.mean])).toEqual([
      [false, -58],
      [true, -8],
    ]);
    expect(summary.strata[0].byInPrefix.true.gain).toEqual(groups[1].measures.gain);
    expect(splitBy(rows, ['colour'])).toBeUndefined();
  });

  it('cuts a continuous field into quarters', () => {
    const { groups } = splitBy(probeRows(findRuns(probeRun({ positions: range(21) }))), ['prior']);
    expect(groups.map(({ rows }) => rows)).toEqual([6, 5, 5, 5]);
  });

  it('opens with at most five sentences, of which each part has its first', () => {
    const reports = [summary, summary, summary].map(reportOf);
    const leading = [...leadingFindings(reports).values()].flat();
    expect([leading.length, leading.filter((text) => text.includes('corrective gain G')).length]).toEqual([5, 3]);
    for (const sentence of summary.findings) expect(sentence).toMatch(/^(?!.*\. )[A-Z].*\.$/);
  });

  it('leads with the strongest clear effect, and puts what has no verdict last', () => {
    const effect = (mean, more) => ({ mean, low: mean - 1, high: mean + 1, method: 't', clear: true, ...more });
    const leads = {
      unreadable: effect(50, { clear: false, withheld: 'most replies are unreadable' }),
      rate: effect(40, { clear: false }),
      weak: effect(2),
      strong: effect(-9),
    };
    const reports = Object.entries(leads).map(([title, lead]) => ({ ...reportOf(summary), title, lead }));
    const titles = [...leadingFindings(reports).keys()].map(({ title }) => title);
    expect(titles).toEqual(['strong', 'weak', 'rate', 'unreadable']);
  });

  it('has one table unless all are asked for', () => {
    const [brief, all] = [false, true].map((each) => reportsText([reportOf(summary)], 100, each));
    expect(brief.match(/^== /gm)).toHaveLength(1);
    expect(brief).toContain(`--all shows ${all.match(/^== /gm).length - 1} more tables`);
    for (const text of [brief, all])
      expect(text).toMatch(/^- For m, the trace of a failure made the failed move more likely/);
  });
});
