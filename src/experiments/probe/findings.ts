/** What a probe found, in single sentences. Each follows the verdict of the estimate that it quotes. */
import { listInWords, plural } from '../../core/text.ts';
import { shortModel } from '../../report/names.ts';
import { amountOf, bySign, estimateInFull, estimateInWords } from '../../report/table.ts';
import type { Estimate } from '../../stats/estimate.ts';
import type { ConditionResult, ProbeSummary, Stratum } from './analysis.ts';

const MOST_QUOTED = 3;

/** `gain` is G, which is below zero where the move became more likely. */
function effectOf({ clear, mean, method }: Estimate, move: string): string {
  if (clear) return `made ${move} ${mean < 0 ? 'more' : 'less'} likely`;
  return method === 'none' ? 'cannot be judged yet' : `had no clear effect on ${move}`;
}

function whereOf({ format, proposed }: Stratum): string {
  return proposed ? `the models' own proposals in the ${format} format` : `the ${format} format`;
}

function gainSentence(stratum: Stratum, alone: boolean): string[] {
  const { gain } = stratum.pooled;
  const models = Object.keys(stratum.byModel);
  if (!gain) return [];
  const who = models.length > 1 ? `Over ${plural(models.length, 'model')}` : `For ${shortModel(models[0])}`;
  const cluster = 'items' in stratum.byGame ? 'task' : 'position';
  return [
    `${who}${alone ? '' : `, on ${whereOf(stratum)}`}, the record of a failure ${effectOf(gain, 'the failed move')}: its corrective gain G is ${estimateInFull(gain, 'nats', cluster)}.`,
  ];
}

function otherStrata(strata: Stratum[]): string[] {
  const parts = strata.flatMap((each) =>
    each.pooled.gain ? [`${estimateInWords(each.pooled.gain, 'nats')} on ${whereOf(each)}`] : [],
  );
  return parts.length > 0 ? [`G is ${listInWords(parts)}.`] : [];
}

function greedySentence({ pooled: { greedyBefore, greedyAfter }, greedyChange: change }: Stratum): string[] {
  if (!greedyBefore || !greedyAfter || !change) return [];
  const verdict = change.clear ? `a clear ${change.mean > 0 ? 'rise' : 'fall'}` : 'no clear change';
  return [
    `Greedy decoding would write the failed move ${amountOf(greedyBefore, 'share')} of the time before its record and ${amountOf(greedyAfter, 'share')} after, which is ${verdict}.`,
  ];
}

function sortedRemedies(remedies: ConditionResult[]): string[] {
  const { below, above, unclear } = bySign(remedies.map(({ condition, againstFail }) => [condition, againstFail]));
  const parts = [
    below.length > 0 && `${listInWords(below)} made the failed move clearly less likely`,
    above.length > 0 && `${listInWords(above)} made ${below.length > 0 ? 'it' : 'the failed move'} clearly more likely`,
    unclear.length > 0 && `${listInWords(unclear)} made no clear difference`,
  ].filter((part) => part !== false);
  return parts.length > 0 ? [`Against the plain record, ${parts.join('; ')}.`] : [];
}

function variantSentence({ remedies }: Stratum): string[] {
  const added = remedies.filter((remedy) => remedy.added && remedy.againstFail);
  if (added.length === 0 || added.length > MOST_QUOTED) return sortedRemedies(added);
  const parts = added.map(({ condition, againstFail }) => {
    const change = againstFail as Estimate;
    const words = change.clear
      ? `made the failed move ${change.mean < 0 ? 'less' : 'more'} likely`
      : change.method === 'none'
        ? 'cannot be judged yet'
        : 'made no clear difference';
    return `"${condition}" ${words}, at ${estimateInWords(change, 'nats')}`;
  });
  return [`Against the plain record, ${parts.join('; ')}.`];
}

function doseSentence({ dose }: Stratum): string[] {
  const first = dose?.[0];
  const last = dose?.at(-1);
  if (!first?.probability || !last?.probability || !last.gainChange || last.gainChange.method === 'none') return [];
  const { clear, mean } = last.gainChange;
  const verdict = clear
    ? `More records made the failed move ${mean < 0 ? 'more' : 'less'} likely`
    : 'More records made no clear difference';
  return [
    `${verdict}: its mean probability is ${amountOf(first.probability, 'share')} after one and ${amountOf(last.probability, 'share')} after ${last.at}, and G moves by ${estimateInWords(last.gainChange, 'nats')}.`,
  ];
}

function distanceSentence({ distance }: Stratum): string[] {
  const last = distance?.findLast(({ gain, gainChange }) => gain && gainChange && gain.method !== 'none');
  if (!last?.gain || !last.gainChange) return [];
  const { clear, mean } = last.gainChange;
  const verdict = clear ? `clearly ${mean > 0 ? 'higher' : 'lower'} than` : 'not clearly different from that';
  return [
    `${plural(last.at, 'legal turn')} later, on the ${last.gain.n} of ${distance?.[0].gain?.n} items where it still fails, the record ${effectOf(last.gain, 'the failed move')}: G is ${estimateInWords(last.gain, 'nats')}, which is ${verdict} right after it.`,
  ];
}

function prefixSentence({ byInPrefix }: Stratum): string[] {
  const fresh = byInPrefix.false?.gain;
  const seen = byInPrefix.true?.gain;
  if (!fresh || !seen) return [];
  return [
    `G is ${estimateInWords(fresh, 'nats')} where the failed move is new to the transcript, and ${estimateInWords(seen, 'nats')} where it had already been played.`,
  ];
}

function ladderSentence({ ladder }: Stratum): string[] {
  if (!ladder) return [];
  const { below, above } = bySign(ladder.steps.map(({ to, gain }) => [shortModel(to), gain]));
  const parts = [
    above.length > 0 && `rose clearly at the step to ${listInWords(above)}`,
    below.length > 0 && `fell clearly at the step to ${listInWords(below)}`,
  ].filter((part) => part !== false);
  return [
    parts.length > 0 ? `Along the ladder, G ${parts.join(', and ')}.` : 'No step of the ladder clearly changed G.',
  ];
}

export function probeFindings({ strata, records }: ProbeSummary): string[] {
  const [first, ...others] = strata;
  if (records === 0) return ['Nothing has been scored yet.'];
  if (!Object.values(first.byModel).some(({ gain }) => gain))
    return ['G needs the conditions pre and fail, which the same command adds if it is run with them.'];
  if (first.pooled.gain?.method === 'none') return gainSentence(first, others.length === 0);
  const asked = [
    ...variantSentence(first),
    ...ladderSentence(first),
    ...doseSentence(first),
    ...distanceSentence(first),
  ];
  return [
    ...gainSentence(first, others.length === 0),
    ...asked,
    ...otherStrata(others),
    ...prefixSentence(first),
    ...greedySentence(first),
    ...sortedRemedies(first.remedies.filter(({ added }) => !added)),
  ];
}
