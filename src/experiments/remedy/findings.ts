/** What a search found, in single sentences, and the lines to copy. */
import { inTurns, present } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import { amountOf, estimateInWords, formatNumber, type Unit } from '../../report/table.ts';
import { doubtAbout, verdictOn } from '../../report/verdicts.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { holdsText } from '../../store/outputs.ts';
import type { ModelRemedies, RemedySummary, Winner } from './analysis.ts';
import { taskFindings } from './task-report.ts';

function verdictSentence(best: Winner, kind: string, cases: string): string {
  const { name, verdict, because, testedBy, harms } = best;
  if (because) return `The search cannot tell whether its best ${kind}, ${name}, helps, as ${because} in free play.`;
  const repeats = testedBy === 'greedyRepeat' ? `on fresh ${cases}, greedy repeats` : 'in fresh free play, repeats';
  const [before, after, change] = [best.plain, best.own, best.confirmed].map((estimates) => estimates[testedBy]);
  const forced = best.constrainsDecoder ? ', as it cannot write the failed move' : '';
  const evidence =
    before && after && change
      ? `${repeats} went from ${amountOf(before, 'share')} to ${amountOf(after, 'share')}, a change of ${estimateInWords(change, 'points')}${forced}`
      : 'no fresh reply failed, so none could be repeated';
  if (verdict === 'confirmed') return `The best ${kind} is ${name}, and it is confirmed: ${evidence}.`;
  if (verdict === 'harmful')
    return `The best ${kind}, ${name}, is no remedy, since it ${listInWords(harms)}; ${evidence}.`;
  return `The best ${kind}, ${name}, is not confirmed: ${evidence}.`;
}

function changeInWords(what: string, change: Estimate | undefined, unit: Unit): string | undefined {
  if (!change) return undefined;
  const verdict = verdictOn(change, ['clearly fewer', 'clearly more', 'no clear change in']);
  return doubtAbout(change) ? `${what} that ${verdict}` : `${verdict} ${what}, at ${estimateInWords(change, unit)}`;
}

/** A cut in the probe need not show in play, so play is always spoken of. */
function playSentence({ name, because, confirmed, testedBy, setbacks }: Winner): string | undefined {
  const parts = present([
    testedBy === 'greedyRepeat' && changeInWords('repeats', confirmed.samePositionRepeat, 'points'),
    changeInWords('legal moves an episode', confirmed.legalMoves, 'change'),
  ]);
  const worse = setbacks.length > 0 ? `, but its progress was clearly worse in ${listInWords(setbacks)}` : '';
  return parts.length > 0 && !because ? `In free play, ${name} gave ${parts.join(', and ')}${worse}.` : undefined;
}

function findingsOf(found: ModelRemedies): string[] {
  const { on, unfinished, candidates, bestWording, bestConstrained } = found;
  if (unfinished) return [`The search is not finished, so it has no answer yet: it is at the stage ${unfinished}.`];
  if (on === 'tool tasks') return taskFindings(found);
  const cases = on === 'items' ? 'items' : 'positions';
  const about = (best: Winner | undefined, kind: string): (string | undefined)[] =>
    best ? [verdictSentence(best, kind, cases), playSentence(best)] : [];
  return present([
    ![bestWording, bestConstrained].some((best) => best?.verdict === 'confirmed' || best?.because) &&
      `Nothing beats the plain trace: none of ${plural(candidates.length, 'remedy', 'remedies')} was confirmed.`,
    ...about(bestWording, 'wording'),
    ...about(bestConstrained, 'constrained decoder'),
  ]);
}

export function remedyFindings({ models }: RemedySummary): string[] {
  if (models.length === 0) return ['Nothing has been tried yet.'];
  if (models.length === 1) return findingsOf(models[0]);
  return inTurns(models.map((each) => findingsOf(each).map((sentence) => `[${each.model}] ${sentence}`)));
}

function costOf({ own, plain }: Winner): string {
  const costs = { recordTokens: 'for a failure', tokens: 'a task', inputTokens: 'in for each reply' };
  const [measure, what] = Object.entries(costs).find(([name]) => own[name]) ?? ['', ''];
  const ours = own[measure];
  const theirs = plain[measure];
  if (!ours || !theirs) return 'Its tokens were not counted.';
  const whole = ({ mean }: Estimate): string => formatNumber(mean, 'count');
  return `It takes ${whole(ours)} tokens ${what}, and the plain trace ${whole(theirs)}.`;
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
    'To see it beside the plain trace:',
    ...indented(best.command),
    '',
  ];
}

export function remedyListing({ models }: RemedySummary): string[] {
  const lines: string[] = [];
  for (const { model, on, unfinished, bestWording, bestConstrained } of models) {
    if (unfinished) continue;
    const whose = models.length > 1 ? ` for ${model}` : '';
    if (bestWording)
      lines.push(
        ...listingOf(bestWording, `The best ${on === 'tool tasks' ? 'harness with no ban' : 'wording'}${whose}`),
      );
    if (bestConstrained) lines.push(...listingOf(bestConstrained, `The best constrained decoder${whose}`));
  }
  return lines.slice(0, -1);
}
