import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createGuard } from '../../src/index.ts';
import { audit, writers } from '../support/agents.ts';

const times = (count, turnsOf) => Array.from({ length: count }, (_, index) => turnsOf(index)).flat();
const loopsOf = (calls, options) =>
  audit(JSON.stringify(writers.chat(calls.map((call) => [call]))), options).loops.map(({ kind, times }) => [
    kind,
    times,
  ]);
const PATCH = ['patch', { find: 'x' }, 'Error: no match'];
const SHOW = ['show', {}, 'y = 1'];

it.each([
  ['a retry between reads', times(4, () => [PATCH, SHOW]), [['repeat', 4]]],
  [
    'another label each time',
    times(4, (n) => [['sh', { cmd: 'make', description: `Try ${n}` }, 'Error: no rule']]),
    [['repeat', 4]],
  ],
  [
    'one error under changing arguments',
    times(4, (n) => [['get', { id: 100 + n }, 'Error: the key has expired']]),
    [['same-error', 4]],
  ],
  ['two calls that go round', times(3, () => [SHOW, ['price', {}, '3']]), [['cycle', 3]]],
  [
    'an error with a new id each time',
    times(3, (n) => [['get', {}, `{"error":"no","request_id":"a${n}"}`]]),
    [['repeat', 3]],
  ],
  [
    'edits that leave the error as it is',
    times(3, (n) => [
      ['edit', { n }, 'ok'],
      ['test', {}, 'Error: 1 failed'],
    ]),
    [],
  ],
  [
    'one edit, again and again, and its test',
    times(3, () => [
      ['edit', {}, 'ok'],
      ['test', {}, 'Error: 1 failed'],
    ]),
    [['cycle', 3]],
  ],
  ['a reason that is an argument', times(2, (n) => [['cancel', { order: 7, reason: `r${n}` }, 'Error: no']]), []],
  ['a retry once a read has changed its answer', [['status', {}, 'a'], PATCH, ['status', {}, 'b'], PATCH], []],
  ['a poll whose answer changes', times(5, (n) => [['status', {}, `${20 * n}% done`]]), []],
  ['a wait that ends well', [...times(4, () => [['ping', {}, 'Error: starting']]), ['ping', {}, 'up']], []],
  [
    'edits that change the error',
    times(3, (n) => [
      ['edit', { n }, `wrote ${n}`],
      ['test', {}, `Failed: ${3 - n}`],
    ]),
    [],
  ],
])('judges %s', (_, calls, loops) => {
  expect(loopsOf(calls)).toEqual(loops);
});

it.each([
  ['{"error":"no","durationMs":41,"pid":5120}', '{"error":"no","durationMs":57,"pid":5133}'],
  ['{"error":{"id":"evt_Kq","created_at":1712000001}}', '{"error":{"id":"evt_Zb","created_at":1712000009}}'],
  ['Error: no (ref 7f3a9c1e22) at 10:01:07', 'Error: no (ref b04d55aa19) at 10:01:19'],
  ['Error: busy, for 2m3s. Ray ID: 8aXk', 'Error: busy, for 2m19s. Ray ID: Qp1z'],
  ['Error: cannot run /tmp/tmpab_x/a.py, process pid 41', 'Error: cannot run /tmp/tmpq9rr/a.py, process pid 97'],
  ['Error: read tcp 10.0.0.1:51234->10.0.0.2:5432', 'Error: read tcp 10.0.0.1:51331->10.0.0.2:5432'],
  ['Error: pod api-7d9f8b6c5d-qwrtz is full', 'Error: pod api-7d9f8b6c5d-b7hjk is full'],
  ['Error: 11:40 PM process 4410 died, try 1 of 5', 'Error: 11:41 PM process 4417 died, try 2 of 5'],
  ['Error: no (Request ID: aB/x+Q==) in 3000 milliseconds', 'Error: no (Request ID: Zy+k/w==) in 3013 milliseconds'],
  ['Error: bad /var/T/tmpabcdefgh/a.py', 'Error: bad /var/T/tmpqwertyui/a.py'],
])('takes %s and %s for one failure', (...errors) => {
  expect(loopsOf(errors.map((error) => ['charge', {}, error]))).toEqual([['repeat', 2]]);
});

it.each(['git --no-pager diff', 'git -C /r status', 'sudo cat a', 'ls | xargs grep x', 'Get-Content a'])(
  'takes %s for a read, which changes nothing',
  (command) => {
    expect(loopsOf([PATCH, ['bash', { command }, 'y = 1'], PATCH])).toEqual([['repeat', 2]]);
  },
);

it('takes parallel calls for one decision', () => {
  const batch = ['a', 'b', 'c', 'a'].map((path) => ['read', { path }, 'Error: not found']);
  expect(audit(JSON.stringify(writers.chat([batch])))).toMatchObject({ failedCalls: 4, exactRepeats: 0, loops: [] });
});

it('finds a loop just where the guard would have refused a call', () => {
  const call = fc.constantFrom(
    PATCH,
    SHOW,
    ['sh', { cmd: 'make' }, 'Error: no'],
    ['save', {}, 'ok'],
    ['frob', {}, '1'],
  );
  fc.assert(
    fc.property(fc.array(call, { maxLength: 12 }), (calls) => {
      const guard = createGuard();
      const refused = calls.flatMap(([name, input, result], index) => {
        if (guard.refusal({ name, input })) return [index + 1];
        if (result.startsWith('Error')) guard.failed({ name, input }, result);
        else guard.succeeded({ name, input }, result);
        return [];
      });
      const { loops } = audit(JSON.stringify(writers.chat(calls.map((each) => [each]))));
      const repeated = loops.flatMap((loop) => (loop.kind === 'repeat' ? loop.repeated : []));
      expect(new Set(repeated)).toEqual(new Set(refused));
    }),
    { seed: 1 },
  );
});

it('tells one screenshot from another', () => {
  const loopsWith = (datas) =>
    audit(
      JSON.stringify(writers.anthropic(datas.map((data) => [['scroll', {}, [{ type: 'image', source: { data } }]]]))),
    ).loops;
  expect([loopsWith([...'abc']).length, loopsWith([...'aaa']).length]).toEqual([0, 1]);
});

it('counts a retry as wasted only if nothing has changed', () => {
  const text = JSON.stringify(writers.chat([[PATCH], [['frob', {}, 'ok']], [PATCH]]));
  expect([audit(text).wastedCalls, audit(text, { readOnly: ['frob'] }).wastedCalls]).toEqual([0, 1]);
});

it('compares the runs with a loop and those without', () => {
  const run = (task_id, reward, turns) => ({ task_id, reward, traj: writers.chat(turns) });
  const runs = [run(1, 0, [[PATCH], [PATCH]]), run(2, 1, [[SHOW]]), run(3, 0, [[PATCH]])];
  expect(audit(JSON.stringify(runs)).rewards).toMatchObject({
    withLoop: { runs: 1, succeeded: 0 },
    withoutLoop: { runs: 2, succeeded: 1 },
  });
});
