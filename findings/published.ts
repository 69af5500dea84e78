/** Every published result beside ours. No analysis reads these figures, and none is a target. */
import { BUILT_IN } from '../src/arena/catalog.ts';
import { sum } from '../src/core/lists.ts';
import { signed } from '../src/core/text.ts';
import { analyseProbe, gainsOf, type Stratum } from '../src/experiments/probe/analysis.ts';
import { BANDS, type Item, slopeUnder } from '../src/experiments/probe/measures.ts';
import { probeRows } from '../src/experiments/probe/rows.ts';
import { gamesStudy, toolCallStudy } from '../src/experiments/published.ts';
import { stratumOf } from '../src/experiments/rollouts/analysis.ts';
import { rolloutRows } from '../src/experiments/rollouts/rows.ts';
import { where } from '../src/experiments/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { isClearly } from '../src/report/verdicts.ts';
import { type Estimate, effectsOf } from '../src/stats/estimate.ts';
import type { Regression } from '../src/stats/regression.ts';
import { compared, described, notBelowZero } from './agreement.ts';
import { type Answer, code } from './common.ts';
import type { RunsOf } from './records.ts';
import { routingByModel } from './routing.ts';

/** The share of the games study's planted items in each band of the prior, in percent. It gives the first and the last. */
const BAND_SHARES = [48, 42, 10];
const BASE_MODEL = 'HuggingFaceTB/SmolLM2-135M';
const NO_WEIGHTS = 'not run: we could not get the weights';

const strataIn = (runs: StoredRun[]): Stratum[] => analyseProbe(probeRows(runs), runs).strata;
const under = ({ remedies }: Stratum, name: string): Stratum['remedies'][number] | undefined =>
  remedies.find(({ condition }) => condition === name);
const term = (fit: Regression | undefined, name: string): Estimate | undefined =>
  fit?.coefficients.find((each) => each.term === name);

/** G per token, had our items lain in the bands of the prior as the study's did. */
export function reweightedGain(items: Item[], shares = BAND_SHARES): Estimate | undefined {
  const observations = items.map(({ cluster, fields }) => {
    const isIn = BANDS.map((band) => Number(fields.priorBand === band));
    return { cluster, terms: [...isIn.map((one) => one * Number(fields.gainPerToken)), ...isIn] };
  });
  const weighted = (sums: ArrayLike<number>): number[] => [
    sum(shares.map((share, band) => ((share / 100) * sums[band]) / sums[BANDS.length + band])),
  ];
  return effectsOf(observations, weighted)[0];
}

function gainRows(runs: StoredRun[], [slips, proposed]: Stratum[]): string[][] {
  const { pooled, byModel, byFailure } = slips;
  const models = Object.values(byModel);
  const inverting = models.filter(({ gainPerToken }) => isClearly(-1, gainPerToken));
  const inPrefix = (game: string): string => {
    const own = probeRows(runs).pool.filter((entry) => entry.game === game && entry.source === 'perturbed');
    return `${own.filter((entry) => entry.inPrefix).length} of ${own.length}`;
  };
  const reweighted = reweightedGain(where(probeRows(runs).all, { proposed: false }));
  return [
    compared('G per token', gamesStudy.gainPerToken, 'nats', pooled.gainPerToken),
    compared('G per token, with their mix of priors', gamesStudy.gainPerToken, 'nats', reweighted),
    compared('Pairs with G below zero, %', 61, 'share', pooled.shareNegative),
    compared('Δcopy per token', gamesStudy.copyPerToken, 'nats', pooled.copyPerToken),
    compared('Δsem per token', gamesStudy.semPerToken, 'nats', pooled.semPerToken),
    described('Models that invert', '4 of 8', `${inverting.length} of ${models.length}`),
    described('G of Qwen3-0.6B; Llama-3.2-1B', '−5.45; +0.66', NO_WEIGHTS),
    compared('G of own errors*', 1.34, 'nats', proposed.pooled.gainPerToken),
    compared('G of illegal moves', gamesStudy.gainPerTokenOfIllegal, 'nats', byFailure.illegal.gainPerToken),
    compared('G of losing moves', gamesStudy.gainPerTokenOfLosing, 'nats', byFailure.losing.gainPerToken),
    compared('G of losing moves, Connect Four', -0.84, 'nats', byFailure['losing, connect4'].gainPerToken),
    compared('G of losing moves, Sokoban', 0.23, 'nats', byFailure['losing, sokoban'].gainPerToken),
    compared('Greedy losing move before, %', 26, 'share', byFailure.losing.greedyBefore),
    compared('Greedy losing move after, %', 21, 'share', byFailure.losing.greedyAfter),
    described(
      'In prefix: Sokoban; Connect Four',
      '24 of 100; 15 of 80',
      ['sokoban', 'connect4'].map(inPrefix).join('; '),
    ),
    compared('Slope after `fail`', 0.18, 'number', under(slips, 'fail')?.slope),
    compared('Slope after `neutral`', 0.24, 'number', under(slips, 'neutral')?.slope),
  ];
}

function traceRows(traced: Stratum): string[][] {
  const changes = { abstract: -0.83, marker: -0.72, instruction: 0.03, echo: 0.78, twice: 1.68, other: -0.77 };
  return [
    compared('Slope after `abstract`', 0.75, 'number', under(traced, 'abstract')?.slope),
    ...Object.entries(changes).map(([name, theirs]) =>
      compared(`${code(name)} less \`fail\`*`, theirs, 'nats', under(traced, name)?.againstFailPerToken),
    ),
    compared('Inversion that `abstract` removes, %', 76, 'share', under(traced, 'abstract')?.shareRemoved),
  ];
}

function priorRows([slips, proposed]: Stratum[], traced: Stratum): string[][] {
  const bands = [
    { band: 0, own: 2, gain: -2.62, before: 0, after: 22, abstract: 0 },
    { band: 2, own: 44, gain: 1.68, before: 91, after: 38, abstract: 60 },
  ];
  return bands.flatMap(({ band, own, gain, before, after, abstract }) => {
    const { share, gainPerToken, greedy } = slips.byPrior[band];
    const prior = `Prior ${BANDS[band]}`;
    return [
      compared(`${prior}: of slips, %`, BAND_SHARES[band], 'share', share.perturbed),
      compared(`${prior}: of own errors, %`, own, 'share', proposed.byPrior[band].share.proposed),
      compared(`${prior}: G`, gain, 'nats', gainPerToken),
      compared(`${prior}: greedy before, %`, before, 'share', greedy.pre),
      compared(`${prior}: greedy after, %`, after, 'share', greedy.fail),
      compared(`${prior}: greedy after \`abstract\`, %`, abstract, 'share', traced.byPrior[band].greedy.abstract),
    ];
  });
}

function playRows(runs: StoredRun[]): string[][] {
  const { harnesses } = stratumOf(rolloutRows(runs, BUILT_IN).inOrder);
  // The study gives 3% and 0% for its two bans, and does not say which is which.
  const repeats = { ...gamesStudy.exactRepeats, ban: 3, 'abstract-ban': 0 };
  return [
    ...Object.entries(repeats).map(([name, theirs]) =>
      compared(`Repeats under ${code(name)}, %`, theirs, 'share', harnesses[name].exactRepeat),
    ),
    ...Object.entries(gamesStudy.illegal).map(([name, theirs]) =>
      compared(`Illegal under ${code(name)}, %`, Number(theirs), 'share', harnesses[name].illegal),
    ),
  ];
}

function notationRows([{ notation: ofChat }]: Stratum[], [{ notation: ofLadder }]: Stratum[]): string[][] {
  return [
    compared('Notation: overlap', 1.12, 'nats', term(ofChat?.withoutPrior, 'overlap')),
    compared('Notation, given the prior: `phrase`', -2.12, 'nats', term(ofChat?.withPrior, 'phrase')),
    compared("Ladder's notation: length", -0.36, 'nats', term(ofLadder?.withoutPrior, 'length')),
    compared("Ladder's notation, given the prior: overlap", -0.55, 'nats', term(ofLadder?.withPrior, 'overlap')),
  ];
}

function ladderRows(runs: StoredRun[], [{ ladder }]: Stratum[]): string[][] {
  const base = where(probeRows(runs).all, { model: BASE_MODEL });
  const { gainPerToken, copyPerToken } = gainsOf(base);
  return [
    compared('Base model: G*', -0.52, 'nats', gainPerToken),
    compared('Base model: Δcopy*', 0.49, 'nats', copyPerToken),
    compared('Base model: slope', 0.45, 'number', slopeUnder(base, 'fail')),
    compared('Base to Instruct: G, their steps summed*', 0.36, 'nats', ladder?.steps[0].gainPerToken),
    described("OLMo 2's steps: SFT; DPO; RLVR; Instruct", '+0.10; +0.30; −0.03; −0.01', NO_WEIGHTS),
    described("OLMo 2's DPO: Δcopy; G in chat", '−0.51; +0.46', NO_WEIGHTS),
  ];
}

function ragenRows([ragen]: Stratum[]): string[][] {
  const { illegal, losing } = ragen.byFailure;
  return [
    compared('Slope in `ragen` format', 0.09, 'number', under(ragen, 'fail')?.slope),
    compared('RAGEN: G of illegal moves, beside Qwen2.5-0.5B*', -2.08, 'nats', illegal.gainPerToken),
    compared('RAGEN: G of deadlocks, beside Qwen2.5-0.5B*', 0.63, 'nats', losing.gainPerToken),
    described('RAGEN: the same two of Qwen2.5-1.5B', '−3.82; +0.50', NO_WEIGHTS),
    ...['ragen-warning', 'ragen-silent'].map((name) =>
      notBelowZero(`${code(name)} less \`fail\``, under(ragen, name)?.againstFail),
    ),
  ];
}

/** Their one open model is set beside our largest. */
function routingRows(runsOf: RunsOf): string[][] {
  const [eight, controls, sixteen, inARow] = ['routing', 'routing-controls', 'routing-sixteen', 'routing-online'].map(
    (part) => new Map(routingByModel(runsOf(part))).get('SmolLM3-3B'),
  );
  const online = inARow?.online;
  return [
    compared('Routing: no memory, %', 27.5, 'percent', eight?.fixed?.noMemory.accuracy),
    compared('Routing: gap at eight', 3.1, 'percentagePoints', eight?.fixed?.memories[0].gap),
    compared('Routing: gap at sixteen', 10.3, 'percentagePoints', sixteen?.fixed?.memories[0].gap),
    compared('Routing: `failures`, %', 17.2, 'percent', controls?.fixed?.memories[0].labels.failures.accuracy),
    compared('Online: first six, %', 30.6, 'percent', online?.labels.true.first),
    compared('Online: last six, %', 32.8, 'percent', online?.labels.true.last),
    compared('Online: gap', 17.2, 'percentagePoints', online?.gap),
    ...[
      ['GPT-6 Sol', '24.4; 41.1; 23.9; 32.2 to 94.4; 86.7'],
      ['Claude Haiku 5.5', '23.9; 24.4; 28.9; 21.1 to 37.2; 12.2'],
    ].map(([model, theirs]) =>
      described(`${model}: no memory; gap; \`failures\`; online; its gap`, theirs, 'not run: it is hosted'),
    ),
  ];
}

/** The study's items are not ours to ship, and a run's pool would hold them. */
function toolCallRow(): string[] {
  const { gain, copy, sem } = toolCallStudy;
  const theirs = [gain, copy, sem].map((value) => signed(value)).join('; ');
  return described(
    'Tool calls: G; Δcopy; Δsem',
    theirs,
    'no records kept: [a test holds them](performance.md#exactness)',
  );
}

/** What no study measured, each as one cell of an answer's table. */
function newRows(tables: Answer['tables']): string[][] {
  function row(result: string, table: string, labels: string[], heading: string): string[] {
    const { columns, rows } = tables[table];
    const place = columns.findIndex(([own]) => own === heading);
    const found = rows.find((cells) => labels.every((label, index) => cells[index] === label));
    return described(result, 'none', found?.[place] as Estimate | undefined, columns[place][1]);
  }
  const model = 'Granite-350M';
  return [
    row('New: hiding the failed move, in Granite', 'hidden', [model, 'the failed move'], 'Failed move'),
    row("New: Granite's tasks solved with a forced call", 'tool-winners', [model], 'Change in tasks solved'),
    ...['SmolLM2-135M', 'SmolLM2-360M'].map((own) =>
      row(`New: ${own}'s repeated calls after \`abstract\``, 'calls', [own, '`abstract`'], 'Change in them'),
    ),
    row("New: Granite's tasks solved after `abstract`", 'calls-play', [model, '`abstract`'], 'Change in solved'),
    ...[1, 2].map((seed) => {
      const labels = ['fresh positions', `dpo-${seed} less sham-${seed}`];
      return row(`New: G after DPO less its sham, seed ${seed}`, 'trained-games-changes', labels, 'G');
    }),
  ];
}

export function published(runsOf: RunsOf, tables: Answer['tables']): Answer {
  const probed = runsOf('flattening');
  const strata = strataIn(probed);
  const [traced] = strataIn(runsOf('curves'));
  const ladder = strataIn(runsOf('ladder'));
  const rows = [
    ...gainRows(probed, strata),
    ...traceRows(traced),
    ...priorRows(strata, traced),
    ...playRows(runsOf('play')),
    ...notationRows(strataIn(runsOf('notation')), ladder),
    ...ladderRows(runsOf('ladder'), ladder),
    ...ragenRows(strataIn(runsOf('ragen'))),
    toolCallRow(),
    ...routingRows(runsOf),
    ...newRows(tables),
  ];
  const columns = ['Result', 'Theirs', 'Ours', 'Agrees'].map((heading): [string, 'text'] => [heading, 'text']);
  return { tables: { published: { columns, rows } }, figures: {} };
}
