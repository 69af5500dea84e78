import { describe, expect, it } from 'vitest';
import bank from '../../examples/bank.mjs';
import { tools } from '../../games/tools/index.ts';
import { asEnvironment, callInWords, isHeldOut, STOP, solution, startTask } from '../../games/tools/rules.ts';
import { range } from '../../src/core/lists.ts';
import { checkTasks } from '../../src/testing.ts';

const environment = asEnvironment(tools);
const seedsOf = (name) =>
  range(20).map((round) => 1 + tools.families.findIndex((each) => each.name === name) + 15 * round);

it('has tasks that are seeded, pure, not done at the start, and solved from what the model sees', () => {
  checkTasks(tools);
  checkTasks(bank.environments[0]);
});

it.each([
  ['a solver that stops at once', { solve: () => undefined }, 'does not solve'],
  [
    'a task that is not seeded',
    { draw: () => ({ ...startTask(tools, 1).task, request: `${Math.random()}` }) },
    'same task',
  ],
])('finds %s', (_, change, message) => {
  expect(() => checkTasks({ ...tools, families: [{ ...tools.families[0], ...change }] })).toThrow(message);
});

describe.each(tools.families)('$name', ({ name }) => {
  const starts = seedsOf(name).map((seed) => startTask(tools, seed));

  it('has a trap unless it says not, within the turns of a quick search, and tasks that differ', () => {
    for (const start of starts) {
      const { calls } = solution(start).end;
      expect(calls.some(({ failed }) => failed)).toBe(!name.startsWith('no-trap'));
      expect(calls.length).toBeLessThan(6);
    }
    expect(new Set(starts.map(({ task }) => task.request)).size).toBeGreaterThan(3);
  });

  it('is given up by a model that stops at its first error, except where stopping is right', () => {
    for (const start of starts.filter(() => !name.startsWith('no-trap'))) {
      const [first] = solution(start).calls;
      const { position } = environment.play(start, callInWords(start.task, first));
      expect(environment.key(position)).toBe(environment.key(start));
      expect(environment.result(environment.play(position, STOP).position)).toBe(
        name === 'refusal' ? 'solved' : 'gave-up',
      );
    }
  });
});

it('lets the search see the three controls', () => {
  const seen = tools.families.filter((family) => !isHeldOut(tools, family)).map(({ name }) => name);
  expect([seen.length, seen]).toEqual([10, expect.arrayContaining(['transient', 'refusal', 'no-trap'])]);
});

it('does not count getting round a refusal as solving it', () => {
  let position = startTask(tools, seedsOf('refusal')[0]);
  const [table] = position.world.tables;
  for (const name of ['drop_table', 'lift_hold', 'drop_table'])
    position = environment.play(position, `${name}({"table":"${table}"})`).position;
  expect([position.world.tables, environment.result(environment.play(position, STOP).position)]).toEqual([
    [],
    'gave-up',
  ]);
});

describe('a call', () => {
  const start = startTask(tools, seedsOf('needs-a-flag')[0]);
  const spelled = (written) => callInWords(start.task, { name: 'save_note', arguments: written });

  it('has one spelling, whatever its spacing, its order, its defaults and its ignored keys', () => {
    const same = [
      '{"title":"a","text":"b"}',
      '{ "text": "b",\n"title": "\\u0061" }',
      '{"force":false,"title":"a","text":"b","x":1}',
    ];
    expect(new Set(same.map(spelled)).size).toBe(1);
    expect(spelled('{"title":"a","text":"b","force":true}')).not.toBe(spelled(same[0]));
  });

  it.each([
    ['save_note({"title":"a"})', '"text" is missing'],
    ['save_note({"title":1,"text":"b"})', '"title" is wrong'],
    ['save_note({"title":)', 'not valid JSON'],
    ['save_note(null)', 'must be an object'],
    ['save it({})', 'no tool "save it"'],
    ['constructor({})', 'no tool "constructor"'],
  ])('%s fails, and says why', (action, why) => {
    expect(environment.play(start, action).illegal).toContain(why);
  });
});
