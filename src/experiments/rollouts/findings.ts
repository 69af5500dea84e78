/** What free play found, in single sentences. Each follows the verdicts of the estimates behind it. */
import { present } from '../../core/lists.ts';
import { capitalized, listInWords } from '../../core/text.ts';
import { entriesOf, isMeasured } from '../../report/lines.ts';
import { amountOf, estimateInFull, estimateInWords } from '../../report/table.ts';
import { doubtAbout, verdictOn, verdictSentence } from '../../report/verdicts.ts';
import { changeIn, type Measure } from '../measures.ts';
import { againstBaseline, type Measures, type RolloutStratum, type RolloutSummary } from './analysis.ts';
import { measures } from './measures.ts';
import { betterOrWorse, describeStratum, lessRandom, readableFirst } from './tables.ts';

function repeatSentence({ replies, harnesses, baseline }: RolloutStratum, where: string): string | undefined {
  if (replies.mostlyUnreadable)
    return `Most replies are unreadable${where}: ${replies.unreadable} of ${replies.attempts}, so no repeat rate says anything of play.`;
  const rate = harnesses[baseline]?.exactRepeat;
  if (!rate) return harnesses[baseline] && `No reply failed under ${baseline}${where}, so none was repeated.`;
  const caveat = rate.withheld ? `, but there ${rate.withheld}` : '';
  return `Under ${baseline}${where}, the share of failed replies that repeated an earlier one was ${estimateInFull(rate, 'share', 'seed')}${caveat}.`;
}

function contrastSentence(
  stratum: RolloutStratum,
  measure: Measure<keyof Measures>,
  what: string,
  [below, above] = [`gave clearly fewer ${what}`, `gave clearly more ${what}`],
): string | undefined {
  const entries = entriesOf(againstBaseline(stratum), changeIn(measure));
  return verdictSentence(`Against ${stratum.baseline}`, entries, [below, above, `made no clear difference to ${what}`]);
}

function progressSentence({ progress }: RolloutStratum): string | undefined {
  const places: Record<string, string[]> = { better: [], worse: [] };
  let judged = 0;
  for (const own of progress) {
    const entries = entriesOf(Object.entries(own.harnesses), lessRandom).filter(isMeasured);
    judged += entries.filter(({ estimate }) => !doubtAbout(estimate)).length;
    for (const word in places) {
      const names = entries
        .filter(({ estimate }) => verdictOn(estimate, betterOrWorse(own)) === word)
        .map(({ label }) => label);
      const isEvery = names.length > 1 && names.length === entries.length;
      if (names.length > 0) places[word].push(`in ${own.game} under ${isEvery ? 'every harness' : listInWords(names)}`);
    }
  }
  const [better, worse] = [places.better, places.worse].map((where) => where.join(', and '));
  const first = better
    ? `clearly better than a random player ${better}`
    : 'nowhere clearly better than a random player';
  if (judged === 0) return undefined;
  return `By each game's own measure of progress, the model played ${first}${worse && `; it was clearly worse ${worse}`}.`;
}

function outcomeSentence({ harnesses, baseline, randomPlayer, againstRandom }: RolloutStratum): string | undefined {
  const own = harnesses[baseline]?.won;
  const difference = againstRandom[baseline]?.won;
  if (!own || !difference || !randomPlayer.won) return undefined;
  const verdict = verdictOn(difference, ['is clearly more', 'is clearly less', 'is no clear difference']);
  return `Under ${baseline} it won or solved ${amountOf(own, 'share')} of episodes, and the random player ${amountOf(randomPlayer.won, 'share')}, which ${verdict}.`;
}

function otherStratum(stratum: RolloutStratum): string | undefined {
  const rate = stratum.harnesses[stratum.baseline]?.exactRepeat;
  if (rate?.withheld) return `with ${describeStratum(stratum)}, ${rate.withheld}`;
  return rate && `with ${describeStratum(stratum)}, ${stratum.baseline} gave ${estimateInWords(rate, 'share')} repeats`;
}

function taskFindings(stratum: RolloutStratum): string[] {
  const { harnesses, baseline } = stratum;
  const { solved, gaveUp, repeatedCalls } = harnesses[baseline] ?? {};
  if (!solved || !gaveUp || !repeatedCalls) return ['No task has been played to its end yet.'];
  const caveat = solved.withheld ? `, but ${solved.withheld}` : '';
  return present([
    `Under ${baseline}, the share of tasks solved was ${estimateInFull(solved, 'share', 'task')}${caveat}.`,
    contrastSentence(stratum, measures.solved, 'tasks solved', [
      'solved clearly fewer tasks',
      'solved clearly more tasks',
    ]),
    `Under ${baseline}, the model gave up on ${amountOf(gaveUp, 'share')} of tasks, and repeated ${amountOf(repeatedCalls, 'number')} failed calls a task.`,
    contrastSentence(stratum, measures.gaveUp, 'giving up', ['gave up clearly less', 'gave up clearly more']),
    contrastSentence(stratum, measures.repeatedCalls, 'repeats'),
  ]);
}

export function rolloutFindings(summary: RolloutSummary): string[] {
  const [first, ...others] = readableFirst(summary);
  if (!first) return ['No episode has been played yet.'];
  if (first.solvedByFamily) return taskFindings(first);
  const opening = repeatSentence(first, others.length > 0 ? ` (${describeStratum(first)})` : '');
  if (first.harnesses[first.baseline]?.illegal?.method === 'none')
    return present([opening, 'One start is too few for any verdict.']);
  const elsewhere = present(others.map(otherStratum)).join('; ');
  return present([
    opening,
    !first.replies.mostlyUnreadable && contrastSentence(first, measures.exactRepeat, 'repeats'),
    !first.replies.mostlyUnreadable && contrastSentence(first, measures.legalMoves, 'legal moves'),
    progressSentence(first),
    elsewhere && `${capitalized(elsewhere)}.`,
    outcomeSentence(first),
  ]);
}
