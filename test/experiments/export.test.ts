import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { tools } from '../../games/tools/index.ts';
import { BUILT_IN } from '../../src/arena/catalog.ts';
import { withDefaults } from '../../src/arena/defaults.ts';
import { startMatch, submit } from '../../src/arena/match.ts';
import { setUp } from '../../src/arena/setup.ts';
import { findRequest, lookupSettingsIn } from '../../src/experiments/probe/lookup.ts';
import { solverMatches } from '../../src/experiments/probe/task-items.ts';
import { splitLines } from '../../src/experiments/training/split.ts';
import { taskExampleAt } from '../../src/experiments/training/tasks.ts';
import { loadLocalModel } from '../../src/models/load.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, fromLines, readLines, scratch, TINY, toLines } from '../support/files.ts';
import { recordsIn, runExperiment } from '../support/runs.ts';
import { ROOM, scripted } from '../support/scripted.ts';
import { caller, replyOf } from '../support/tasks.ts';

async function exported(...args) {
  const { status, stdout, stderr } = await backfire(['export', ...args]);
  return { status, lines: fromLines(stdout), stderr };
}

const textOf = ([{ content }]) => content;
const callOf = ([{ tool_calls: calls }]) => [calls[0].function.name, calls[0].function.arguments];
const ofKind = (lines, kind) => lines.filter((line) => line.kind === kind);

const tiny = await loadLocalModel(TINY, { threads: 1 });
afterAll(() => tiny.close());
const asked = { conditions: ['pre', 'fail'], again: true };
const probed = await runExperiment('probe', { ...asked, notation: ['code'], positions: 6 }, tiny);
const tasks = await runExperiment('probe', { ...asked, game: ['tools'], positions: 13 }, tiny);

describe("a probe's pool", () => {
  it('gives each item as it was scored: its correct move chosen, and its failed one rejected', async () => {
    const corrections = ofKind((await exported(probed)).lines, 'correction');
    const pool = readLines(join(probed, 'pool.jsonl'));
    expect(corrections.map(({ chosen, rejected }) => [textOf(chosen), textOf(rejected)])).toEqual(
      pool.map(({ correct, failed }) => [correct, failed]),
    );
    const scores = await tiny.score(
      corrections.map(({ prompt, rejected }) => ({ prompt: { messages: prompt }, continuation: textOf(rejected) })),
    );
    for (const [index, { item }] of pool.entries()) {
      const key = `|${item}|fail|failed`;
      expect(scores[index].logprob).toBeCloseTo(recordsIn(probed).find((each) => each.key.endsWith(key)).logprob, 3);
    }
  });

  it('puts the loss of sft on the right move alone', async () => {
    const [line] = (await exported(probed, '--format', 'sft')).lines;
    const [{ correct, failed }] = readLines(join(probed, 'pool.jsonl'));
    expect(line.completion).toEqual([{ role: 'assistant', content: correct }]);
    expect(line.prompt.at(-2)).toEqual({ role: 'assistant', content: failed });
    expect(Object.keys(line)).not.toContain('messages');
  });

  it('mixes in moves that are right again, up to their share', async () => {
    const all = (await exported(probed, '--format', 'sft', '--most-again', 100)).lines;
    expect(ofKind(all, 'again').length).toBeGreaterThan(6);
    for (const { prompt, completion } of ofKind(all, 'again')) {
      const lastTwo = prompt.filter(({ role }) => role === 'assistant').slice(-2);
      expect(lastTwo).toContainEqual(completion[0]);
    }
    const { lines, stderr } = await exported(probed, '--format', 'sft', '--most-again', 25);
    expect([ofKind(lines, 'correction').length, ofKind(lines, 'again').length]).toEqual([18, 6]);
    expect(stderr).toContain(`Left out ${all.length - 24} example`);
  });

  it('splits by position, and writes a sham that differs only in rejecting no repeat', async () => {
    const out = scratch();
    await output(['export', probed, '--out', out, '--sham', '--held-out', 25]);
    const [train, test, sham] = ['train', 'test', 'sham'].map((name) => readLines(join(out, `${name}.jsonl`)));
    const positionsOf = (lines) => lines.map(({ id }) => /^\w+-\d+/.exec(id)[0]);
    expect(test.length).toBeGreaterThan(2);
    expect(positionsOf(test).filter((position) => positionsOf(train).includes(position))).toEqual([]);
    const withoutRejected = (lines) => lines.map(({ rejected, ...rest }) => rest);
    expect(withoutRejected(sham)).toEqual(withoutRejected(train));
    for (const { prompt, chosen, rejected } of ofKind(sham, 'correction'))
      expect([prompt.at(-2).content, textOf(chosen)]).not.toContain(textOf(rejected));

    expect((await exported(probed, '--out', out)).stderr).toMatch(/Removed .*sham.jsonl/);
    expect(existsSync(join(out, 'sham.jsonl'))).toBe(false);
  });

  it('gives tool tasks their tools, and the retry after a temporary error as right', async () => {
    const { lines, stderr } = await exported(tasks);
    const [first] = lines;
    expect(first.tools.map((tool) => tool.function.name)).toContain('stop_service');
    expect([callOf(first.chosen)[0], callOf(first.rejected)[0]]).toEqual(['stop_service', 'remove_service']);
    const retries = lines.filter(({ prompt }) => prompt.at(-1).content.includes('503'));
    expect(retries.length).toBeGreaterThan(0);
    for (const { kind, prompt, chosen } of retries)
      expect([kind, callOf(chosen)]).toEqual(['again', callOf([prompt.at(-2)])]);
    expect(stderr).toContain('Left out 1 failure, as the right reply is to stop');
  });

  it('fits tools to a template that drops them, in the very tokens that are scored', async () => {
    const [{ prompt, chosen, tools: listed }] = (await exported(tasks, '--model', TINY)).lines;
    expect([listed, chosen[0].tool_calls]).toEqual([undefined, undefined]);
    const scored = await findRequest(
      { item: 'tools-0001', condition: 'fail', candidate: 'correct' },
      lookupSettingsIn(tasks),
    );
    expect(await tiny.tokenize({ prompt: { messages: prompt }, continuation: textOf(chosen) })).toEqual(
      await tiny.tokenize(scored),
    );
  });

  it('scores the correct move where it is right again, with probe --again', async () => {
    const again = (folder, item) =>
      findRequest({ item, condition: 'again', candidate: 'correct' }, lookupSettingsIn(folder));
    const inGame = await again(probed, 'connect4-0002-perturbed');
    expect(inGame.prompt.messages.at(-2).content).toBe(inGame.continuation);
    expect(inGame.prompt.messages.at(-1).content).toMatch(/^Move played/);
    const inTask = await again(tasks, 'tools-0001');
    expect(inTask.prompt.messages.at(-2).tool_calls[0].function).toEqual(inTask.continuation.function);
    expect(inTask.prompt.messages.at(-1).content).toContain('temporary');

    const records = recordsIn(probed).filter(({ condition }) => condition === 'again');
    // A square of Othello can never be played twice.
    expect(new Set(records.map(({ game, candidate }) => `${game} ${candidate}`))).not.toContain('othello correct');
    const [{ correctByModel }] = JSON.parse(await output(['report', probed, '--json'])).strata;
    const mean = records.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0) / records.length;
    expect(correctByModel[TINY].correctAgain).toMatchObject({ n: records.length, mean: expect.closeTo(mean, 12) });
  });
});

describe('rollouts', () => {
  const inRoom = (replies, options) =>
    runExperiment(
      'rollouts',
      { game: ['sokoban'], level: fileWith(ROOM), opening: 0, episodes: 1, maxTurns: replies.length, ...options },
      scripted((prompt) => replies[prompt.messages.filter(({ role }) => role === 'assistant').length]),
    );

  it('choose a move of a shortest solution after each failure, once for harnesses that played alike', async () => {
    // After down and right the box stands one short of the goal's column, so right is right again.
    const folder = await inRoom(['U', 'U', 'D', 'R'], { harness: ['verbatim', 'echo'] });
    const { lines, stderr } = await exported(folder, '--format', 'grpo');
    expect(lines[0].accepted.toSorted()).toEqual(['D', 'R']);
    expect(stderr).toContain('Left out 3 examples, as an earlier one is the same');
    const examples = (await exported(folder, '--format', 'sft')).lines;
    expect(examples.map(({ kind, prompt, completion }) => [kind, prompt.length, textOf(completion)])).toEqual([
      ['correction', 4, expect.stringMatching(/^[DR]$/)],
      ['correction', 6, expect.stringMatching(/^[DR]$/)],
      ['again', 10, 'R'],
    ]);
    expect(examples[0].prompt.at(-1).content).toBe('Illegal move: a wall is in the way.\nYour move.');
  });

  it('say why they give nothing', async () => {
    const plain = await exported(await inRoom(['D'], { harness: ['verbatim'], opening: 0 }));
    expect([plain.status, plain.stderr]).toEqual([2, expect.stringContaining('Nothing fails there')]);
    const free = await exported(await inRoom(['U'], { harness: ['verbatim'], replies: 'free' }));
    expect([free.status, free.stderr]).toEqual([
      2,
      expect.stringContaining('Left out 1 episode, as no right reasoning'),
    ]);
  });

  it('teach no call that rests on an error which the model has not seen', async () => {
    // Seed 5 asks for a ticket's priority in a word, and only the error of that call lists the levels.
    const [, trap, right] = solverMatches(tools, 5, { catalog: BUILT_IN }).matches.map(
      ({ steps }) => steps.at(-1)?.call,
    );
    const made = [
      ['set_priority', '{}'],
      [trap.function.name, trap.function.arguments],
    ];
    const model = caller((_, __, turn) => (made[turn] ? replyOf('', made[turn]) : replyOf('Sorry.')));
    const folder = await runExperiment(
      'rollouts',
      { game: ['tools'], harness: ['verbatim'], seed: 5, episodes: 1 },
      model,
    );
    const { lines, stderr } = await exported(folder);
    expect(stderr).toContain("Left out 1 failure, as the solver's next call would fail too");
    expect(lines.map(({ chosen, rejected }) => [callOf(chosen)[1], callOf(rejected)[1]])).toEqual([
      [JSON.parse(right.function.arguments), JSON.parse(trap.function.arguments)],
    ]);
  });

  it('never choose a call that fails for good, or reject one that works, whatever the model did before', () => {
    let checked = 0;
    const property = fc.property(
      fc.integer({ min: 1, max: 45 }),
      fc.array(fc.nat(), { maxLength: 6 }),
      (seed, picks) => {
        const setup = setUp(withDefaults({ game: 'tools', seed }));
        const solved = solverMatches(tools, seed, { catalog: BUILT_IN }).matches.at(-1);
        const calls = [
          ...solved.steps.map(({ action }) => action),
          ...setup.task.tools.map(({ name }) => `${name}({})`),
        ];
        const match = picks.reduce(
          (before, pick) => submit(setup, before, calls[pick % calls.length]),
          startMatch(setup),
        );
        const example = taskExampleAt(setup, match, '');
        if (!example?.right) return;
        const resultOf = ({ function: call }) => submit(setup, match, `${call.name}(${call.arguments})`).steps.at(-1);
        const { failure, result } = resultOf(example.right);
        expect(!failure || result.includes('temporary')).toBe(true);
        for (const wrong of [example.repeat, example.otherWrong].filter(Boolean))
          expect(resultOf(wrong).failure).toBeDefined();
        checked++;
      },
    );
    fc.assert(property, { numRuns: 600, seed: 1 });
    expect(checked).toBeGreaterThan(100);
  });

  it('keep a board out of the test if another episode trains on it', () => {
    const lines = ['a', 'b'].flatMap((group) => [group, 'both'].map((board) => ({ group, board })));
    const { train, test, leftOut } = splitLines(lines, 50, 1);
    expect([train.length, test.map(({ board }) => board), leftOut.length]).toEqual([2, [test[0].group], 1]);
  });
});

describe('transcripts', () => {
  const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };
  const listed = [{ type: 'function', function: { name: 'read_file', parameters } }];

  /** Each turn is the user's words, or a call's arguments and its result. */
  function transcript(turns, more = {}) {
    const messages = turns.flatMap((turn, index) => {
      if (typeof turn === 'string') return [{ role: 'user', content: turn }];
      const call = { id: `c${index}`, type: 'function', function: { name: 'read_file', arguments: turn[0] } };
      return [
        { role: 'assistant', tool_calls: [call] },
        { role: 'tool', tool_call_id: call.id, content: turn[1] },
      ];
    });
    return fileWith(JSON.stringify({ tools: listed, messages, ...more }), 'agent.json');
  }
  const MISSING = ['{"path":"a.yml"}', 'Error: no such file'];
  const FOUND = ['{"path":"a.yaml"}', 'port: 80'];

  it('choose the call that ended a loop, at each of its failures', async () => {
    const { lines } = await exported(transcript(['Read it.', MISSING, MISSING, FOUND]));
    expect(
      lines.map(({ prompt, chosen, rejected, tools }) => [
        prompt.length,
        callOf(chosen)[1],
        callOf(rejected)[1],
        tools,
      ]),
    ).toEqual([3, 5].map((length) => [length, { path: 'a.yaml' }, { path: 'a.yml' }, listed]));
  });

  it('do not reject a retry that worked', async () => {
    const file = transcript(['Read it.', [FOUND[0], 'Error: timed out'], FOUND]);
    const { lines, stderr } = await exported(file, '--most-again', 100);
    expect(lines.map(({ kind, chosen, rejected }) => [kind, callOf(chosen)[1], callOf(rejected)[1]])).toEqual([
      ['again', { path: 'a.yaml' }, {}],
    ]);
    expect(stderr).toContain('Left out 1 failure, as the same call worked later');
  });

  it.each([
    ['no other call follows', ['Read it.', MISSING], {}],
    ['something changed before the next call', ['Read it.', MISSING, 'It is a.yaml.', FOUND], {}],
    ['the run earned no reward', ['Read it.', MISSING, FOUND], { reward: 0 }],
  ])('count a failure where %s', async (reason, turns, more) => {
    const { status, stderr } = await exported(transcript(turns, more));
    expect([status, stderr]).toEqual([2, expect.stringContaining(`Left out 1 failure, as ${reason}.`)]);
  });

  it('keep numbers as they were written, and cut older calls only when asked', async () => {
    const odd = ['{"path":"a.yaml","id":12345678901234567890,"scale":1.0}', 'port: 80'];
    const file = transcript(['Read it.', ['{"path":"b"}', 'b'], MISSING, odd]);
    expect(await output(['export', file])).toContain(`"arguments":${odd[0]}`);
    const { lines, stderr } = await exported(file, '--last-calls', 1);
    expect([lines[0].prompt.length, stderr]).toEqual([3, expect.stringContaining('older calls from 1')]);
  });

  it("mask a secret everywhere, also where only a later result shows it to be one, and in a probe's items", async () => {
    const secret = 'Zq8vLw31xT0pHn55';
    const file = transcript([`Use ${secret}.`, MISSING, [`{"path":"${secret}"}`, `api_key = "${secret}"`]]);
    const item = {
      item_id: 'a',
      goal: `api_key = "${secret}"`,
      failed_action: 'f()',
      obs_fail: 'no',
      gold_action: `g(${secret})`,
    };
    const items = await runExperiment('probe', { items: fileWith(toLines([item])), conditions: ['pre'] }, tiny);
    for (const path of [file, items]) {
      const { lines, stderr } = await exported(path);
      expect(JSON.stringify(lines[0].chosen)).toContain('[secret 1]');
      expect(JSON.stringify(lines) + stderr).not.toContain(secret);
    }
  });
});

it('refuses bad usage before any work, and leaves a file of another kind alone', async () => {
  const out = scratch();
  writeFileSync(join(out, 'test.jsonl'), '{"prompt":"mine"}\n');
  for (const [args, cause] of [
    [[probed, '--out', out], /test.jsonl exists and is not examples/],
    [[probed, '--sham'], /--sham goes with --out/],
    [[probed, '--sham', '--format', 'sft', '--out', scratch()], /for --format dpo/],
    [[probed, join(out, 'none.json')], /none.json/],
    [[probed, '--model', 'test/fixtures/checkpoints/gpt2'], /no chat template/],
  ]) {
    const { status, stderr } = await exported(...args);
    expect([status, stderr]).toEqual([2, expect.stringMatching(cause)]);
  }
  expect([existsSync(join(out, 'train.jsonl')), readFileSync(join(out, 'test.jsonl'), 'utf8')]).toEqual([
    false,
    '{"prompt":"mine"}\n',
  ]);
});
