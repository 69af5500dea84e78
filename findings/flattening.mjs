// Question 1: does a record flatten the failed move? The same records show whether a remedy carries over.
import { mean } from '../dist/src/core/lists.js';
import { conditionResultOf, gainsOf } from '../dist/src/experiments/probe/analysis.js';
import { readStrata } from '../dist/src/experiments/probe/strata.js';
import { gamesStudy } from '../dist/src/experiments/published.js';
import { scatter } from '../dist/src/report/page/charts.js';
import { meanOver, RATE } from '../dist/src/stats/estimate.js';
import { slopeOf } from '../dist/src/stats/regression.js';
import { byModel, inPanels, markdownTable } from './common.mjs';

const UNLIKELY = Math.log(0.1);

const isOwnError = ({ source }) => source === 'proposed';
const isUnlikely = (pair) => !isOwnError(pair) && pair.failed.pre < UNLIKELY;

export function pairsIn(runs) {
  return readStrata(runs).strata.flatMap(({ all }) => all);
}

/** Where a model's own error is the very slip that was planted at that position, the move counts once. */
export function distinctFailures(pairs) {
  return [...new Map(pairs.map((pair) => [`${pair.cluster} ${pair.entry.failed}`, pair])).values()];
}

const pointOf = ({ cluster, failed }) => ({ cluster, x: failed.pre, y: failed.fail });

function changeTable(models, isWanted) {
  const rows = models.map(([name, all]) => {
    const pairs = all.filter(isWanted);
    const { gain, greedyBefore, greedyAfter } = gainsOf(pairs);
    const probability = (condition) => meanOver(pairs, ({ failed }) => Math.exp(failed[condition]), RATE).mean;
    return [name, gain.clusters, gain, probability('pre'), probability('fail'), greedyBefore.mean, greedyAfter];
  });
  const columns = [
    ['Model', 'text'],
    ['Positions', 'count'],
    ['G', 'nats'],
    ['Chance before', 'share'],
    ['Chance after', 'share'],
    ['Greedy before', 'share'],
    ['Greedy after', 'share'],
  ];
  return markdownTable(columns, rows);
}

function slopeTable(models) {
  const rows = models.map(([name, pairs]) => {
    const failures = distinctFailures(pairs);
    const slope = slopeOf(failures.map(pointOf));
    const ofNeutral = slopeOf(failures.map((pair) => ({ ...pointOf(pair), y: pair.failed.neutral })));
    const { correctChange } = conditionResultOf(failures, 'fail');
    return [name, slope.clusters, slope, slope.high < 1 ? 'yes' : 'not clearly', ofNeutral, correctChange];
  });
  const columns = [
    ['Model', 'text'],
    ['Positions', 'count'],
    ['Slope after `fail`', 'number'],
    ['Flattens', 'text'],
    ['Slope after `neutral`', 'number'],
    ['Correct move against no record, nats', 'nats'],
  ];
  return markdownTable(columns, rows);
}

/** As the games study measured it: on every planted slip, likely or not, and per token. */
function publishedTable(models) {
  const slips = models.map(([name, pairs]) => [name, pairs.filter((pair) => !isOwnError(pair))]);
  const rows = [...slips, ['Pooled', slips.flatMap(([, pairs]) => pairs)]].map(([name, pairs]) => {
    const { gainPerToken, copyPerToken, semPerToken } = gainsOf(pairs);
    return [name, gainPerToken, copyPerToken, semPerToken];
  });
  rows.push(['Published, eight models', gamesStudy.gainPerToken, gamesStudy.copyPerToken, gamesStudy.semPerToken]);
  const columns = [
    ['Model', 'text'],
    ['G per token', 'nats'],
    ['Δcopy per token', 'nats'],
    ['Δsem per token', 'nats'],
  ];
  return markdownTable(columns, rows);
}

function panelOf(pairs) {
  const failures = distinctFailures(pairs);
  const points = failures.map(pointOf);
  // One line is fitted to all of a model's failures, so both kinds are given the same one.
  const fit = {
    slope: slopeOf(points).mean,
    centre: { x: mean(points.map(({ x }) => x)), y: mean(points.map(({ y }) => y)) },
  };
  const clouds = [
    { series: "the model's own error", points: failures.filter(isOwnError).map(pointOf), ...fit },
    { series: 'a planted slip', points: failures.filter((pair) => !isOwnError(pair)).map(pointOf), ...fit },
  ];
  const chart = scatter(clouds, ['log-probability before', 'after its record']);
  const [noChange, dots, line] = chart.layer;
  const { x, y } = line.encoding;
  return {
    ...chart,
    layer: [
      noChange,
      { ...dots, mark: { ...dots.mark, size: 26, opacity: 0.65 } },
      { ...line, mark: { type: 'line', color: '#222', strokeWidth: 1.5 }, encoding: { x, y } },
    ],
  };
}

export function flattening(runsOf) {
  const models = byModel(pairsIn(runsOf('flattening')));
  const panels = models.map(([name, pairs]) => [name, panelOf(pairs)]);
  return {
    tables: {
      slopes: slopeTable(models),
      unlikely: changeTable(models, isUnlikely),
      'own-errors': changeTable(models, isOwnError),
      published: publishedTable(models),
    },
    figures: { flattening: inPanels(panels, 3, { width: 210, height: 180 }) },
  };
}
