import { expect, it } from 'vitest';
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

it('tells one screenshot from another', () => {
  const loopsWith = (datas) =>
    audit(
      JSON.stringify(writers.anthropic(datas.map((data) => [['scroll', {}, [{ type: 'image', source: { data } }]]]))),
    ).loops;
  expect([loopsWith([...'abc']).length, loopsWith([...'aaa']).length]).toEqual([0, 1]);
});

it('counts a retry as wasted only if nothing has changed', () => {
  const text = JSON.stringify(writers.chat([[PATCH], [SHOW], [PATCH]]));
  expect([audit(text).wastedCalls, audit(text, { readOnly: ['show'] }).wastedCalls]).toEqual([0, 1]);
});

it('compares the runs with a loop and those without', () => {
  const run = (task_id, reward, turns) => ({ task_id, reward, traj: writers.chat(turns) });
  const runs = [run(1, 0, [[PATCH], [PATCH]]), run(2, 1, [[SHOW]]), run(3, 0, [[PATCH]])];
  expect(audit(JSON.stringify(runs)).rewards).toMatchObject({
    withLoop: { runs: 1, succeeded: 0 },
    withoutLoop: { runs: 2, succeeded: 1 },
  });
});
