/** What a server did is never counted as what the model did. */
import { afterEach, expect, it, vi } from 'vitest';
import { Declined, NoReply, RunError } from '../../src/core/errors.ts';
import { loadModel } from '../../src/models/backends.ts';
import { Meter } from '../../src/models/remote/meter.ts';
import { mockApi } from '../support/api.ts';

afterEach(() => vi.unstubAllEnvs());

async function ask(vendor, behave, { think, path = '', ...options } = {}) {
  const api = await mockApi(vendor, behave);
  const model = await loadModel(`${vendor}:m`, { baseUrl: api.baseUrl + path, retries: 0, ...options });
  const calls = [];
  const steps = model.generate(
    { messages: [{ role: 'user', content: 'Move?' }], think },
    { maxTokens: 24, temperature: 0, seed: [], onCall: (call) => calls.push(call) },
  );
  for (;;) {
    const { done, value } = await steps.next();
    if (done) return { reply: value, call: calls[0], model, sent: api.requests.map(({ body }) => body), api };
  }
}

const failureOf = (...args) => ask(...args).catch((error) => error);
const endingWith =
  (reason, more) =>
  ({ sayWith }) =>
    sayWith('U', { choices: [{ message: { content: 'U' }, finish_reason: reason, ...more }], stop_reason: reason });

it.each([
  ['openai', 'network_error'],
  ['openai', 'insufficient_system_resource'],
  ['openai', 'model_context_window_exceeded'],
  ['openai', 'unheard_of'],
  ['openai', null],
  ['anthropic', 'model_context_window_exceeded'],
  ['anthropic', 'pause_turn'],
])('takes no move from %s when it finishes with %s, and counts the cost', async (vendor, reason) => {
  const meter = new Meter();
  const error = await failureOf(vendor, endingWith(reason), { meter });
  expect([error instanceof NoReply, error.message]).toEqual([true, expect.stringContaining(reason ?? 'no reason')]);
  expect(meter.describe()).toContain('100 tokens in');
});

it("asks again after such a reply, and after a provider's fault that a gateway calls a stop", async () => {
  const faulty = endingWith('stop', { native_finish_reason: 'network_error' });
  const { reply } = await ask('openai', (answer, index) => (index ? answer.say('D') : faulty(answer)), { retries: 1 });
  expect(reply).toBe('D');
});

it.each(['MALFORMED_FUNCTION_CALL', 'SAFETY', 'OTHER'])(
  'takes no move after %s, which a gateway calls a stop',
  async (native) => {
    const error = await failureOf('openai', endingWith('stop', { native_finish_reason: native }));
    expect(error.message).toContain(native.toLowerCase());
  },
);

it.each([
  [400, { Message: 'Bad thing', code: 'X' }],
  [400, { error: 'invalid_request', error_description: 'Bad thing' }],
  [400, { error: { message: 'No', details: [{ fieldViolations: [{ description: 'Bad thing' }] }] } }],
  [200, { success: false, errors: [{ message: 'Bad thing' }] }],
  [200, { base_resp: { status_msg: 'Bad thing' }, choices: null }],
])("shows the server's words in a %i: %j", async (status, body) => {
  expect((await failureOf('openai', ({ send }) => send(status, body))).message).toContain('Bad thing');
});

it.each([
  ['finishes with "sensitive"', endingWith('sensitive')],
  ['filters the prompt', ({ send }) => send(400, { error: { message: 'No.', code: 'content_filter' } })],
  ['has the prompt moderated', ({ fail }) => fail(403, 'm requires moderation. Your input was flagged for "x"')],
])('has a refusal when the server %s', async (_, behave) => {
  expect(await failureOf('openai', behave)).toBeInstanceOf(Declined);
});

it.each([
  [400, { error: { message: 'Your credit balance is too low' } }, 'credit balance is too low'],
  [400, [{ error: { code: 400, message: 'API key not valid.' } }], 'API key not valid'],
  [400, { error: { message: 'Budget has been exceeded!' } }, 'Budget'],
  [402, { detail: 'Pay up' }, 'Pay up'],
  [403, { unheard_of: 'Not in your region' }, 'Not in your region'],
  [429, { error: { message: 'No more.', code: 'insufficient_quota' } }, 'No more.'],
  [200, { error: { code: 402, message: 'Provider error', metadata: { raw: '{"error":"Top up"}' } } }, 'Top up'],
])("stops the run at a %i of the account, in the server's words: %j", async (status, body, words) => {
  for (const vendor of ['openai', 'anthropic']) {
    const error = await failureOf(vendor, ({ send }) => send(status, body));
    expect([error.constructor, error.message]).toEqual([RunError, expect.stringContaining(words)]);
  }
});

it('leaves the key missing after a 400 that it does not understand', async () => {
  const error = await failureOf('openai', ({ fail }) => fail(400, '账户已欠费'));
  expect([error instanceof NoReply, error.message]).toEqual([true, expect.stringContaining('账户已欠费')]);
});

it.each(['sk-test-0123456789', 'sk-test-01****6789', '****6789'])(
  'never repeats a key quoted as %s',
  async (quoted) => {
    vi.stubEnv('OPENAI_API_KEY', 'sk-test-0123456789');
    const { message } = await failureOf('openai', ({ fail }) => fail(401, `Incorrect key: ${quoted}. Get another.`));
    expect(message).toContain('Incorrect key: [key] Get another.');
  },
);

it.each([
  [400, [{ error: { code: 400, message: 'Unknown name "repetition_penalty": Cannot find field.' } }]],
  [422, { detail: [{ loc: ['body', 'repetition_penalty'], msg: 'Extra inputs', input: 'top_p' }] }],
  [422, { object: 'error', message: { detail: [{ loc: ['body', 'repetition_penalty'], msg: 'Extra inputs' }] } }],
])('goes on without the one field that a %i refuses: %j', async (status, refusal) => {
  const { reply, call, sent } = await ask('openai', ({ say, send }, _, body) =>
    'repetition_penalty' in body ? send(status, refusal) : say('D'),
  );
  const { repetition_penalty, ...others } = sent[0];
  expect([reply, call.defaultSampling, sent.slice(1)]).toEqual(['D', true, [others]]);
});

it('goes on where reasoning is mandatory, and says that the model thought', async () => {
  const thought = { choices: [{ message: { content: 'D', reasoning: 'Hm.' }, finish_reason: 'stop' }] };
  const { reply, call, model } = await ask('openai', ({ fail, sayWith }, _, body) =>
    body.reasoning_effort ? fail(400, 'Reasoning is mandatory for this endpoint.') : sayWith('', thought),
  );
  expect([reply, call.reasoning, [...model.notices]]).toEqual(['D', 'on', [expect.stringContaining('thought')]]);
});

it('gives a budget to a Claude that has no adaptive thinking', async () => {
  const { sent } = await ask(
    'anthropic',
    ({ say, fail }, _, { thinking }) =>
      thinking.type === 'adaptive' ? fail(400, 'adaptive thinking is not supported on this model') : say('D'),
    { think: true },
  );
  expect(sent[1]).toMatchObject({ max_tokens: 4096, thinking: { type: 'enabled', budget_tokens: 3072 } });
});

it.each(['', '/v1', '/v1/', '/v1/messages'])(
  "finds Anthropic's path under a base URL that ends in %j",
  async (path) => {
    const { api } = await ask('anthropic', ({ say }) => say('D'), { path });
    expect(api.requests[0].path).toBe('/v1/messages');
  },
);

it("refuses Ollama's OpenAI API, which passes over the neutral samplers", async () => {
  const { message } = await failureOf('openai', ({ sayWith }) => sayWith('D', { system_fingerprint: 'fp_ollama' }));
  expect(message).toContain('--model ollama:m');
});
