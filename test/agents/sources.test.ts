/** One run, as each source writes it: a read that fails three times, and then one that works. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readEach } from '../../src/experiments/audit/reading.ts';
import { audit, writers } from '../support/agents.ts';
import { backfire } from '../support/cli.ts';
import { fileWith, scratch, toLines } from '../support/files.ts';

const RUN = ['a.txt', 'a.txt', 'a.txt', 'b.txt'].map((path, index) => {
  const failed = path === 'a.txt';
  return { id: `c${index}`, path, json: JSON.stringify({ path }), failed, error: failed ? 'Error: no' : 'text' };
});
const COUNTS = { conversations: 1, calls: 4, failedCalls: 3, exactRepeats: 2, loops: [{ times: 3 }], unread: [] };

const exchanges = (call, result) => RUN.flatMap((step) => [call(step), result(step)]);
const hermesCall = ({ json }) =>
  `<think><tool_call>{}</think><tool_call>\n{"name": "read", "arguments": ${json}}\n</tool_call>`;
const text = (...texts) => texts.map((each) => ({ type: 'text', text: each }));

const genAiMessages = [
  { role: 'user', parts: [{ type: 'text', content: 'Go.' }] },
  ...exchanges(
    ({ id, path }) => ({ role: 'assistant', parts: [{ type: 'tool_call', id, name: 'read', arguments: { path } }] }),
    ({ id }) => ({ role: 'tool', parts: [{ type: 'tool_call_response', id, response: 'Hm.' }] }),
  ),
];
const chatSpans = [1, 3, 5, 7, 9].map((length) => ({
  start: 10 * length,
  attributes: { 'gen_ai.input.messages': JSON.stringify(genAiMessages.slice(0, length)) },
}));
const toolSpans = RUN.map(({ id, json, failed }, index) => ({
  start: 20 * index + 15,
  status: failed ? { code: 2, message: 'Hm.' } : {},
  attributes: { 'gen_ai.tool.name': 'read', 'gen_ai.tool.call.id': id, 'gen_ai.tool.call.arguments': json },
}));
function otlp({ start, status, attributes }) {
  const pairs = Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const span = { traceId: 't', startTimeUnixNano: `${start}`, status, attributes: pairs };
  return { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] };
}

const openHandsEvents = exchanges(
  ({ id, json }) => ({
    kind: 'ActionEvent',
    source: 'agent',
    tool_name: 'read',
    tool_call_id: id,
    tool_call: { arguments: json },
  }),
  ({ id, failed }) => ({
    kind: 'ObservationEvent',
    source: 'environment',
    tool_call_id: id,
    observation: { content: text('Hm.'), is_error: failed },
  }),
);

it.each([
  [
    'ShareGPT',
    exchanges(
      (step) => ({ from: 'gpt', value: hermesCall(step) }),
      ({ error }) => ({
        from: 'tool',
        value: `<tool_response>\n{"name": "read", "content": "${error}"}\n</tool_response>`,
      }),
    ),
  ],
  [
    'ShareGPT',
    [
      { from: 'human', value: 'Go.' },
      ...exchanges(
        ({ json }) => ({ from: 'function_call', value: `{"name": "read", "arguments": ${json}}` }),
        ({ error }) => ({ from: 'observation', value: error }),
      ),
    ],
  ],
  [
    'Hermes',
    exchanges(
      (step) => ({ role: 'assistant', content: hermesCall(step) }),
      ({ error }) => ({ role: 'user', content: `<tool_response>\n${error}\n</tool_response>` }),
    ),
  ],
  [
    'Hermes',
    exchanges(
      ({ path }) => ({ role: 'assistant', content: `<function=read>\n<parameter=path>${path}</parameter>\n` }),
      ({ error }) => ({ role: 'user', content: `EXECUTION RESULT of [read]:\n${error}` }),
    ),
  ],
  [
    'Cline',
    exchanges(
      ({ path }) => ({
        role: 'assistant',
        content: text(`<thinking>a <b_c></thinking>\n<read_file>\n<path>${path}</path>\n</read_file>`),
      }),
      ({ id, path, failed }) => ({
        role: 'user',
        content: text(
          `[read_file for '${path}'] Result:`,
          failed ? 'The tool execution failed with the following error:\n<error>\nHm.\n</error>' : 'text',
          `<environment_details>${id}</environment_details>`,
        ),
      }),
    ),
  ],
  [
    'Pydantic AI',
    exchanges(
      ({ id, json }) => ({
        kind: 'response',
        parts: [{ part_kind: 'tool-call', tool_name: 'read', args: json, tool_call_id: id }],
      }),
      ({ id, failed }) => ({
        kind: 'request',
        parts: [
          { part_kind: failed ? 'retry-prompt' : 'tool-return', tool_name: 'read', content: 'Hm.', tool_call_id: id },
        ],
      }),
    ),
  ],
  ['OpenHands', openHandsEvents],
  [
    'OpenHands 0.x',
    exchanges(
      ({ id, path }) => ({ id, source: 'agent', action: 'run', args: { command: `./${path}` } }),
      ({ id, failed }) => ({
        source: 'agent',
        observation: 'run',
        cause: id,
        content: 'Hm.',
        extras: { metadata: { exit_code: Number(failed) } },
      }),
    ),
  ],
  ['OpenTelemetry', [...toolSpans, ...chatSpans.toReversed()].map(otlp)],
  ['OpenTelemetry', toolSpans.map(otlp)],
])('reads %s (%#)', (name, entries) => {
  const indented = entries.map((entry) => JSON.stringify(entry, null, 2)).join('\n');
  for (const file of [JSON.stringify(entries), toLines(entries), indented])
    expect(audit(file)).toMatchObject({ ...COUNTS, formats: { [name]: 1 } });
});

const inConversation = (span) => ({ ...span, attributes: { ...span.attributes, 'gen_ai.conversation.id': 'c' } });

it("counts a call once where only the model's spans name the conversation, and ids are made of places", () => {
  const parts = [
    { type: 'text', content: 'Let me look.' },
    { type: 'tool_call', id: 'read_1', name: 'read', arguments: {} },
  ];
  const messages = [
    { role: 'assistant', parts },
    { role: 'user', parts: [{ type: 'tool_call_response', id: 'read_0', response: 'Error: no' }] },
  ];
  const chat = inConversation({ start: 30, attributes: { 'gen_ai.input.messages': JSON.stringify(messages) } });
  const found = audit(toLines([toolSpans[0], chat].map(otlp)));
  expect(found).toMatchObject({ conversations: 1, calls: 1, failedCalls: 1, unknown: 0 });
});

it("reads ADK's spans as Jaeger saves them, and takes the tools after one reply for one decision", () => {
  const tool = (name) => ({
    'gen_ai.tool.name': name,
    'gcp.vertex.agent.tool_call_args': '{"city": "Oz"}',
    'gcp.vertex.agent.tool_response': '{"error": "no such city"}',
  });
  const model = { 'gen_ai.request.model': 'm' };
  const spans = [model, tool('find'), tool('find'), tool('(merged tools)'), model, tool('find')].map((each, at) => ({
    ...{ traceID: 't', spanID: `${at}`, startTime: at },
    tags: Object.entries(each).map(([key, value]) => ({ key, type: 'string', value })),
  }));
  expect(audit(JSON.stringify({ data: [{ spans }] }))).toMatchObject({ calls: 3, failedCalls: 3, exactRepeats: 1 });
});

it('judges nothing in spans whose content was not captured', () => {
  const bare = toolSpans.map((span) => otlp({ ...span, attributes: { 'gen_ai.tool.name': 'read' } }));
  expect(audit(toLines(bare))).toMatchObject({ calls: 4, unknown: 4, loops: [], unread: [{ count: 4 }] });
  expect(() => audit(toLines([{ attributes: { 'gen_ai.request.model': 'm' } }]))).toThrow('capture of content');
});

it("takes a folder of OpenHands' events for one conversation", async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'events'), { recursive: true });
  for (const [index, event] of openHandsEvents.entries())
    writeFileSync(join(folder, 'events', `event-0000${index}-x.json`), JSON.stringify(event));
  const sizes = [];
  await readEach([folder], {}, ({ calls }) => sizes.push(calls.length));
  expect(sizes).toEqual([4]);
});

it("reads a plug-in's format, and leaves it the other files", async () => {
  const plugin = `export default { formats: [{ name: 'mine', read: ({ tries }) => tries?.flatMap(({ json, failed }) => [
    { role: 'assistant', tool_calls: [{ function: { name: 'read', arguments: json } }] },
    { role: 'tool', content: '', is_error: failed },
  ]) }] }`;
  const files = [{ tries: RUN }, writers.chat([[['read', {}, 'ok']]]), { tries: 1 }].map((each) =>
    fileWith(JSON.stringify(each)),
  );
  const { stdout } = await backfire(['audit', ...files, '--plugin', fileWith(plugin, 'plugin.mjs'), '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    formats: { mine: 1, 'OpenAI chat messages': 1 },
    exactRepeats: 2,
    refusedFiles: [{ reason: expect.stringContaining('cannot be read as mine') }],
  });
});

describe('a log of requests', () => {
  const turns = RUN.map(({ path, error }) => [['read', { path }, error]]);

  it('gives each conversation once, however they interleave, are sent again and move their cache marks', () => {
    const order = fc.shuffledSubarray([...'AAAAABBBBBCCCCC'], { minLength: 15 });
    fc.assert(
      fc.property(order, fc.nat(14), (names, sentTwice) => {
        const sent = { A: 0, B: 0, C: 0 };
        const requests = names.map((name, time) => {
          const messages = JSON.parse(
            JSON.stringify(writers.anthropic(turns.slice(0, sent[name]++)))
              .replaceAll('"c1_', `"${name}`)
              .replaceAll('"c0_', `"0${name}`),
          );
          if (messages.length > 1) messages.at(-1).content[0].cache_control = { type: 'ephemeral' };
          return { model: 'm', system: `It is ${time} o'clock.`, messages };
        });
        requests.splice(sentTwice, 0, requests[sentTwice]);
        expect(audit(toLines(requests))).toMatchObject({ conversations: 3, calls: 12, failedCalls: 9 });
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it('follows random ids where older turns were cut', () => {
    const whole = JSON.parse(JSON.stringify(writers.chat(turns)).replace(/c(\d)_0/g, 'call_Zq81kLmPw$1'));
    const requests = [3, 5, 7, 9].map((end) => ({
      model: 'm',
      messages: [whole[0], ...whole.slice(Math.max(1, end - 4), end)],
    }));
    expect(audit(toLines(requests))).toMatchObject(COUNTS);
  });
});
