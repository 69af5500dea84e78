/** A made-up upstream that speaks the three APIs, and an agent on each one's official client. */
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { findHarness } from '../../harnesses/index.ts';
import { startProxy } from '../../src/proxy/server.ts';
import { Upstream } from '../../src/proxy/upstream.ts';

export const KEY = 'Zq81-made-up-key';

/** `answer` gets each request, with its bytes and what they spell. */
export async function upstreamOf(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming);
    const { url, method, headers } = incoming;
    const seen = { url, method, headers, bytes, closed: once(response, 'close') };
    try {
      seen.body = JSON.parse(bytes);
    } catch {}
    requests.push(seen);
    answer(seen, response, requests.length);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

export async function proxyTo(url, harness, options = {}) {
  const exchanges = [];
  const refusals = [];
  const proxy = await startProxy({
    upstream: new Upstream(url),
    port: 0,
    harness: typeof harness === 'string' ? findHarness(harness, { noun: 'call' }) : harness,
    onExchange: (exchange) => exchanges.push(exchange),
    onRefusal: (reason) => refusals.push(reason),
    ...options,
  });
  onTestFinished(proxy.stop);
  const notes = () => exchanges.flatMap((exchange) => exchange.notes.map(({ kind }) => kind));
  return { ...proxy, exchanges, refusals, notes };
}

/** With no client's help: it sends just these headers, and unpacks nothing. */
export async function post(url, body, { headers = {}, method = 'POST', ...options } = {}) {
  const sent = request(url, { method, headers, agent: false, ...options });
  const [response] = await once(
    sent.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body)),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, bytes: await buffer(response) };
}

export function sendJson(response, value, status = 200, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

const halves = (text) => [text.slice(0, 5), text.slice(5)];

/** A reply is `{ text }`, or `{ calls }` with the arguments of calls to `read`. It takes 100 tokens in, and 7 out. */
const SPELLINGS = {
  completions({ text = null, calls = [] }, id) {
    const listed = calls.map((given, index) => ({
      id: `call_${id}x${index}`,
      type: 'function',
      function: { name: 'read', arguments: given },
    }));
    const reason = calls.length > 0 ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 100, completion_tokens: 7, total_tokens: 107 };
    const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls: listed }) };
    const head = { id, created: 1, model: 'm', object: 'chat.completion.chunk' };
    const chunk = (delta, ending = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason: ending }] });
    const pieces = listed.flatMap((call, index) => [
      { index, ...call, function: { name: 'read', arguments: '' } },
      ...halves(call.function.arguments).map((piece) => ({ index, function: { arguments: piece } })),
    ]);
    const events = [
      chunk({ role: 'assistant', content: null }),
      ...(text ? halves(text) : []).map((content) => chunk({ content })),
      ...pieces.map((piece) => chunk({ tool_calls: [piece] })),
      chunk({}, reason),
      { ...head, choices: [], usage },
      '[DONE]',
    ];
    const choices = [{ index: 0, message, finish_reason: reason }];
    return { whole: { ...head, object: 'chat.completion', choices, usage }, events };
  },
  responses({ text, calls = [] }, id) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const output = [
      ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', content }] : []),
      ...calls.map((given, index) => ({
        type: 'function_call',
        call_id: `call_${id}x${index}`,
        name: 'read',
        arguments: given,
      })),
    ];
    const usage = { input_tokens: 100, output_tokens: 7, total_tokens: 107 };
    const whole = { id, object: 'response', status: 'completed', error: null, output, usage };
    const events = [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
      ...output.flatMap((item, index) =>
        ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, output_index: index, item })),
      ),
      { type: 'response.completed', response: whole },
    ];
    return { whole, events };
  },
  messages({ text, calls = [] }, id) {
    const content = [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map((given, index) => ({
        type: 'tool_use',
        id: `call_${id}x${index}`,
        name: 'read',
        input: JSON.parse(given),
      })),
    ];
    const reason = calls.length > 0 ? 'tool_use' : 'end_turn';
    const usage = { input_tokens: 100, output_tokens: 7 };
    const whole = { id, type: 'message', role: 'assistant', model: 'm', content, stop_reason: reason, usage };
    const events = [
      {
        type: 'message_start',
        message: { ...whole, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
      },
      ...content.flatMap((block, index) => [
        {
          type: 'content_block_start',
          index,
          content_block: { ...block, ...(block.text ? { text: '' } : { input: {} }) },
        },
        ...halves(block.text ?? JSON.stringify(block.input)).map((piece) => ({
          type: 'content_block_delta',
          index,
          delta: block.text ? { type: 'text_delta', text: piece } : { type: 'input_json_delta', partial_json: piece },
        })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 7 } },
      { type: 'message_stop' },
    ];
    return { whole, events };
  },
};

export function spelled(url, reply, number = 1) {
  return SPELLINGS[url.split('/').at(-1)](reply, `reply${`${number}`.padStart(6, '0')}`);
}

export function streamOf(events) {
  const line = (event) => (event === '[DONE]' ? event : JSON.stringify(event));
  return events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${line(event)}\n\n`).join('');
}

/** An upstream whose model gives these replies in turn, and the last from then on. */
export function modelOf(...replies) {
  return upstreamOf(({ url, body }, response, number) => {
    const reply = replies[Math.min(number, replies.length) - 1];
    if (reply.status) return sendJson(response, { error: { message: reply.message } }, reply.status);
    const { whole, events } = spelled(url, reply, number);
    if (!body.stream) return sendJson(response, whole);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(streamOf(events));
  });
}

const parameters = { type: 'object', properties: { path: { type: 'string' } } };
const options = { apiKey: KEY, maxRetries: 0 };

/** Each gives one reply: what it adds to the history, its calls, its tokens, and how results are spelled. */
const CLIENTS = {
  async chat(baseURL, messages, streams, extra) {
    const { completions } = new OpenAI({ ...options, baseURL }).chat;
    const ask = {
      model: 'm',
      messages,
      tools: [{ type: 'function', function: { name: 'read', parameters } }],
      ...extra,
    };
    const { choices, usage } = await (streams
      ? completions.stream(ask).finalChatCompletion()
      : completions.create(ask));
    const { message } = choices[0];
    return {
      added: [message],
      calls: (message.tool_calls ?? []).map(({ id, function: called }) => ({ id, ...JSON.parse(called.arguments) })),
      tokens: [usage.prompt_tokens, usage.completion_tokens],
      results: (all) => all.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text })),
    };
  },
  async responses(baseURL, input, streams, extra) {
    const { responses } = new OpenAI({ ...options, baseURL });
    const ask = { model: 'm', input, tools: [{ type: 'function', name: 'read', parameters }], ...extra };
    const { output, usage } = await (streams ? responses.stream(ask).finalResponse() : responses.create(ask));
    return {
      added: output,
      calls: output.filter((item) => item.call_id).map((item) => ({ id: item.call_id, ...JSON.parse(item.arguments) })),
      tokens: [usage.input_tokens, usage.output_tokens],
      results: (all) => all.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text })),
    };
  },
  async anthropic(baseURL, messages, streams, extra) {
    const client = new Anthropic({ ...options, baseURL }).messages;
    const ask = { model: 'm', max_tokens: 99, messages, tools: [{ name: 'read', input_schema: parameters }], ...extra };
    const { content, usage } = await (streams ? client.stream(ask).finalMessage() : client.create(ask));
    return {
      added: [{ role: 'assistant', content }],
      calls: content.filter((block) => block.id).map(({ id, input }) => ({ id, ...input })),
      tokens: [usage.input_tokens, usage.output_tokens],
      results: (all) => [
        { role: 'user', content: all.map(({ id, text }) => ({ type: 'tool_result', tool_use_id: id, content: text })) },
      ],
    };
  },
};

export const WAYS = Object.keys(CLIENTS).flatMap((client) => [false, true].map((streams) => ({ client, streams })));

const RESULTS = { 'good.txt': 'milk and eggs', 'slow.txt': 'Error: timed out' };

/** It runs each call until a reply has none, and gives the paths that it read and each reply's tokens. */
export async function runAgent(
  url,
  { client = 'chat', streams = false, turns = 8, task = 'Read my note.', ...extra } = {},
) {
  const history = [{ role: 'user', content: task }];
  const done = { paths: [], tokens: [] };
  for (let turn = 0; turn < turns; turn++) {
    const { added, calls, tokens, results } = await CLIENTS[client](url, [...history], streams, extra);
    done.tokens.push(tokens);
    if (calls.length === 0) break;
    done.paths.push(...calls.map(({ path }) => path));
    const answers = calls.map(({ id, path }) => ({ id, text: RESULTS[path] ?? 'Error: no such file' }));
    history.push(...added, ...results(answers));
  }
  return done;
}

export const reading = (...paths) => ({ calls: paths.map((path) => JSON.stringify({ path })) });
export const DONE = { text: 'All done: 牛乳.' };
