// What the proxy adds to a request of 100 KB, and what its memory does under 200 streams at once. Linux only.
//   node bench/proxy.mjs [latency|streams]
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

const PATH = '/v1/chat/completions';
const STREAMS = 200;
const EVENTS = 500;
const ROUNDS = 12;

const event = (delta, reason = null) =>
  `data: ${JSON.stringify({ id: 'a', model: 'm', choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;

/** It answers at once, so that none of the proxy's work is hidden behind the model's. A stream gives 50 tokens a second. */
const upstream = createServer(async (request, response) => {
  await buffer(request);
  if (!request.headers['x-streams'])
    return response.end(JSON.stringify({ choices: [{ message: { role: 'assistant', content: 'Done.' } }] }));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (let sent = 0; sent < EVENTS; sent++) {
    response.write(event({ content: ' token' }));
    await sleep(20);
  }
  response.end(`${event({}, 'stop')}data: [DONE]\n\n`);
}).listen(0, '127.0.0.1');
await once(upstream, 'listening');
const direct = `http://127.0.0.1:${upstream.address().port}`;

async function withProxy(flags, work) {
  const out = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
  const args = ['dist/src/cli/main.js', 'proxy', '--upstream', `${direct}/v1`, '--port', '0', '--out', out, ...flags];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const [said] = await once(child.stderr, 'data');
  await work(new URL(/http\S+/.exec(said)[0]).origin, child.pid);
  child.kill();
  await once(child, 'exit');
  rmSync(out, { recursive: true });
}

/** The tools' results are this project's own source, as a coding agent would read it. */
const source = readdirSync('src/agents')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => readFileSync(join('src/agents', name), 'utf8'))
  .join('');

function step(number, hasFailed) {
  const id = `call_${randomUUID()}`;
  const call = { id, type: 'function', function: { name: 'read_file', arguments: `{"path":"${id}.ts"}` } };
  const text = `${id}\n${source.slice(2200 * number, 2200 * (number + 1))}`;
  return [
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: id, content: hasFailed ? 'Error: no such file' : text },
  ];
}

/** Every tenth call fails. The last has just failed, so a harness has the most to do. */
const newHistory = () => Array.from({ length: 43 }, (_, number) => step(number, number % 10 === 0)).flat();

function bodyAfter(history) {
  const messages = [{ role: 'user', content: 'Mend the build.' }, ...history, ...step(0, true)];
  return JSON.stringify({ model: 'm', tools: [{ type: 'function', function: { name: 'read_file' } }], messages });
}

async function timed(pool, body, headers) {
  const start = performance.now();
  const reply = await pool.request({ method: 'POST', path: PATH, body, headers });
  const text = await reply.body.text();
  if (reply.statusCode !== 200) throw new Error(text);
  return performance.now() - start;
}

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];

/** Each request goes both ways in turn. The pause stands for the agent's own work. */
async function addedBy(origin, nextBody) {
  const pools = [new Pool(direct), new Pool(origin)];
  const added = [];
  for (let number = 0; number < 400; number++) {
    const body = nextBody();
    const own = await timed(pools[0], body);
    const through = await timed(pools[1], body);
    if (number >= 100) added.push(through - own);
    await sleep(10);
  }
  for (const pool of pools) await pool.close();
  return `${quantile(added, 0.5).toFixed(1)} ms at the median, ${quantile(added, 0.95).toFixed(1)} at 95%`;
}

async function latency() {
  const known = newHistory();
  console.log(`A request of ${Math.round(bodyAfter(known).length / 1000)} KB, recorded:`);
  for (const harness of [undefined, 'must-call', 'abstract', 'ban']) {
    await withProxy(harness ? ['--harness', harness] : [], async (origin) => {
      console.log(
        `  ${harness ?? 'no harness'}, a history that goes on: ${await addedBy(origin, () => bodyAfter(known))}`,
      );
      console.log(`  ${harness ?? 'no harness'}, all new: ${await addedBy(origin, () => bodyAfter(newHistory()))}`);
    });
  }
}

function streams() {
  return withProxy([], async (origin, pid) => {
    const pool = new Pool(origin);
    const megabytes = () => Math.round(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);
    console.log(`${STREAMS} streams at once, of ${EVENTS} events each. At the start: ${megabytes()} MB`);
    for (let round = 1; round <= ROUNDS; round++) {
      let most = 0;
      const sampling = setInterval(() => {
        most = Math.max(most, megabytes());
      }, 100);
      const bodies = Array.from({ length: STREAMS }, () => bodyAfter(step(1, false)));
      const times = await Promise.all(bodies.map((body) => timed(pool, body, { 'x-streams': '1' })));
      clearInterval(sampling);
      console.log(`  round ${round}: at most ${most} MB; the slowest took ${(Math.max(...times) / 1000).toFixed(1)} s`);
    }
    await pool.close();
  });
}

for (const [name, measure] of Object.entries({ latency, streams })) {
  if ((process.argv[2] ?? name) === name) await measure();
}
upstream.close();
