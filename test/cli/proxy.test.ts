import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { backfire, MAIN, output, start, until } from '../support/cli.ts';
import { fileWith, fromLines, readLines, scratch } from '../support/files.ts';
import { DONE, KEY, modelOf, post, reading, runAgent, sendJson, spelled, upstreamOf, WAYS } from '../support/proxy.ts';
import { inTerminal } from '../support/terminal.ts';

const BAD = reading('bad.txt');

async function running(upstream, flags, options) {
  const proxy = start(['proxy', '--upstream', upstream.url, '--port', 0, ...flags], options);
  onTestFinished(() => proxy.child.kill('SIGKILL'));
  const url = () => /http\S+/.exec(proxy.result.stderr)?.[0];
  await until(url, () => proxy.result.stderr);
  const stop = (signal) => proxy.child.kill(signal) && proxy.done;
  return { url: url(), stop };
}

/** A line is written just after its reply, so a kill must wait for it. */
const hasLines = (out, count) => () => readFileSync(join(out, 'exchanges.jsonl'), 'utf8').split('\n').length > count;

const audited = async (path, options) => JSON.parse(await output(['audit', path, '--json'], options));

it('records six agents at once, so that audit and replay read the folder', async () => {
  const upstream = await upstreamOf(({ url, bytes }, response, number) => {
    const hasLooped = `${bytes}`.match(/no such file/g)?.length === 3;
    sendJson(response, url.endsWith('embeddings') ? {} : spelled(url, hasLooped ? DONE : BAD, number).whole);
  });
  const out = join(scratch(), 'live');
  const proxy = await running(upstream, ['--out', out, '--harness', 'must-call']);
  await Promise.all(
    WAYS.map(({ client }, index) => runAgent(proxy.url, { client, task: `Task ${index}, with ${KEY}.` })),
  );
  await post(`${proxy.url}/embeddings`, {});
  const { status, stdout, stderr } = await proxy.stop('SIGTERM');
  expect(status).toBe(0);
  expect(stderr).toContain('25 requests, 18 with a call required, 6 where the harness could not act, 1 untouched.');
  expect(stdout.match(/^#\d+ +Call 3 had failed before/gm)).toHaveLength(6);
  expect(stdout.match(/^#\d+ assistant: All done/gm)).toHaveLength(6);

  const record = join(out, 'exchanges.jsonl');
  expect([out, record].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(readFileSync(record, 'utf8') + stdout).not.toContain(KEY);
  const counts = { conversations: 6, calls: 18, failedCalls: 18, exactRepeats: 12, callsInLoops: 12 };
  expect(await audited(out)).toMatchObject({ ...counts, unread: [{ count: 1, line: 25 }] });
  const indented = readLines(record).map((line) => JSON.stringify(line, null, 2));
  expect(await audited('-', { input: indented.join('\n') })).toMatchObject(counts);
  const first = fromLines(await output(['replay', out, '--json'])).slice(1, 6);
  expect(first.map(({ type }) => type)).toEqual(['text', 'call', 'proxy', 'call', 'proxy']);
  expect(await backfire(['audit', out, '--rewrite', 'abstract'])).toMatchObject({ status: 2, stdout: '' });
});

it('is the arena in a terminal, and holds its view while paused', async () => {
  const model = await modelOf(BAD, BAD, reading('good.txt'), DONE, reading('\x1b[2Jother.txt'), DONE);
  const terminal = inTerminal(['proxy', '--upstream', model.url, '--port', 0, '--harness', 'ban']);
  await terminal.sees('Give your agent this base URL');
  const [url] = /http\S+/.exec(terminal.text());
  await runAgent(url);
  await terminal.sees(/✗ failed +read.*bad.*\n.*» proxy +Held back a repeat of call 1.*\n.*✓ worked.*All done/s);
  await terminal.press('p', 'with --model NAME');
  await terminal.press(' ', 'paused');
  await runAgent(url, { task: 'Another task.' });
  await terminal.sees('1 of 2');
  await terminal.press('\x1b[B', /Another task.*other\.txt/s);
  await terminal.press('q', /5 requests, 1 repeat held back\.\s+restored with 0/);
});

it('joins requests whose history the server keeps', async () => {
  const out = scratch();
  const proxy = await running(await modelOf(BAD), ['--out', out]);
  let ask = { input: 'Read my note.' };
  for (let turn = 0; turn < 3; turn++) {
    const { id, output: items } = JSON.parse((await post(`${proxy.url}/responses`, { model: 'm', ...ask })).bytes);
    const result = { type: 'function_call_output', call_id: items[0].call_id, output: 'Error: no such file' };
    ask = { previous_response_id: id, input: [result] };
  }
  await until(hasLines(out, 3));
  await proxy.stop('SIGKILL');
  expect(await audited(out)).toMatchObject({
    conversations: 1,
    calls: 3,
    exactRepeats: 1,
    unknown: 1,
    strayResults: 0,
  });
});

it('serves the agent when the disk is full, and goes on after the torn line', async () => {
  const out = scratch();
  const limited = { command: ['sh', '-c', 'ulimit -f 3; exec "$@"', 'sh', process.execPath, MAIN] };
  const full = await running(await modelOf(BAD), ['--out', out], limited);
  expect((await runAgent(full.url, { turns: 4 })).paths).toHaveLength(4);
  expect((await full.stop('SIGINT')).stderr).toMatch(/Cannot write.*is not on record.*4 requests, 3 not on record/s);
  const again = await running(await modelOf(BAD, BAD, DONE), ['--out', out]);
  await runAgent(again.url, { task: 'Another task.' });
  await until(hasLines(out, 5));
  await again.stop('SIGKILL');
  expect(await audited(out)).toMatchObject({ conversations: 2, failedCalls: 2, unread: [{ count: 1, line: 2 }] });
  appendFileSync(join(out, 'exchanges.jsonl'), '{"format":"backfire-proxy","version":2}\n');
  expect((await backfire(['audit', out])).stderr).toContain('from a newer Backfire');
});

it("refuses a port that is taken, and a file that is someone else's", async () => {
  const { url } = await modelOf(DONE);
  const own = fileWith('{"mine":true}\n', 'exchanges.jsonl');
  const [taken, kept] = await Promise.all([
    backfire(['proxy', '--upstream', url, '--port', new URL(url).port]),
    backfire(['proxy', '--upstream', url, '--port', 0, '--out', dirname(own)]),
  ]);
  expect(taken).toMatchObject({ status: 2, stderr: expect.stringContaining('another program is using it') });
  expect(kept).toMatchObject({ status: 2, stderr: expect.stringContaining('is left alone') });
});
