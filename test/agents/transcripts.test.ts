/** Transcripts as files: what is not understood, what a rewrite must keep, and what the commands make of them. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { conversationsIn } from '../../src/agents/document.ts';
import { parseTranscript } from '../../src/agents/files.ts';
import { defaultEpisode } from '../../src/cli/arena.ts';
import { auditConversation } from '../../src/experiments/audit/counts.ts';
import { timelineOf } from '../../src/experiments/audit/timeline.ts';
import { rewriteTranscript } from '../../src/index.ts';
import { loadLocalModel } from '../../src/models/load.ts';
import { drawFrame } from '../../src/tui/screen.tsx';
import { Session } from '../../src/tui/session.ts';
import { initialState } from '../../src/tui/state/state.ts';
import { audit, writers } from '../support/agents.ts';
import { backfire, output, until } from '../support/cli.ts';
import { fileWith, fromLines, readLines, scratch, TINY, toLines } from '../support/files.ts';

const BAD = ['read', { path: 'nots.txt' }, 'Error: nots.txt not found', true];
const GOOD = ['read', { path: 'notes.txt' }, 'Buy milk.'];
const LOOP = writers.chat([[BAD], [BAD], [BAD], [GOOD]]);

it("reads OpenAI's older function_call", () => {
  const turn = [
    { role: 'assistant', content: null, function_call: { name: 'read', arguments: '{}' } },
    { role: 'function', name: 'read', content: 'Error: no' },
  ];
  expect(audit(JSON.stringify([...turn, ...turn]))).toMatchObject({ calls: 2, failedCalls: 2, exactRepeats: 1 });
});

it("reads the Vercel AI SDK's UI messages, and refuses to rewrite them", () => {
  const part = (toolCallId, state) => ({ type: 'tool-read', toolCallId, state, input: {}, errorText: 'no' });
  const parts = [
    { type: 'step-start' },
    part('a', 'output-error'),
    { type: 'step-start' },
    part('b', 'output-error'),
    part('c', 'output-denied'),
  ];
  const messages = [{ role: 'assistant', parts }];
  expect(audit(JSON.stringify(messages))).toMatchObject({ failedCalls: 2, exactRepeats: 1, rejected: 1, unread: [] });
  expect(() => rewriteTranscript(messages, 'abstract')).toThrow('cannot be rewritten');
});

it('keeps what an error suggests', () => {
  const messages = writers.chat([[['read', { path: 'a.json' }, 'Error: no a.json. Did you mean src/a.json?']]]);
  expect(rewriteTranscript(messages, 'abstract')[2].content[0].text).toContain('no …. Did you mean src/a.json?');
});

it('does not pass a check on calls that have no result', async () => {
  expect(await backfire(['audit', fileWith(toLines(writers.chat([[['read', {}]]]))), '--fail-over', 0])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('Not judged: 1 call with no result'),
  });
});

it('names and counts each line and block that no reader took', () => {
  const strange = { role: 'assistant', content: [{ type: 'new_kind_of_call' }] };
  const { calls, unread } = audit(`${toLines([...writers.anthropic([[BAD]]), strange, strange])}{"role": "us`);
  expect([calls, unread]).toMatchObject([
    1,
    [
      { what: expect.stringContaining('new_kind_of_call'), count: 2, line: 4 },
      { what: 'a line that is not JSON', count: 1, line: 6 },
    ],
  ]);
});

it("keeps the user's words, and what an error says", () => {
  const rejected = "The user doesn't want to proceed with this tool use. The user said: use pnpm";
  const messages = writers.anthropic([
    [['sh', { cmd: 'npm i' }, rejected, true]],
    [['pay', { order: 'W81723' }, 'Error: for W81723 the total is 305, but 255 was paid', true]],
  ]);
  expect(audit(JSON.stringify(messages))).toMatchObject({ failedCalls: 1, rejected: 1 });
  const text = JSON.stringify(rewriteTranscript(messages, 'abstract'));
  expect(text).toMatch(/use pnpm.*pay with order \\"W81723\\": Error: for … the total is 305, but 255 was paid/);
});

it('keeps a thinking block only after exactly what came before it', () => {
  const turns = fc.array(fc.array(fc.constantFrom(BAD, GOOD), { minLength: 1, maxLength: 2 }), { maxLength: 8 });
  const thinks = ({ content }) => content[0].type === 'thinking';
  fc.assert(
    fc.property(turns, fc.constantFrom('verbatim', 'abstract', 'clean', 'instruction'), (run, harness) => {
      const original = writers.anthropic(run);
      const rewritten = rewriteTranscript(original, harness);
      const last = Math.max(0, rewritten.findLastIndex(thinks));
      expect(rewritten.slice(0, last)).toEqual(original.slice(0, last));
      if (harness === 'verbatim') expect(rewritten).toEqual(original);
    }),
  );
});

it('searches a folder, goes past a bad file, sets an exit status and saves items', async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'deep'), { recursive: true });
  writeFileSync(join(folder, 'deep', 'loop.jsonl'), toLines(LOOP));
  writeFileSync(join(folder, 'broken.json'), '{"messages": [');
  const items = join(scratch(), 'items.jsonl');
  const [over, blind, within] = await Promise.all([
    backfire(['audit', folder, '--fail-over', 1, '--json', '--save-items', items]),
    backfire(['audit', folder, '--fail-over', 2]),
    backfire(['audit', join(folder, 'deep'), '--fail-over', 2]),
  ]);
  expect([over.status, blind.status, within.status]).toEqual([1, 2, 0]);
  expect(JSON.parse(over.stdout)).toMatchObject({
    callsInLoops: 2,
    refusedFiles: [{ file: join(folder, 'broken.json') }],
  });
  expect(readLines(items)).toMatchObject(
    Array(3).fill({ failed_action: 'read({"path":"nots.txt"})', gold_action: 'read({"path":"notes.txt"})' }),
  );
  expect(await output(['probe', '--items', items, '--model', TINY, '--out', scratch()])).toContain('G');
});

it('replays a transcript without a terminal', async () => {
  const printed = fromLines(await output(['replay', fileWith(toLines(LOOP)), '--json']));
  expect(printed.flatMap(({ verdict }) => verdict ?? [])).toEqual(['failed', 'repeat', 'repeat', 'worked']);
});

it('replays it on the screen, and scores the failure there', async () => {
  const hostile = writers.chat([[['sh', {}, '\x1b[2Jdone']]]);
  const { conversations } = conversationsIn(parseTranscript(JSON.stringify([LOOP, hostile]), 'log'), {});
  const timelines = conversations.map((each) => timelineOf(each, auditConversation(each)));
  const session = new Session(initialState(defaultEpisode, { columns: 80, rows: 24 }), (name) =>
    loadLocalModel(name, {}),
  );
  onTestFinished(() => session.close());
  const text = () => drawFrame(session.state, { colours: 0, ascii: false }).join('\n');
  function after(...keys) {
    for (const key of keys) session.dispatch({ type: 'key', key });
    return text();
  }
  session.dispatch({ type: 'openedAgent', file: { conversations: timelines, model: TINY } });
  expect(after('home', ']')).toMatch(/1 ✗ failed.*2 ↻ repeat.*Call 2 had failed before.*failure 2 of 3/s);
  after('p');
  await until(() => /the probe, call 2: read.*abstract/s.test(text()), text);
  expect(after('tab', 'end')).toMatch(/2 of 2.*1 ✓ worked/s);
  expect(text()).not.toContain('\x1b[2J');
  expect(after('p')).toContain('No call has failed so far');
});
