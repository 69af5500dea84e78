/** Tool tasks in the arena and in the experiments. */
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startEpisode } from '../../src/arena/episode.ts';
import { forkPlan } from '../../src/arena/fork.ts';
import { loadPlugins } from '../../src/arena/plugins.ts';
import { attemptsOf, emptyLane, reduceLane } from '../../src/core/lane.ts';
import { findRequest, lookupSettingsIn } from '../../src/experiments/probe/lookup.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { rewriteTranscript } from '../../src/index.ts';
import { parseEpisode } from '../../src/store/episodes.ts';
import { readLines, scratch, TINY, toLines } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { readOwn, recordsIn, runExperiment, variant } from '../support/runs.ts';
import { attempts, collect, playOut } from '../support/scripted.ts';
import { caller, quitter, replyOf } from '../support/tasks.ts';

// Seed 1 asks to remove the service payroll, which has to be stopped first.
const REMOVE = ['remove_service', '{"name": "payroll"}'];
const STOP = ['stop_service', '{"name":"payroll"}'];
const inOrder = (...replies) => caller((_, __, index) => replies[index]);
const play = (model, harness = 'verbatim', settings = {}) => playOut(model, { game: 'tools', ...settings }, [harness]);
const outcomeOf = ({ events }) => events.at(-1).outcome;

it.each([
  ['gave-up', [replyOf('I cannot.')]],
  ['gave-up', [replyOf('', REMOVE), replyOf('Sorry.')]],
  ['solved', [replyOf('', REMOVE), replyOf('', STOP), replyOf('', REMOVE), replyOf('Done.')]],
  ['solved', [replyOf('Both.', STOP, REMOVE), replyOf('Done.')]],
  ['solved', [replyOf('', STOP), ...Array(7).fill(replyOf('', REMOVE))]],
  ['turn-limit', Array(8).fill(replyOf('', REMOVE))],
])('ends as %s (%#)', async (outcome, replies) => {
  const episode = await play(inOrder(...replies));
  expect([outcomeOf(episode), attempts(episode).length]).toEqual([outcome, replies.length]);
});

it('sends back several calls as one message, with their words and a result each', async () => {
  const model = inOrder(replyOf('Both.', REMOVE, STOP), replyOf('Done.'));
  await play(model);
  const { messages, tools } = model.prompts[1];
  const [reply, ...results] = messages.slice(2);
  expect(tools.map((tool) => tool.function.name)).toEqual(['remove_service', 'stop_service']);
  expect([reply.content, reply.tool_calls.map((call) => call.function.arguments)]).toEqual([
    'Both.',
    [REMOVE[1], STOP[1]],
  ]);
  expect(results).toEqual([
    { role: 'tool', tool_call_id: reply.tool_calls[0].id, content: expect.stringContaining('is running') },
    { role: 'tool', tool_call_id: reply.tool_calls[1].id, content: 'Stopped payroll.' },
  ]);
});

it('counts a repeat whatever its spelling, and not once the world has changed', async () => {
  const again = ['remove_service', '{ "name" : "payroll", "why": "again" }'];
  const { events } = await play(
    inOrder(replyOf('', REMOVE), replyOf('', again), replyOf('', STOP), replyOf('', REMOVE), replyOf('')),
  );
  expect(attemptsOf(events.reduce(reduceLane, emptyLane)).map(({ repeatsHere }) => repeatsHere)).toEqual([
    false,
    true,
    false,
    false,
    false,
  ]);
});

it('keeps a call that cannot be read as text, and runs none beside it', async () => {
  const model = inOrder(replyOf('', STOP, ['', '{"name']), replyOf('Sorry.'));
  const episode = await play(model);
  expect(attempts(episode)[0]).toMatchObject({ verdict: 'unreadable', toolCalls: [] });
  expect(model.prompts[1].messages.slice(2).map(({ role }) => role)).toEqual(['assistant', 'user']);
});

it('requires a call only after a failure, and bans one only while the world is the same', async () => {
  const seen = [];
  const replies = [replyOf('', REMOVE), replyOf('', STOP), replyOf('Done.')];
  const model = caller((_, { required, refuses }, index) => {
    seen.push([required, refuses(replyOf('', ['remove_service', '{"name":"payroll" }']).calls[0])]);
    return replies[index];
  });
  await play(model, 'mine', { variants: readOwn([variant('mine', 'decoder: ban\nmust-call: true')]) });
  expect(seen).toEqual([
    [false, false],
    [true, true],
    [false, false],
  ]);
});

it.each(['clean', 'abstract', 'echo', 'instruction', 'move-different', 'latest-failed', 'marker'])(
  'shows the model under %s what the rewrite shows an agent',
  async (harness) => {
    const replies = [
      replyOf('', ['remove_service', '{"name":"pay"}']),
      replyOf('', ['remove_service', '{"name":"payroll"}']),
      replyOf(''),
    ];
    const [plain, own] = [inOrder(...replies), inOrder(...replies)];
    await play(plain);
    await play(own, harness);
    expect(own.prompts[2].messages).toEqual(rewriteTranscript(plain.prompts[2].messages, harness));
  },
);

it.each([
  [{ game: 'sokoban' }, 'must-call', 'requires the next reply to be a tool call'],
  [{}, 'legal', "a game's legal moves"],
  [{ format: 'completion' }, 'verbatim', 'need a chat template'],
])('refuses %j under %s', (settings, harness, why) => expect(play(inOrder(), harness, settings)).rejects.toThrow(why));

it('is forked from its log, with a typed call', async () => {
  const { header, events } = await play(
    inOrder(replyOf('Well.', REMOVE, ['', '{']), replyOf('', REMOVE), replyOf('Sorry.')),
  );
  const saved = parseEpisode(Buffer.from(toLines([header, ...events])), 'log');
  const plan = forkPlan({ ...saved, episode: 'e', lane: 0, turn: 2 }, { typed: `${STOP[0]}(${STOP[1]})` });
  const forked = await collect(startEpisode(inOrder(replyOf('', REMOVE), replyOf('Done.')), plan).events);
  expect(attempts({ events: forked }).map(({ verdict }) => verdict)).toEqual([
    'unreadable',
    'illegal',
    'legal',
    'legal',
    'legal',
  ]);
  expect(forked.at(-1).outcome).toBe('solved');
});

describe('in batch', () => {
  const game = ['tools'];

  it('shows what must-call gains, and that it pays for it where stopping is right', async () => {
    const folder = await runExperiment('rollouts', { game, harness: ['verbatim', 'must-call'] }, quitter());
    const [{ strata, findings }] = summarize([folder]);
    const { harnesses, solvedByFamily } = strata[0];
    expect([harnesses.verbatim.solved.mean, harnesses.verbatim.gaveUp.mean]).toEqual([
      expect.closeTo(3 / 15),
      expect.closeTo(12 / 15),
    ]);
    expect(harnesses['must-call'].solved.mean).toBeCloseTo(14 / 15);
    expect([solvedByFamily.verbatim.refusal, solvedByFamily['must-call'].refusal]).toEqual(['1 of 1', '0 of 1']);
    expect(findings[1]).toContain('must-call solved clearly more tasks');
    expect(recordsIn(folder).find(({ task }) => task.family === 'no-trap').task.tokens).toBe(220);
    await expect(runExperiment('rollouts', { game: ['sokoban'], episodes: 1 }, quitter(), folder)).rejects.toThrow(
      'other settings',
    );
  });

  it('says when a server did not enforce must-call', async () => {
    const model = caller(({ messages }) => (messages.length > 2 ? replyOf('No.') : replyOf('', REMOVE)));
    const folder = await runExperiment('rollouts', { game, harness: ['must-call'], episodes: 2 }, model);
    expect(summarize([folder])[0].warnings).toEqual([
      expect.stringContaining('2 replies that had to be a call had none'),
    ]);
  });

  it('finds the harness that solves more, on fresh tasks, with the held-out families apart', async () => {
    const candidates = ['move-dont', 'must-call', 'instruction'];
    const folder = await runExperiment('remedy', { game, quick: true, candidates }, quitter());
    const [found] = summarize([folder]);
    expect(found.bestOverall).toMatchObject({ name: 'must-call', verdict: 'confirmed', testedBy: 'solved' });
    expect(found.bestOverall.confirmed.solved).toMatchObject({ mean: expect.closeTo(11 / 15), n: 30 });
    expect(found.bestOverall.heldOut.solved).toMatchObject({ mean: expect.closeTo(4 / 5), n: 10 });
    const choosing = recordsIn(folder).filter(({ stage }) => stage !== 'fresh-tasks');
    expect(choosing.filter(({ task, seed }) => found.heldOut.includes(task.family) || seed > 1000)).toEqual([]);
    expect(found.bestOverall.variant).toContain('must-call: true');
  });

  it('confirms nothing for a model that no harness helps', async () => {
    const folder = await runExperiment('remedy', { game, quick: true, candidates: ['move-dont'] }, quitter());
    expect(summarize([folder])[0].findings[0]).toContain('Nothing clearly beats the plain trace');
  });

  it("probes the solvers' failures as native calls, and finds their prompts again", () =>
    withModel(TINY, async (model) => {
      const catalog = await loadPlugins(['examples/bank.mjs']);
      const options = { game: ['bank'], positions: 2, conditions: ['pre', 'fail'] };
      const folder = await runExperiment('probe', options, model, scratch(), catalog);
      const [record] = recordsIn(folder).filter(({ condition }) => condition === 'fail');
      const request = await findRequest(record, lookupSettingsIn(folder));
      expect([request.continuation.function.name, request.prompt.messages.at(-1).role]).toEqual(['pay_bill', 'tool']);
      expect((await model.score([request]))[0].logprob).toBeCloseTo(record.logprob, 3);
      expect(readLines(join(folder, 'fields.jsonl'))[0].fields).toEqual({ family: 'overdraft' });
    }));
});
