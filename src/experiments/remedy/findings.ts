/** What a search found, in single sentences, and the lines to copy. */
import { listInWords, plural } from '../../core/text.ts';
import { amountOf, estimateInWords, formatNumber, type Unit } from '../../report/table.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { holdsText } from '../../store/outputs.ts';
import type { ModelRemedies, RemedySummary, Winner } from './analysis.ts';

function fromTo({ plain, own, confirmed }: Winner, measure: string): string | undefined {
  const before = plain[measure];
  const after = own[measure];
  const change = confirmed[measure];
  if (!before || !after || !change) return undefined;
  return `from ${amountOf(before, 'share')} to ${amountOf(after, 'share')}, a change of ${estimateInWords(change, 'points')}`;
}

function verdictSentence(best: Winner, kind: string, cases: string): string {
  const { name, verdict, because, testedBy, harms } = best;
  if (because) return `The search cannot tell whether its best ${kind}, ${name}, helps, as ${because} in free play.`;
  const repeats = testedBy === 'greedyRepeat' ? `on fresh ${cases}, greedy repeats` : 'in fresh free play, repeats';
  const change = fromTo(best, testedBy);
  const forced = best.constrainsDecoder ? ', as it cannot write the failed move' : '';
  const evidence = change ? `${repeats} went ${change}${forced}` : 'no fresh reply failed, so none could be repeated';
  if (verdict === 'confirmed') return `The best ${kind} is ${name}, and it is confirmed: ${evidence}.`;
  if (verdict === 'harmful')
    return `The best ${kind}, ${name}, is no remedy, since it ${listInWords(harms)}; ${evidence}.`;
  return `The best ${kind}, ${name}, is not confirmed: ${evidence}.`;
}

function changeIn(what: string, change: Estimate, unit: Unit): string {
  if (change.withheld) return `${what} that cannot be judged, as ${change.withheld}`;
  const verdict = change.clear ? `clearly ${change.mean > 0 ? 'more' : 'fewer'}` : 'no clear change in';
  return `${verdict} ${what}, at ${estimateInWords(change, unit)}`;
}

/** A cut in the probe need not show in play, so play is always spoken of. */
function playSentence({ name, confirmed, testedBy, setbacks }: Winner): string[] {
  const { samePositionRepeat: repeats, legalMoves } = confirmed;
  if (legalMoves?.withheld) return [];
  const parts: string[] = [];
  if (repeats && testedBy === 'greedyRepeat') parts.push(changeIn('repeats', repeats, 'points'));
  if (legalMoves) parts.push(changeIn('legal moves an episode', legalMoves, 'change'));
  const worse = setbacks.length > 0 ? `, but its progress was clearly worse in ${listInWords(setbacks)}` : '';
  return parts.length > 0 ? [`In free play, ${name} gave ${parts.join(', and ')}${worse}.`] : [];
}

function findingsOf({ on, unfinished, candidates, bestWording, bestConstrained }: ModelRemedies): string[] {
  if (unfinished) return [`The search is not finished, so it has no answer yet: it is at the stage ${unfinished}.`];
  const cases = on === 'items' ? 'items' : 'positions';
  const sentences: string[] = [];
  if (![bestWording, bestConstrained].some((best) => best?.verdict === 'confirmed' || best?.because))
    sentences.push(`Nothing beats the plain record: none of ${plural(candidates.length, 'candidate')} was confirmed.`);
  if (bestWording) sentences.push(verdictSentence(bestWording, 'wording', cases), ...playSentence(bestWording));
  if (bestConstrained)
    sentences.push(verdictSentence(bestConstrained, 'constrained decoder', cases), ...playSentence(bestConstrained));
  return sentences;
}

/** With several models, each has its first sentence before any has its second. */
export function remedyFindings({ models }: RemedySummary): string[] {
  if (models.length === 0) return ['Nothing has been tried yet.'];
  if (models.length === 1) return findingsOf(models[0]);
  const named = models.map((each) => findingsOf(each).map((sentence) => `[${each.model}] ${sentence}`));
  return [...named.map(([first]) => first), ...named.flatMap(([, ...others]) => others)];
}

function costOf({ own, plain }: Winner): string {
  const [measure, what] = own.recordTokens ? ['recordTokens', 'for a failure'] : ['inputTokens', 'in for each reply'];
  const ours = own[measure];
  const theirs = plain[measure];
  if (!ours || !theirs) return 'Its tokens were not counted.';
  const whole = ({ mean }: Estimate): string => formatNumber(Math.round(mean), 'count');
  return `It takes ${whole(ours)} tokens ${what}, and the plain record ${whole(theirs)}.`;
}

const indented = (text: string): string[] =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => `    ${line}`);

function listingOf(best: Winner, heading: string): string[] {
  return [
    `== ${heading}: ${best.name} (${best.verdict})`,
    costOf(best),
    'After a failure, the context gains:',
    ...indented(best.example || '(nothing)'),
    holdsText(best.file, best.variant) ? `${best.file} holds:` : `Save this as ${best.file}:`,
    ...indented(best.variant),
    'To see it beside the plain record:',
    ...indented(best.command),
    '',
  ];
}

export function remedyListing({ models }: RemedySummary): string[] {
  const lines: string[] = [];
  for (const { model, unfinished, bestWording, bestConstrained } of models) {
    if (unfinished) continue;
    const whose = models.length > 1 ? ` for ${model}` : '';
    if (bestWording) lines.push(...listingOf(bestWording, `The best wording${whose}`));
    if (bestConstrained) lines.push(...listingOf(bestConstrained, `The best constrained decoder${whose}`));
  }
  return lines.slice(0, -1);
}
