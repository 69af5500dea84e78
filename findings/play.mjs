// Question 4: does any harness make a model play better than the random player?
import { BUILT_IN } from '../dist/src/arena/catalog.js';
import { groupBy, unique } from '../dist/src/core/lists.js';
import { MEASURES, progressMeasure, randomFields, readEpisodes } from '../dist/src/experiments/rollouts/episodes.js';
import { differencesOf, estimatesOf } from '../dist/src/experiments/rows.js';
import { intervals } from '../dist/src/report/page/charts.js';
import { byModel, inPanels, markdownTable } from './common.mjs';

const randomRow = (episode) => ({ cluster: episode.cluster, fields: randomFields(episode) });

const under = (name, episodes) => episodes.filter(({ harness }) => harness === name);

function repeatsAgainstVerbatim(own, all) {
  if (own[0].harness === 'verbatim') return undefined;
  const verbatim = new Map(under('verbatim', all).map((episode) => [episode.cluster, episode]));
  const pairs = own.map((episode) => ({ cluster: episode.cluster, a: verbatim.get(episode.cluster), b: episode }));
  return differencesOf(pairs, MEASURES).exactRepeat;
}

function againstRandom(episodes, measures) {
  const pairs = episodes.map((episode) => ({ cluster: episode.cluster, a: randomRow(episode), b: episode }));
  return differencesOf(pairs, measures);
}

/** For each game, "better" or "worse" where the paired difference in its own measure of progress is clear. */
function progressVerdicts(episodes) {
  const verdicts = [];
  for (const [game, own] of groupBy(episodes, (episode) => episode.game)) {
    const [measure] = progressMeasure(own[0]);
    const { clear, mean } = againstRandom(own, [measure])[measure.name];
    const isBetter = own[0].play.measure.lowerIsBetter ? mean < 0 : mean > 0;
    if (clear) verdicts.push(`${isBetter ? 'better' : 'worse'} in ${game}`);
  }
  return verdicts.join(', ') || 'no clear difference';
}

/** A row for each harness, and a column for each model. `cellOf` gets the cell's episodes, and all of its model's. */
function harnessTable(models, unit, cellOf) {
  const harnesses = unique(models[0][1].map(({ harness }) => harness));
  const rows = harnesses.map((name) => [
    `\`${name}\``,
    ...models.map(([, episodes]) => cellOf(under(name, episodes), episodes)),
  ]);
  return markdownTable([['Harness', 'text'], ...models.map(([name]) => [name, unit])], rows);
}

function randomTable(episodes) {
  const starts = [...groupBy(episodes, ({ cluster }) => cluster).values()].map(([first]) => randomRow(first));
  const { legalMoves, won } = estimatesOf(starts, MEASURES);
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
  const panels = models.map(([model, episodes], index) => {
    const entries = [...groupBy(episodes, ({ harness }) => harness)].map(([label, own]) => ({
      label,
      estimate: againstRandom(own, MEASURES)[measure],
    }));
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
  const models = byModel(episodes);
  return {
    tables: {
      'random-player': randomTable(episodes),
      won: harnessTable(models, 'points', (own) => againstRandom(own, MEASURES).won),
      progress: harnessTable(models, 'text', progressVerdicts),
      repeats: harnessTable(models, 'share', (own) => estimatesOf(own, MEASURES).exactRepeat),
      'repeats-against-verbatim': harnessTable(models, 'points', repeatsAgainstVerbatim),
    },
    figures: { play: figureOf(models) },
  };
}
