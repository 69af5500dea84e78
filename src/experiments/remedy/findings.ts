/** What a search found, in single sentences, and the lines to copy. */
import { inTurns, present } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import { changesInWords, column, headed } from '../../report/lines.ts';
import { shortNames } from '../../report/names.ts';
import { amountOf, estimateInWords, formatNumber, type Unit } from '../../report/table.ts';
import { doubtAbout, strongestFirst, verdictOn } from '../../report/verdicts.ts';
import type { Estimate } from '../../stats/estimate.ts';
import { holdsText } from '../../store/outputs.ts';
import type { ModelRemedies, RemedySummary, Winner } from './analysis.ts';
import { measures } from './measures.ts';
import { leadingChange } from './tables.ts';

/** What the verdict rests on, where there is anything. */
function evidenceOf(best: Winner, on: ModelRemedies['on']): string | undefined {
  const [before, after, change] = [best.plain, best.own, best.confirmed].map((estimates) => estimates[best.testedBy]);
  if (!before || !after || !change) return undefined;
  const what = {
    greedyRepeat: `on fresh ${on === 'items' ? 'items' : 'positions'}, greedy repeats`,
    samePositionRepeat: 'in fresh free play, repeats',
    newCall: `at ${plural(change.n, 'fresh failure')}, replies with a new call`,
    solved: `on ${plural(change.n, 'fresh task')}, the share solved`,
  }[best.testedBy];
  const forced = best.constrainsDecoder && on !== 'tool tasks' ? ', as it cannot write the failed move' : '';
  return `${what} went from ${amountOf(before, 'share')} to ${amountOf(after, 'share')}, a change of ${estimateInWords(change, 'points')}${forced}`;
}

function verdictSentence(best: Winner, kind: string, on: ModelRemedies['on']): string {
  const { name, verdict, because, harms } = best;
  const onTasks = on === 'tool tasks';
  const measured = evidenceOf(best, on);
  const cannotTell = `The search cannot tell whether its best ${kind}, ${name}, helps, as`;
  if (because) return `${cannotTell} ${because}${onTasks ? '' : ' in free play'}.`;
  if (onTasks && !measured) return `${cannotTell} no fresh task was played to its end.`;
  if (best.testedBy === 'newCall' && !measured) return `${cannotTell} no fresh item got a reply.`;
  const evidence = measured ?? 'no fresh reply failed, so none could be repeated';
  if (verdict === 'confirmed') return `The best ${kind} is ${name}, and it is confirmed: ${evidence}.`;
  const harm = onTasks ? 'does harm:' : `is no remedy, since it ${listInWords(harms)};`;
  return `The best ${kind}, ${name}, ${verdict === 'harmful' ? harm : 'is not confirmed:'} ${evidence}.`;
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

function heldOutSentence({ name, heldOut }: Winner, families: string[]): string | undefined {
  const change = heldOut?.solved;
  if (!change) return undefined;
  const verdict = verdictOn(change, ['is clearly worse', 'is clearly better', 'is no clear change']);
  return `On the ${plural(families.length, 'family', 'families')} that took no part in the choice, ${name} changed the share solved by ${estimateInWords(change, 'points')}, which ${verdict}.`;
}

function costSentence({ name, plain, own }: Winner): string | undefined {
  const costs = [
    headed(measures.gaveUp, 'giving up'),
    measures.repeatedCalls,
    headed(measures.repeatedCall, 'repeats'),
    headed(measures.noCall, 'replies with no call'),
    headed(measures.malformedCall, 'malformed calls'),
    column('tokens', measures.tokens.heading, 'count'),
  ];
  const parts = changesInWords(costs, plain, own);
  return parts.length > 0 ? `Beside that, ${name} took ${listInWords(parts)}.` : undefined;
}

function findingsOf(found: ModelRemedies): string[] {
  const { on, unfinished, candidates, heldOut = [], bestOverall, bestWording, bestConstrained } = found;
  if (unfinished) return [`The search is not finished, so it has no answer yet: it is at the stage ${unfinished}.`];
  const winners = present([bestWording, bestConstrained]);
  const nothing =
    !winners.some(({ verdict, because }) => verdict === 'confirmed' || because) &&
    `Nothing clearly beats the plain trace: none of ${plural(candidates.length, 'remedy', 'remedies')} was confirmed${on === 'tool tasks' ? ' to solve more tasks' : ''}.`;
  if (on === 'items, by the next call')
    return present([
      nothing,
      ...winners.flatMap((best) => [verdictSentence(best, 'harness', on), costSentence(best)]),
      'This measures the next call, and not the task: no call was run, so a new one may fail too, and stopping may have been right.',
    ]);
  if (on !== 'tool tasks') {
    const kindOf = (best: Winner): string => (best.constrainsDecoder ? 'constrained decoder' : 'wording');
    return present([
      nothing,
      ...winners.flatMap((best) => [verdictSentence(best, kindOf(best), on), playSentence(best)]),
    ]);
  }
  if (winners.length > 0 && winners.every(({ plain, own }) => plain.solved?.mean === 0 && own.solved?.mean === 0))
    return [
      'This model solved no fresh task, with a remedy or without, so none can be called the best. Try a model that is trained to call tools.',
    ];
  const others = winners.filter(({ name }) => name !== bestOverall?.name);
  return present([
    nothing,
    bestOverall && verdictSentence(bestOverall, 'harness', on),
    bestOverall && heldOutSentence(bestOverall, heldOut),
    bestOverall && costSentence(bestOverall),
    ...others.map((other) => verdictSentence(other, `harness with ${other.constrainsDecoder ? 'a' : 'no'} ban`, on)),
  ]);
}

export function remedyFindings({ models }: RemedySummary): string[] {
  if (models.length === 0) return ['Nothing has been tried yet.'];
  if (models.length === 1) return findingsOf(models[0]);
  const short = shortNames(models.map(({ model }) => model));
  const whose = ({ model }: ModelRemedies, text: string): string =>
    `For ${short(model)}, ${text[0].toLowerCase()}${text.slice(1)}`;
  return inTurns(
    strongestFirst(models, leadingChange).map((each) => findingsOf(each).map((text) => whose(each, text))),
  );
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
    best.testedBy === 'newCall'
      ? "To try it on whole tasks, with your agent's base URL in UPSTREAM:"
      : 'To see it beside the plain trace:',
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
        ...listingOf(
          bestWording,
          `The best ${on === 'tool tasks' || bestWording.testedBy === 'newCall' ? 'harness with no ban' : 'wording'}${whose}`,
        ),
      );
    if (bestConstrained) lines.push(...listingOf(bestConstrained, `The best constrained decoder${whose}`));
  }
  return lines.slice(0, -1);
}
