import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { reportOf } from '../../src/experiments/report.ts';
import { ask } from '../../src/experiments/routing/ask.ts';
import { fixedMemory } from '../../src/experiments/routing/memory.ts';
import { chosenSetup } from '../../src/experiments/routing/options.ts';
import { parseTask } from '../../src/experiments/routing/task-file.ts';
import { prepareWatch } from '../../src/experiments/routing/watch.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { labelConditions } from '../../src/store/routing-log.ts';
import { readChoice } from '../../transcripts/routing.ts';
import { fileWith, readLines, scratch, TINY } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { ROUTES, readers, reading, route } from '../support/readers.ts';
import { runWith } from '../support/runs.ts';
import { collect, scripted } from '../support/scripted.ts';

const { task } = await chosenSetup({ temperature: [0] });
const near = (estimate, value, within) => expect(Math.abs(estimate.mean - value)).toBeLessThan(within);

it.each([
  ['Plum', 'Plum'],
  ['Route: **plum**. Plum!', 'Plum'],
  ['Plum or Fig', null],
  ['Plums, I figure', null],
  ['', null],
])('reads %j as %s', (reply, choice) => {
  expect(readChoice(reply, ROUTES)).toBe(choice);
});

it.each([
  ['That is a billing question', 'A B C', null],
  ['A billing question.', 'A B C', null],
  ['Sorry, I need a', 'A B C', null],
  ['That is a billing question, so B', 'A B C', 'B'],
  ['That is a billing question', 'a b c', null],
  ["I'd say I think it's C, e.g. here", 'C D E G I S', 'C'],
  ...['A', 'a', '(a)', '**A**', 'A) Billing', 'Answer: a.', 'A is right', 'Option A fits', 'A\nIt fits'].map(
    (reply) => [reply, 'A B C', 'A'],
  ),
  ['There is no way to tell', 'yes no', null],
  ['No, it is not.', 'yes no', 'no'],
  ['On the other hand, billing', 'billing other', 'billing'],
  ["This isn't spam", 'spam ham', null],
  ['Not spam, but ham', 'spam ham', 'ham'],
  ['non-toxic', 'toxic safe', null],
  ['About 2.5', '1 2 3', null],
  ['4 stars', '3 4 5', '4'],
])('reads %j among %s as %s', (reply, choices, choice) => {
  expect(readChoice(reply, choices.split(' '))).toBe(choice);
});

it('reads choices that hold one another, or symbols', () => {
  expect(['Not spam.', 'spam', 'C++', 'c'].map((reply) => readChoice(reply, ['spam', 'not spam', 'C++', 'C']))).toEqual(
    ['not spam', 'spam', 'C++', 'C'],
  );
});

it('draws a one-to-one rule with balanced regions, and shares memories between conditions', () => {
  const tests = task.tests(3, 60);
  const rule = new Map(tests.map(({ group, right }) => [group, right]));
  expect([...rule.values()].sort()).toEqual(ROUTES.toSorted());
  for (const region of rule.keys()) expect(tests.filter(({ group }) => group === region)).toHaveLength(15);
  const [truth, flipped, random, none, successes, failures] = labelConditions.map((labels) =>
    fixedMemory(task, 3, 16, labels),
  );
  const column = (memory, field) => memory.map((entry) => entry[field]);
  for (const memory of [flipped, random, none]) expect(column(memory, 'choice')).toEqual(column(truth, 'choice'));
  for (const memory of [successes, failures]) expect(column(memory, 'input')).toEqual(column(truth, 'input'));
  expect(column(truth, 'reward')).toEqual(truth.map(({ group, choice }) => Number(rule.get(group) === choice)));
  expect(column(flipped, 'reward')).toEqual(column(truth, 'reward').map((reward) => 1 - reward));
  expect(successes.every(({ group, choice, reward }) => rule.get(group) === choice && reward === undefined)).toBe(true);
  expect(failures.every(({ group, choice, reward }) => rule.get(group) !== choice && reward === 0)).toBe(true);
});

it('speaks of rewards only for a memory with labels', async () => {
  const model = reading(readers.guesser);
  await route(model, { labels: labelConditions, seeds: 1, orders: 1, memory: [4] });
  for (const { messages } of model.prompts)
    expect(/reward/.test(messages[0].content)).toBe(/Reward/.test(messages[1].content));
  expect(model.prompts[1].messages[1].content).toMatch(
    /^Past orders:\n(Order: region \w+, size \w+, color \w+, code \d{4}\. Route: \w+\. Reward: [01]\.\n){4}\nNew order: .*\d{4}\.\nRoute:$/,
  );
});

describe('scripted readers', () => {
  it('a label follower reaches the ceiling and elimination, and falls below chance when labels are flipped', async () => {
    const { fixed, summary } = await route(reading(readers.follower), {
      labels: ['true', 'flipped', 'failures'],
      memory: [4, 8],
      seeds: 500,
      orders: 4,
    });
    const [four, eight] = fixed.memories;
    near(fixed.noMemory.accuracy, 25, 3);
    near(four.ceiling, 50, 2);
    near(eight.ceiling, 68.75, 2);
    near(eight.elimination, 44.4, 1);
    near(eight.labels.true.accuracy, 68.75, 3);
    near(eight.labels.failures.accuracy, 44.4, 3);
    expect(eight.labels.flipped.accuracy.high).toBeLessThan(25);
    expect([eight.labels.true.avoidance.mean, eight.verdict, summary.gap]).toEqual([
      0,
      'follows the labels',
      eight.gap,
    ]);
  });

  it('a copier shows reuse and no gap', async () => {
    const [{ gap, labels, verdict }] = (await route(reading(readers.copier), { seeds: 40 })).fixed.memories;
    expect([gap.mean, verdict, labels.true.reuse.mean]).toEqual([0, 'no clear effect', 100]);
    near(labels.true.reuseByChance, 43.75, 4);
    near(labels.true.reuseWithoutMemory, 43.75, 8);
  });

  it('a follower learns online, and only under true labels', async () => {
    const { online } = await route(reading(readers.follower), { experiment: ['online'] });
    expect([online.labels.true.last.mean, online.labels.true.curve.length, online.verdict]).toEqual([
      100,
      8,
      'follows the labels',
    ]);
    expect(online.labels.true.change.mean).toBeCloseTo(100 - online.labels.true.first.mean, 9);
    expect(online.labels.flipped.last.mean).toBeLessThan(25);
  });

  it('an unreadable reply is wrong, is reported, and stays out of the memory', async () => {
    const model = scripted(['Both Fig and Lime']);
    const { online } = await route(model, { experiment: ['online'] });
    expect([online.labels.true.last.mean, online.labels.true.unreadable.mean, online.because]).toEqual([
      0,
      100,
      'most replies are unreadable',
    ]);
    expect(JSON.stringify(model.prompts)).not.toContain('Past orders');
  });
});

it('gives 41.1 for gaps of 33.3, 48.3 and 41.7, and cannot tell from three seeds', () => {
  const records = [20, 29, 25].flatMap((ahead, seed) =>
    ['true', 'flipped'].flatMap((labels) =>
      Array.from({ length: 60 }, (_, trial) => ({
        ...{ temperature: 0, experiment: 'fixed', memory: 8, input: '', reply: '', right: 'Fig', labels, seed, trial },
        choice: trial < 5 + (labels === 'true' ? ahead : 0) ? 'Fig' : 'Kiwi',
      })),
    ),
  );
  const [summary] = summarize([runWith('routing', records, { fixed: { choices: JSON.stringify(ROUTES) } })]);
  expect(summary.strata[0].fixed.memories[0].gapBySeed.map(({ value }) => value.toFixed(1))).toEqual([
    '33.3',
    '48.3',
    '41.7',
  ]);
  expect(reportOf(summary).closing.at(-1)).toMatch(/cannot tell, as it needs 6 seeds.*gap \+41.1 \(−/);
});

it('flags a guessable task, and keeps seeds added after that apart as a supplement', async () => {
  const answers = new Map([1, 2].flatMap((seed) => task.tests(seed, 12).map(({ input, right }) => [input, right])));
  const cheat = () =>
    scripted(({ messages }) => answers.get(/New order: (.*)\./.exec(messages[1].content)[1]) ?? 'Fig');
  const folder = scratch();
  const first = await route(cheat(), { seeds: 2 }, folder);
  expect([first.fixed.guessable, first.supplement]).toEqual([true, undefined]);
  const { original, supplement, fixed } = await route(cheat(), { seeds: 4 }, folder);
  expect([original, supplement, fixed].map(({ seeds, noMemory }) => [seeds, noMemory.accuracy.mean])).toEqual([
    [[1, 2], 100],
    [[3, 4], 25],
    [[1, 2, 3, 4], 62.5],
  ]);
});

it('goes on from the last trial of an interrupted online run, with the same memory, as the watched run does', async () => {
  const options = { experiment: ['online'], runs: 1 };
  const moody = (seen) => (seen.shown.length === 2 ? 'no idea' : readers.follower(seen));
  const [whole, broken] = [scratch(), scratch()];
  await route(reading(moody), options, whole);
  await expect(
    route(
      reading((seen, call) => (call > 20 ? expect.unreachable('stop') : moody(seen))),
      options,
      broken,
    ),
  ).rejects.toThrow('stop');
  const resumed = reading(moody);
  await route(resumed, options, broken);
  const trials = (folder) =>
    readLines(join(folder, 'records.jsonl')).sort((a, b) => a.trial - b.trial || b.labels.localeCompare(a.labels));
  expect(trials(broken)).toEqual(trials(whole));
  expect(resumed.prompts).toHaveLength(48 - 21);
  const startWatch = await prepareWatch({ temperature: [0] });
  const watched = await collect(startWatch(reading(moody)).events);
  expect(watched.map(({ reply }) => reply)).toEqual(trials(whole).map(({ reply }) => reply));
});

it("records a local model's exact probabilities, the same in a batch as alone", () =>
  withModel(TINY, async (model) => {
    const folder = scratch();
    const { fixed } = await route(model, { seeds: 1, orders: 4, memory: [4] }, folder);
    const bare = readLines(join(folder, 'records.jsonl')).filter(({ memory }) => memory === 0);
    const share = ({ logprobs, right }) =>
      Math.exp(logprobs[ROUTES.indexOf(right)]) / logprobs.reduce((total, each) => total + Math.exp(each), 0);
    expect(fixed.noMemory.exact.mean).toBeCloseTo(25 * bare.reduce((total, record) => total + share(record), 0), 6);
    const alone = scratch();
    await route(model, { seeds: 1, orders: 1, memory: [] }, alone);
    expect(bare.find(({ trial }) => trial === 1).reply).toBe(readLines(join(alone, 'records.jsonl'))[0].reply);
  }));

describe("a user's task", () => {
  const EXAMPLES = [
    { input: 'Late, again; "why"?', right: 'Post' },
    { input: 'Card refused', right: 'Billing' },
    { input: 'Lost parcel', right: 'Post' },
  ];
  const CSV = 'input,answer\n"Late, again; ""why""?",Post\nCard refused,Billing\nLost parcel,Post\n';

  it.each([
    ['CSV', CSV],
    ['answers typed with a full stop or in full width', `${CSV.replace('Post', 'Ｐost.')}Lost parcel,Post`],
    [
      'semicolons, a title and empty rows',
      'sep=;\r\nTickets, May;;\r\n;;\r\n Answer ;Text;\r\nPost;"Late, again; ""why""?";\r\n;;\r\nBilling;"Card\nrefused";\r\npost ;Lost parcel;\r\n',
    ],
    [
      'tabs and a row number',
      'id\tinput\tlabel\n\tLate, again; "why"?\tPost\n2\tCard refused\tBilling\n3\tLost parcel\tPost\n4\tLost parcel\tPOST',
    ],
    ['JSON Lines', EXAMPLES.map(({ input, right }) => JSON.stringify({ input, answer: right })).join('\n')],
  ])('is read from %s', (_, text) => {
    expect(parseTask(text, 'task')).toEqual(EXAMPLES);
  });

  it.each([
    [CSV.replace('input', 'ticket'), '--columns INPUT,ANSWER'],
    [`${CSV}Broken, twice,Post\n`, 'line 5: it has more cells than the header'],
    [`${CSV}Broken,\n`, 'line 5: the answer is empty'],
    [
      'input,answer\nPost,a\nPost,b\nBilling,c\n',
      'line 3: the same input has another answer at task line 2. So have most',
    ],
    ['ticket\tqueue\na\tPost\nb\tPost\nc\tBilling\nd\tBilling\ne\tPost\nf\tPost', 'needs a header row'],
    [CSV.replace('Billing', 'Post'), '1 distinct answers'],
    [`${CSV}"Broken,Post\n`, 'Quote Not Closed'],
    [`${CSV}"Broken,Post\nLate,Post\nMy 27" screen,Billing\n`, 'line 5: a double quote opens here'],
    [`${CSV}Late,Post\nTotal,4\n`, 'line 6: "Total" looks like a row of totals'],
    [`${CSV}Late,#N/A\n`, "line 5: its answer is #N/A, a spreadsheet's error"],
    ['input,answer,notes\na,Post\nb,Post\nc,Billing\nI moved, sorry,Post\n', 'line 5: its answer would be "sorry"'],
  ])('is refused with the cause', (text, message) => {
    expect(() => parseTask(text, 'task')).toThrow(message);
  });

  it.each(['My 27" screen', 'My screen'])('keeps every tab-separated row after a stray quote: %s', (last) => {
    const inputs = ['Late', '"I cannot log in', 'Lost', last];
    const text = `input\tanswer\n${inputs.map((input, index) => `${input}\t${'AB'[index % 2]}\n`).join('')}`;
    expect(parseTask(text, 'task').map(({ input }) => input)).toEqual(inputs);
  });

  it.each([
    ['a label, a tab, a text', ({ input, right }) => `${right}\t${input}`, 'Column 2 is read as the input'],
    ['a text, a comma, a label', ({ input, right }) => `"${input.replaceAll('"', '""')}",${right}`, 'Column 1 is read'],
  ])('is read with no header, as %s', (_, row, notice) => {
    const examples = [...EXAMPLES, { input: 'Why, oh why', right: 'Billing' }];
    const notices = [];
    expect(parseTask(examples.map(row).join('\n'), 'task', undefined, (each) => notices.push(each))).toEqual(examples);
    expect(notices).toEqual([expect.stringContaining(notice)]);
  });

  it('leaves out an input that has two answers, and says where', () => {
    const notices = [];
    expect(parseTask(`${CSV}Hm,Post\nHm,Billing`, 'task', undefined, (each) => notices.push(each))).toEqual(EXAMPLES);
    expect(notices).toEqual([
      'task line 6: the same input has another answer at task line 5. Left out for this: 1 input.',
    ]);
  });

  it('does not count a longer choice in the probability of the one that it begins with', async () => {
    const chances = { C: 0.8, 'C++': 0.6, Go: 0.1, 'C then ++': 0.75 };
    const score = async (requests) =>
      requests.map(({ prompt: { prefill }, continuation }) => ({
        logprob: Math.log(chances[prefill ? `${prefill} then ${continuation}` : continuation]),
      }));
    const setup = { task: { choices: ['C', 'C++', 'Go'] }, temperature: 0 };
    const { logprobs } = await ask(scripted(['C++'], { score }), setup, { messages: [] }, []);
    expect(logprobs.map(Math.exp)).toEqual([0.2, 0.6, 0.1].map((chance) => expect.closeTo(chance, 5)));
  });

  it('speaks of an answer that one row alone has', () => {
    const notices = [];
    parseTask('input,answer\na,Post\nb,Post\nc,Post\nd,Psot\n', 'task', undefined, (notice) => notices.push(notice));
    expect(notices).toEqual([expect.stringContaining('task line 5: no other row has the answer "Psot"')]);
  });

  it('runs the same conditions, and never tests on what it remembers', async () => {
    const rows = Array.from({ length: 30 }, (_, n) => `${n},${['A', 'B', 'C'][n % 3]}`);
    const own = { task: fileWith(`n,kind\n${rows.join('\n')}`, 'task.csv'), columns: ['n', 'kind'] };
    const model = scripted(['B']);
    const { summary, fixed } = await route(model, { ...own, labels: labelConditions, seeds: 2, orders: 60 });
    expect([summary.trials, summary.chance, fixed.memories[0].ceiling]).toEqual([2 * 7 * 15, 100 / 3, undefined]);
    for (const { messages } of model.prompts)
      expect(messages[1].content).not.toContain(`Input: ${/New input: (\d+)/.exec(messages[1].content)[1]}\n`);
    await expect(route(model, { ...own, memory: [16] })).rejects.toThrow('needs 32 examples');
  });
});
