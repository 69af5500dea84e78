import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const bodies = {
  openai: (text, cut, logprobs) => ({
    model: 'served-name',
    choices: [{ message: { role: 'assistant', content: text }, finish_reason: cut ? 'length' : 'stop', logprobs }],
    usage: { prompt_tokens: 100, completion_tokens: 2 },
  }),
  anthropic: (text, cut) => ({
    type: 'message',
    model: 'served-name',
    content: text ? [{ type: 'text', text }] : [],
    stop_reason: cut ? 'max_tokens' : 'end_turn',
    usage: { input_tokens: 100, output_tokens: 2 },
  }),
  ollama: (text, cut) => ({
    model: 'served-name',
    message: { role: 'assistant', content: text },
    done_reason: cut ? 'length' : 'stop',
    prompt_eval_count: 100,
    eval_count: 2,
  }),
};

/** Each call is `{ id, name, arguments }`, with its arguments as an object. */
const withCalls = {
  openai(calls, words) {
    const body = bodies.openai(words || null);
    body.choices[0].finish_reason = 'tool_calls';
    body.choices[0].message.tool_calls = calls.map(({ id, name, arguments: given, ...extra }) => ({
      id,
      type: 'function',
      function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
      ...extra,
    }));
    return body;
  },
  anthropic(calls, words) {
    const body = { ...bodies.anthropic(words), stop_reason: 'tool_use' };
    for (const { id, name, arguments: input } of calls) body.content.push({ type: 'tool_use', id, name, input });
    return body;
  },
  ollama(calls, words) {
    const body = bodies.ollama(words);
    body.message.tool_calls = calls.map(({ id, ...call }) => ({ id, function: call }));
    return body;
  },
};

/** A mock of one vendor's API on loopback. `behave` gets ways to answer, the request's number and its body. */
export async function mockApi(vendor, behave) {
  const api = { requests: [], mostAtOnce: 0, behave };
  let open = 0;
  const server = createServer(async (request, response) => {
    // Only Ollama is asked about itself.
    if (request.method === 'GET') return response.end(JSON.stringify({ version: '0.24.0', models: [] }));
    const sent = await text(request);
    const body = JSON.parse(sent);
    const index =
      api.requests.push({ body, text: sent, path: request.url, headers: request.headers, at: Date.now() }) - 1;
    api.mostAtOnce = Math.max(api.mostAtOnce, ++open);
    response.on('close', () => open--);
    const send = (status, value, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    const answer = {
      say: (text, cut, logprobs) => send(200, bodies[vendor](text, cut, logprobs)),
      call(calls, words = '') {
        const withIds = calls.map((call, at) => ({ id: `call_${index}_${at}`, ...call }));
        send(200, withCalls[vendor](withIds, words));
      },
      sendText: (text) => response.writeHead(200, { 'content-type': 'application/json' }).end(text),
      fail: (status, message = 'failed', headers = {}) => send(status, { error: { message } }, headers),
      sayWith: (text, changes) => send(200, { ...bodies[vendor](text), ...changes }),
      send,
      hollow: () => send(200, {}),
      blank: () => send(200, undefined),
      drop: () => response.destroy(),
      tear: () =>
        response
          .writeHead(200, { 'content-type': 'application/json', 'content-length': 99 })
          .write('{"cho', () => response.destroy()),
      stall: () => response.writeHead(200, { 'content-type': 'application/json' }).write('{'),
    };
    api.behave(answer, index, body);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(api, { baseUrl: `http://127.0.0.1:${server.address().port}` });
}

/** A JSON server on loopback. A route gives its answer, or a status and an answer. */
export async function mockServer(routes) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    const body = sent ? JSON.parse(sent) : undefined;
    const path = request.url.split('?')[0];
    requests.push({ path, body });
    const answer = routes[path] ? await routes[path](body, sent) : [404, { error: 'no such route' }];
    const [status, value] = Array.isArray(answer) ? answer : [200, answer];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, baseUrl: `http://127.0.0.1:${server.address().port}` };
}
