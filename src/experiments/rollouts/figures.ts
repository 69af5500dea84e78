/** Free play's figures. The published numbers are the games study's. */

import { intervals } from '../../report/page/charts.ts';
import { besidePublished, type Figure } from '../../report/page/figure.ts';
import { gamesStudy } from '../published.ts';
import type { RolloutStratum, RolloutSummary } from './analysis.ts';
import { RANDOM_PLAYER } from './play-tables.ts';
import { rolloutId } from './tables.ts';

function publishedRepeats(harness: string): string {
  const rate = gamesStudy.exactRepeats[harness];
  if (rate !== undefined) return `${rate}%`;
  return ['ban', 'abstract-ban'].includes(harness) ? gamesStudy.exactRepeatsUnderBans : 'not in the study';
}

function freePlayFigure(stratum: RolloutStratum): Figure {
  const results = Object.entries(stratum.harnesses);
  return {
    table: `${rolloutId(stratum)}-repeats`,
    caption:
      'Free play under each harness: the share of failed replies that repeat an earlier one, and the share of all replies that were rejected.',
    chart: intervals(
      results.flatMap(([label, { exactRepeat, illegal }]) => [
        { label, series: 'exact repeats', estimate: exactRepeat, published: gamesStudy.exactRepeats[label] },
        {
          label,
          series: 'illegal',
          estimate: illegal,
          published: gamesStudy.illegal[label],
        },
      ]),
      '%',
      { scale: 100 },
    ),
    beside: results.map(([name, { exactRepeat }]) =>
      besidePublished(`exact repeats, ${name}`, exactRepeat, 'share', publishedRepeats(name)),
    ),
  };
}

function playFigures(stratum: RolloutStratum): Figure[] {
  const { harnesses, randomPlayer, progress } = stratum;
  const legal = Object.entries(harnesses).map(([label, { legalMoves }]) => ({ label, estimate: legalMoves }));
  return [
    {
      table: `${rolloutId(stratum)}-play`,
      caption: 'Legal moves an episode under each harness, and for a player that picks any legal move.',
      chart: intervals([...legal, { label: RANDOM_PLAYER, estimate: randomPlayer.legalMoves }], 'legal moves'),
    },
    ...progress.map((game) => ({
      table: `${rolloutId(stratum)}-progress-${game.game}`,
      caption: `Each harness less the random player, on the same seeds. ${game.lowerIsBetter ? 'Left' : 'Right'} of zero, the model plays better.`,
      chart: intervals(
        Object.entries(game.harnesses).map(([label, { againstRandom }]) => ({ label, estimate: againstRandom })),
        `${game.name}, less the random player's`,
      ),
    })),
  ];
}

export function rolloutFigures({ strata }: RolloutSummary): Figure[] {
  return strata.flatMap((stratum) => [freePlayFigure(stratum), ...playFigures(stratum)]);
}
