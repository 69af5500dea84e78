// Question 4: does any harness make a model play better than the random player?
import { BUILT_IN } from '../dist/src/arena/catalog.js';
import { stratumOf } from '../dist/src/experiments/rollouts/analysis.js';
import { readEpisodes } from '../dist/src/experiments/rollouts/episodes.js';
import { intervals } from '../dist/src/report/page/charts.js';
import { byModel, inPanels, markdownTable } from './common.mjs';

function repeatsAgainstVerbatim({ contrasts }, name) {
  return contrasts.find(({ harness, against }) => harness === name && against === 'verbatim')?.exactRepeat;
}

/** For each game, "better" or "worse" where the paired difference in its own measure of progress is clear. */
function progressVerdicts({ progress }, harness) {
  const verdicts = [];
  for (const { game, lowerIsBetter, harnesses } of progress) {
    const { clear, mean } = harnesses[harness].againstRandom;
    const isBetter = lowerIsBetter ? mean < 0 : mean > 0;
    if (clear) verdicts.push(`${isBetter ? 'better' : 'worse'} in ${game}`);
  }
  return verdicts.join(', ') || 'no clear difference';
}

/** A row for each harness, and a column for each model. `cellOf` gets a model's analysis and a harness's name. */
function harnessTable(models, unit, cellOf) {
  const [[, { harnesses }]] = models;
  const rows = Object.keys(harnesses).map((harness) => [
    `\`${harness}\``,
    ...models.map(([, analysis]) => cellOf(analysis, harness)),
  ]);
  return markdownTable([['Harness', 'text'], ...models.map(([name]) => [name, unit])], rows);
}

function randomTable({ legalMoves, won }) {
  const columns = [
    ['Player', 'text'],
    ['Seeds', 'count'],
    ['Legal moves an episode', 'number'],
    ['Won or solved', 'share'],
  ];
  return markdownTable(columns, [['random', won.clusters, legalMoves, won]]);
}

/** The panels of one row share their labels, so only the first shows them. */
function withoutLabels(chart) {
  const layer = chart.layer.map(({ encoding, ...rest }) => ({
    ...rest,
    encoding: encoding.y ? { ...encoding, y: { ...encoding.y, axis: null } } : encoding,
  }));
  return { ...chart, layer };
}

function rowOfPanels(models, measure, title, scale) {
  const panels = models.map(([model, { againstRandom }], index) => {
    const entries = Object.entries(againstRandom).map(([label, measures]) => ({ label, estimate: measures[measure] }));
    const chart = intervals(entries, title, { scale });
    return [model, index === 0 ? chart : withoutLabels(chart)];
  });
  return inPanels(panels, 3, { width: 200, height: 200 });
}

function figureOf(models) {
  const { config, ...wins } = rowOfPanels(models, 'won', 'wins less random, points', 100);
  const { config: _, ...legalMoves } = rowOfPanels(models, 'legalMoves', 'legal moves less random', 1);
  return { config, vconcat: [wins, legalMoves] };
}

export function play(runsOf) {
  const episodes = readEpisodes(runsOf('play'), BUILT_IN);
  const models = byModel(episodes).map(([name, own]) => [name, stratumOf(own, own)]);
  // Every model plays the same starts, so they share one random player.
  const [[, { randomPlayer }]] = models;
  return {
    tables: {
      'random-player': randomTable(randomPlayer),
      won: harnessTable(models, 'points', ({ againstRandom }, harness) => againstRandom[harness].won),
      progress: harnessTable(models, 'text', progressVerdicts),
      repeats: harnessTable(models, 'share', ({ harnesses }, harness) => harnesses[harness].exactRepeat),
      'repeats-against-verbatim': harnessTable(models, 'points', repeatsAgainstVerbatim),
    },
    figures: { play: figureOf(models) },
  };
}
