/** What free play found, in single sentences. Each follows the verdicts of the estimates behind it. */
import { capitalized, listInWords } from '../../core/text.ts';
import { amountOf, bySign, estimateInFull, estimateInWords, type Unit } from '../../report/table.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { MOSTLY_UNREADABLE } from '../rows.ts';
import type { Measures, RolloutStratum, RolloutSummary } from './analysis.ts';
import { describeStratum } from './tables.ts';

function repeatSentence(stratum: RolloutStratum, alone: boolean): string[] {
  const { replies, harnesses, baseline } = stratum;
  const where = alone ? '' : ` (${describeStratum(stratum)})`;
  if (replies.mostlyUnreadable)
    return [
      `Most replies are unreadable${where}: ${replies.unreadable} of ${replies.attempts}, so no repeat rate says anything of play.`,
    ];
  const rate = harnesses[baseline]?.exactRepeat;
  if (!rate) return harnesses[baseline] ? [`No reply failed under ${baseline}${where}, so none was repeated.`] : [];
  return [
    `Under ${baseline}${where}, the share of failed replies that repeated an earlier one was ${estimateInFull(rate, 'share', 'seed')}.`,
  ];
}

const MOST_QUOTED = 3;

function contrastSentence(
  { contrasts, baseline }: RolloutStratum,
  measure: keyof Measures,
  unit: Unit,
  what: string,
): string[] {
  const paired = new Map(
    contrasts.filter(({ against }) => against === baseline).map((each) => [each.harness, each[measure]]),
  );
  const { below, above, unclear } = bySign([...paired]);
  const clear = below.length + above.length;
  const withheld = [...paired].filter(([, estimate]) => estimate?.withheld).map(([name]) => name);
  if (clear === 0 && withheld.length === 0)
    return unclear.length > 0 ? [`No harness gave clearly more or fewer ${what} than ${baseline}.`] : [];
  const sizes = (names: string[]): string =>
    clear > MOST_QUOTED
      ? ''
      : `, at ${listInWords(names.map((name) => estimateInWords(paired.get(name) as Estimate, unit)))}`;
  const parts = [
    below.length > 0 && `${listInWords(below)} gave clearly fewer ${what}${sizes(below)}`,
    above.length > 0 && `${listInWords(above)} gave clearly more ${what}${sizes(above)}`,
    unclear.length > 0 && `${listInWords(unclear)} made no clear difference`,
    withheld.length > 0 && `${listInWords(withheld)} cannot be judged on ${what}, as ${MOSTLY_UNREADABLE}`,
  ].filter((part) => part !== false);
  return [`Against ${baseline}, ${parts.join('; ')}.`];
}

function progressSentence({ progress }: RolloutStratum): string[] {
  const better: string[] = [];
  const worse: string[] = [];
  let judged = 0;
  for (const { game, lowerIsBetter, harnesses } of progress) {
    const entries = Object.entries(harnesses).map(([name, each]): [string, Estimate | undefined] => [
      name,
      each.againstRandom,
    ]);
    const { below, above } = bySign(entries);
    const under = (names: string[]): string[] =>
      names.length === 0
        ? []
        : [
            `in ${game} under ${names.length > 1 && names.length === entries.length ? 'every harness' : listInWords(names)}`,
          ];
    better.push(...under(lowerIsBetter ? below : above));
    worse.push(...under(lowerIsBetter ? above : below));
    judged += entries.filter(([, estimate]) => estimate && estimate.method !== 'none' && !estimate.withheld).length;
  }
  if (judged === 0) return [];
  const first =
    better.length > 0
      ? `clearly better than a random player ${better.join(', and ')}`
      : 'nowhere clearly better than a random player';
  return [
    `By each game's own measure of progress, the model played ${first}${worse.length > 0 ? `; it was clearly worse ${worse.join(', and ')}` : ''}.`,
  ];
}

function outcomeSentence({ harnesses, baseline, randomPlayer, againstRandom }: RolloutStratum): string[] {
  const own = harnesses[baseline]?.won;
  const difference = againstRandom[baseline]?.won;
  if (!own || !difference || difference.withheld || !randomPlayer.won) return [];
  return [
    `Under ${baseline} it won or solved ${amountOf(own, 'share')} of episodes, and the random player ${amountOf(randomPlayer.won, 'share')}, which is ${difference.clear ? 'a' : 'no'} clear difference.`,
  ];
}

function otherStrata(strata: RolloutStratum[]): string[] {
  const parts = strata.flatMap((stratum) => {
    const rate = stratum.harnesses[stratum.baseline]?.exactRepeat;
    if (stratum.replies.mostlyUnreadable) return [`with ${describeStratum(stratum)}, most replies are unreadable`];
    return rate
      ? [`with ${describeStratum(stratum)}, ${stratum.baseline} gave ${estimateInWords(rate, 'share')} repeats`]
      : [];
  });
  return parts.length > 0 ? [`${capitalized(parts.join('; '))}.`] : [];
}

export function rolloutFindings({ strata }: RolloutSummary): string[] {
  const [first, ...others] = strata;
  if (!first) return ['No episode has been played yet.'];
  if (first.harnesses[first.baseline]?.illegal?.method === 'none')
    return [...repeatSentence(first, others.length === 0), 'One start is too few for any verdict.'];
  return [
    ...repeatSentence(first, others.length === 0),
    ...(first.replies.mostlyUnreadable ? [] : contrastSentence(first, 'exactRepeat', 'points', 'repeats')),
    ...contrastSentence(first, 'legalMoves', 'change', 'legal moves'),
    ...progressSentence(first),
    ...otherStrata(others),
    ...outcomeSentence(first),
  ];
}
