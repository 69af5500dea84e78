import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { agreement } from '../findings/agreement.ts';
import { drawFindings, PAGE, TABLE, TABLES_PAGE } from '../findings/page.ts';
import { reweightedGain } from '../findings/published.ts';

const [page, tablesPage] = [PAGE, TABLES_PAGE].map((path) => readFileSync(path, 'utf8'));
const [, readme] = readFileSync('README.md', 'utf8').match(/^## What it finds\n(.*?)^## /ms);

/** A table's rows as the reader sees them, with each left-out label put back. */
function rowsOf(name) {
  const [text] = [...(page + tablesPage).matchAll(TABLE)].find(([, own]) => own === name);
  const cellsIn = (line) => line.slice(2, -2).split(' | ');
  const [, headings, , ...rows] = text.trim().split('\n').map(cellsIn);
  for (const [index, row] of rows.entries()) row[0] ||= rows[index - 1][0];
  return rows.map((row) => ({ labels: row, cells: Object.fromEntries(headings.map((each, at) => [each, row[at]])) }));
}

function cellsOf(table, labels, heading) {
  const matches = (row) => labels.every((label, index) => label === undefined || row.labels[index] === label);
  const found = rowsOf(table).filter(matches);
  if (found.length === 0) throw new Error(`The table ${table} has no row ${labels}.`);
  return found.map(({ cells }) => cells[heading]);
}

const meanIn = (cell) => cell.split(' ')[0];
const numberIn = (cell) => Number(meanIn(cell).replace('−', '-'));
const figure = (table, labels, heading) => meanIn(cellsOf(table, [labels].flat(), heading)[0]);
const ascending = (cells) => cells.toSorted((a, b) => numberIn(a) - numberIn(b)).map(meanIn);
const isClear = (sign) => (cell) => !/[~?]$/.test(cell) && Math.sign(numberIn(cell)) === sign;
const inWords = (count) => ['none', 'one', 'two', 'three', 'four', 'five', 'six'][count];
const countOf = (table, heading, holds) => inWords(cellsOf(table, [], heading).filter(holds).length);

const [SMALLEST, GRANITE, LARGEST] = ['SmolLM2-135M', 'Granite-350M', 'SmolLM3-3B'];
const onBoard = (heading) => figure('unlikely-on-board', GRANITE, heading);
const listing = (model) => figure('carry-over', [model, '`move-pick`'], 'Change in them');
const repeats = (harness) => figure('repeats', `\`${harness}\``, `${SMALLEST}, %`);
const unreadable = (harness) => figure('unreadable', [SMALLEST, `\`${harness}\``], 'Unreadable');
const solved = (harness) => figure('tool-means', [GRANITE, `\`${harness}\``], 'Solved, %');
const late = (heading) => figure('after-eight-turns', 'Pooled', heading);
const inOthello = (trace) => figure('sham', [SMALLEST, `\`${trace}\``], 'Change in them');
const trained = (arm, heading) => figure('trained-games', ['fresh positions', arm], heading);
const inPlay = (arm) => figure('trained-play', ['free play', arm], 'Exact repeat, %');
const slopes = ascending(cellsOf('slopes', [], 'Slope after `fail`'));
const hidden = ascending(cellsOf('hidden', [undefined, 'the failed move'], 'Failed move'));

/** Each holds its figures in the words that say what they are, so no figure can stand in for another. */
const HEADLINES = [
  `flattens the failed move in all ${countOf('slopes', 'Flattens', (cell) => cell === 'yes')} models`,
  `on the board it clearly raises an unlikely move only in the ${countOf('unlikely-on-board', 'G', isClear(-1))} small ones: from ${onBoard('Chance before, %')}% to ${onBoard('Chance after, %')}% in ${GRANITE}`,
  `eight traces take a small model's failed move to a chance of ${ascending(cellsOf('dose', [], 'After 8, %'))[0]}% or more`,
  `changes greedy repeats by ${listing(SMALLEST)} points in ${SMALLEST}, and by ${listing('OLMo-2-1B')} in OLMo-2-1B`,
  `a ban takes ${SMALLEST}'s repeats from ${repeats('verbatim')}% to ${repeats('ban')}%, but its unreadable replies from ${unreadable('verbatim')} to ${unreadable('ban')}`,
  `labels had no clear effect on ${countOf('routing', 'Verdict', (cell) => cell === 'no clear effect')} models`,
  `shown only right routes, ${LARGEST} picks the right one of four ${figure('routing-controls', [LARGEST, '`successes`'], 'Accuracy, %')}% of the time`,
  `takes ${GRANITE} from ${solved('verbatim')}% to ${solved('must-call-move-different')}% of tasks solved`,
  `no harness is confirmed for ${countOf('tool-winners', 'Verdict', (cell) => cell === 'not confirmed')} larger models`,
  `DPO takes ${SMALLEST}'s repeats in free play from ${inPlay('untrained')}% to ${inPlay('dpo-1')}%, but also the chance of a move that is right again from ${trained('untrained', 'Right again, %')}% to ${trained('dpo-1', 'Right again, %')}%`,
];
const DETAILS = [
  `slopes run from ${slopes[0]} to ${slopes.at(-1)}`,
  `own error falls, clearly so in ${countOf('own-errors', 'G', isClear(1))} models`,
  `off the board carry the pooled inversion: G per token is ${figure('off-board', 'Pooled', 'Off the board')} for them, and ${figure('off-board', 'Pooled', 'On the board')} for the rest`,
  `chance is ${late('Chance with it, %')}% against ${late('Chance without the trace, %')}% without the trace, and greedy decoding writes it in ${inWords(Number(late('Greedy with it, %')))} of ${late('Items')} cases`,
  `${LARGEST} answers with a route that it was shown for the region ${figure('reuse', LARGEST, 'Reuses a shown route, %')}% of the time, where a guess would ${figure('reuse', LARGEST, 'A guess would, %')}%`,
  `from attention changes its log-probability by ${hidden.at(-1)} to ${hidden[0]} nats`,
  `${SMALLEST}'s change by ${inOthello('move-pick')} points with the list, and by ${inOthello('move-pick-sham')} with a sham`,
  `describing a failed call changes ${SMALLEST}'s repeats of it by ${figure('calls', [SMALLEST, '`abstract`'], 'Change in them')} points`,
  `removes the inversion, taking G from ${trained('untrained', 'G')} to ${trained('dpo-1', 'G')}`,
  `tool calls, where G stays at ${figure('trained-calls', ['tool calls', 'dpo-1'], 'G')}`,
  `SFT leaves ${inPlay('sft-1')}% of repeats in play`,
  `teach the game, and leave G below zero, at ${trained('grpo-1', 'G')}`,
  `our G per token is ${figure('published', 'G per token', 'Ours')}, and ${figure('published', 'G per token, with their mix of priors', 'Ours')} with their mix of priors, against their ${figure('published', 'G per token', 'Theirs')}`,
];

const proseOf = (text) => text.replace(TABLE, '').replace(/\s+/g, ' ');

/** Numbers with a decimal point, and percentages. Code, links' targets and names such as SmolLM2-1.7B hold no figure. */
function figuresIn(text) {
  const words = text.replace(/```.*?```|`[^`]*`|\]\([^)]*\)|95% interval/gs, '');
  return words.match(/(?<![\w.-])[−+]?\d+(\.\d+(?!\w)|(?=%))/g) ?? [];
}

/** The claims that the text does not make, and then the figures that belong to no claim. */
function faultsIn(text, claims) {
  let rest = proseOf(text);
  const missing = claims.filter((claim) => !rest.includes(claim));
  for (const claim of claims) rest = rest.replace(claim, '');
  return [...missing, ...figuresIn(rest)];
}

it('has the tables and figures that the kept records give', async () => {
  const files = await drawFindings();
  expect(files.size).toBeGreaterThan(5);
  for (const [path, text] of files) expect(readFileSync(path, 'utf8'), basename(path)).toBe(text);
});

it('ties each figure in words to its own claim', () => {
  expect(faultsIn(readme, HEADLINES)).toEqual([]);
  expect(faultsIn(page, [...HEADLINES, ...DETAILS])).toEqual([]);
  expect(faultsIn(tablesPage, [])).toEqual([]);
});

it('notices a true figure in the wrong place', () => {
  const [before, after] = [onBoard('Chance before, %'), onBoard('Chance after, %')];
  const swapped = readme.replace(`${before}% to ${after}%`, `${after}% to ${before}%`);
  expect(faultsIn(swapped, HEADLINES)).toEqual([HEADLINES[1], after, before]);
  expect(faultsIn(`${readme} It is ${after}% elsewhere too.`, HEADLINES)).toEqual([after]);
});

it.each([1, 2])('bears out what it says of training in words, at seed %d', (seed) => {
  const change = (test, arms, heading) => cellsOf('trained-games-changes', [test, arms], heading)[0];
  const fresh = (arm, heading) => change('fresh positions', `${arm}-${seed} less untrained`, heading);
  const own = (arm) => cellsOf('trained-games', ['fresh positions', `${arm}-${seed}`], 'G')[0];
  for (const test of ['fresh positions', 'the game left out'])
    expect(change(test, `dpo-${seed} less sham-${seed}`, 'G')).toSatisfy(isClear(1));
  expect(own('dpo')).toSatisfy(isClear(1));
  for (const cell of [
    fresh('dpo', 'Right again'),
    fresh('sham', 'G'),
    own('grpo'),
    ...['dpo', 'sham', 'sft', 'grpo'].map((arm) => fresh(arm, 'Greedy repeats')),
  ])
    expect(cell).toSatisfy(isClear(-1));
  expect(fresh('sft', 'Right again')).toMatch(/~$/);
});

it('has a figure in every cell that should have one', () => {
  expect(page + tablesPage).not.toMatch(/no such item|NaN|undefined/);
});

it.each([
  [-1, [-1.2, -0.8, -0.4], 'nats', 'yes'],
  [-2, [-1.2, -0.8, -0.4], 'nats', 'in sign'],
  [1, [-1.2, -0.8, -0.4], 'nats', 'no, opposite'],
  [-1, [-1.2, -0.4, 0.4], 'nats', 'cannot tell'],
  [-2, [-1.2, -0.4, 0.4], 'nats', 'no, higher'],
  [72, [0.6, 0.7, 0.8], 'share', 'yes'],
  [94, [0.6, 0.7, 0.8], 'share', 'no, lower'],
])('judges their %d against our %j', (theirs, [low, mean, high], unit, verdict) => {
  expect(agreement(theirs, { low, mean, high, clear: high < 0, method: 't' }, unit)).toBe(verdict);
});

it('reweights G to the shares of the bands, whatever their sizes here', () => {
  const gains = { 'under 1%': [-2, -4], '1% to 30%': [0, 1, 2, 1], 'over 30%': [5, 5] };
  const items = Object.entries(gains).flatMap(([priorBand, own]) =>
    own.map((gainPerToken, index) => ({ cluster: priorBand + index, fields: { priorBand, gainPerToken } })),
  );
  expect(reweightedGain(items, [50, 40, 10]).mean).toBeCloseTo(0.5 * -3 + 0.4 * 1 + 0.1 * 5, 12);
});
