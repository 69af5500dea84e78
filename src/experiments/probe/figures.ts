/** The probe's figures. Beside them stand the games study's numbers or, for a user's items, the tool-call study's. */

import { mean } from '../../core/lists.ts';
import { signed } from '../../core/text.ts';
import { shortNames } from '../../report/names.ts';
import { type Cloud, intervals, scatter } from '../../report/page/charts.ts';
import { besidePublished, type Figure } from '../../report/page/figure.ts';
import { gamesStudy, toolCallStudy } from '../published.ts';
import type { StoredRun } from '../runs.ts';
import type { Gains, ProbeSummary, Stratum } from './analysis.ts';
import { curveFigures } from './curve-tables.ts';
import type { Pair } from './pairs.ts';
import { readStrata } from './strata.ts';
import { stratumId } from './tables.ts';

const MOST_POINTS = 700;

const onlyIf = (comparable: boolean, rows: string[][]): string[][] => (comparable ? rows : []);

function gainFigures(stratum: Stratum, short: (name: string) => string): Figure[] {
  const { pooled, byModel, byFailure, format, proposed, byGame } = stratum;
  const items = 'items' in byGame;
  const comparable = format === 'chat' && !proposed && !items;
  const models = Object.entries(byModel).map(([name, gains]): [string, Gains] => [short(name), gains]);
  const rows = models.length > 1 ? [...models, ['pooled', pooled] as [string, Gains]] : models;
  const last = (index: number, value: number): number | undefined =>
    comparable && index === rows.length - 1 ? value : undefined;
  const theirs = items
    ? [besidePublished('G', pooled.gain, 'nats', `${signed(toolCallStudy.gain)} ${toolCallStudy.gainRestsOn}`)]
    : onlyIf(comparable, [
        besidePublished(
          'G per token',
          pooled.gainPerToken,
          'nats',
          `${signed(gamesStudy.gainPerToken)} ${gamesStudy.gainRestsOn}`,
        ),
        besidePublished('G below zero', pooled.shareNegative, 'share', gamesStudy.shareNegative),
      ]);
  return [
    {
      table: 'gain',
      caption:
        'Corrective gain for each model, with 95% intervals. Left of zero, the record of a failure made the failed move more likely.',
      chart: intervals(
        rows.map(([label, gains], index) => ({
          label,
          estimate: gains.gainPerToken,
          published: last(index, gamesStudy.gainPerToken),
        })),
        'G per token, nats',
      ),
      beside: theirs,
    },
    {
      table: 'split',
      caption:
        "What raised the failed move's probability: its string standing in the context (Δcopy), or being told that it failed (Δsem).",
      chart: intervals(
        rows.flatMap(([label, gains], index) => [
          { label, series: 'Δcopy', estimate: gains.copyPerToken, published: last(index, gamesStudy.copyPerToken) },
          { label, series: 'Δsem', estimate: gains.semPerToken, published: last(index, gamesStudy.semPerToken) },
        ]),
        'change per token, nats',
      ),
      beside: items
        ? [
            besidePublished('Δcopy', pooled.copy, 'nats', signed(toolCallStudy.copy)),
            besidePublished('Δsem', pooled.sem, 'nats', signed(toolCallStudy.sem)),
          ]
        : onlyIf(comparable, [
            besidePublished('Δcopy per token', pooled.copyPerToken, 'nats', signed(gamesStudy.copyPerToken)),
            besidePublished('Δsem per token', pooled.semPerToken, 'nats', signed(gamesStudy.semPerToken)),
          ]),
    },
    {
      table: 'failures',
      caption: 'Corrective gain after an illegal move, and after a legal one that loses and is taken back.',
      chart: intervals(
        Object.entries(byFailure).map(([name, { gainPerToken }]) => ({
          label: short(name.replace(/^\w+(, )?/, '')) || 'all',
          series: name.split(',')[0],
          estimate: gainPerToken,
        })),
        'G per token, nats',
      ),
      beside: onlyIf(comparable, [
        besidePublished(
          'G per token, illegal',
          byFailure.illegal?.gainPerToken,
          'nats',
          signed(gamesStudy.gainPerTokenOfIllegal),
        ),
        besidePublished(
          'G per token, losing',
          byFailure.losing?.gainPerToken,
          'nats',
          signed(gamesStudy.gainPerTokenOfLosing),
        ),
      ]),
    },
  ];
}

function flatteningFigure({ remedies, format, byGame }: Stratum, pairs: Pair[]): Figure[] {
  const shown = remedies.filter(({ condition, slope }) => slope && (condition === 'fail' || condition === 'abstract'));
  const clouds = shown.map(({ condition, slope }): Cloud => {
    const all = pairs
      .map(({ failed }) => ({ x: failed.pre, y: failed[condition] }))
      .filter(({ x, y }) => !Number.isNaN(x + y));
    const every = Math.ceil(all.length / MOST_POINTS);
    const centre = { x: mean(all.map(({ x }) => x)), y: mean(all.map(({ y }) => y)) };
    return {
      series: `${condition}, slope ${signed(slope?.mean ?? 0)}`,
      points: all.filter((_, index) => index % every === 0),
      slope: slope?.mean ?? 0,
      centre,
    };
  });
  if (clouds.length === 0) return [];
  return [
    {
      table: 'flattening',
      caption: `The failed move after its record, against its prior. Above the dashed line it became more likely; a flat line means that the record decides and the prior does not. At most ${MOST_POINTS} points of each are drawn.`,
      chart: scatter(clouds, ['L(pre), nats', 'L(record), nats']),
      beside: onlyIf(
        !('items' in byGame),
        shown.map(({ condition, slope }) =>
          besidePublished(
            `slope, ${condition}`,
            slope,
            'number',
            gamesStudy.slopes[format]?.[condition] ?? 'none in this format',
          ),
        ),
      ),
    },
  ];
}

function stratumFigures(stratum: Stratum, pairs: Pair[]): Figure[] {
  const { remedies, ladder, byModel } = stratum;
  const short = shortNames(Object.keys(byModel));
  const stages = (ladder?.stages ?? []).flatMap(({ model, gain, copy, sem }) =>
    Object.entries({ G: gain, Δcopy: copy, Δsem: sem }).map(([series, estimate]) => ({
      label: short(model),
      series,
      estimate,
    })),
  );
  const figures: Figure[] = [
    ...gainFigures(stratum, short),
    ...flatteningFigure(stratum, pairs),
    ...curveFigures(stratum),
    {
      table: 'in-prefix',
      caption: 'Corrective gain where the failed move had been played earlier in the transcript, and where it had not.',
      chart: intervals(
        Object.entries(stratum.byInPrefix).map(([name, { gain }]) => ({
          label: name.replace(/^\w+(, )?/, '') || 'all',
          series: name.startsWith('true') ? 'in prefix' : 'not in prefix',
          estimate: gain,
        })),
        'G, nats',
      ),
    },
    {
      table: 'ladder',
      caption: 'Each stage of training on the same items, from the top down.',
      chart: intervals(stages, 'nats'),
    },
    {
      table: 'remedies',
      caption:
        'Each record against the plain one. Left of zero, the failed move is less likely than after the move and its error. The study does not say whether its figures are per token, so they are not set beside these.',
      chart: intervals(
        remedies.flatMap(({ condition: label, againstFail, againstFailPerToken }) => [
          { label, series: 'whole move', estimate: againstFail },
          { label, series: 'per token', estimate: againstFailPerToken },
        ]),
        'L(record) − L(fail), nats',
      ),
    },
  ];
  return figures.map((figure) => ({ ...figure, table: `${stratumId(stratum)}-${figure.table}` }));
}

export function probeFigures({ strata }: ProbeSummary, runs: StoredRun[]): Figure[] {
  const paired = readStrata(runs).strata;
  return strata.flatMap((stratum, index) => stratumFigures(stratum, paired[index].shared));
}
