/** What routing found, in single sentences, and its verdicts in full. */
import { inTurns, present } from '../../core/lists.ts';
import { listInWords } from '../../core/text.ts';
import { estimateInFull, estimateInWords, formatNumber } from '../../report/table.ts';
import type { Gap, RoutingStratum, RoutingSummary } from './analysis.ts';
import { gapsOf, headlineMemory, nameOf, rankedStrata } from './tables.ts';

const claimOf = ({ verdict, gap }: Gap): string => (gap?.clear ? verdict : 'shows no clear sign of reading the labels');

function gapSentence(who: string, where: string, found: Gap, cluster: string): string {
  if (!found.gap || found.because)
    return `The test cannot tell whether ${who} reads the labels ${where}, as ${found.because}.`;
  return `${who} ${claimOf(found)} ${where}: its accuracy under true labels less that under flipped ones is ${estimateInFull(found.gap, 'percentagePoints', cluster)}.`;
}

function sentencesOf(stratum: RoutingStratum, who: string, chance: number): string[] {
  const { fixed, online } = stratum;
  const headline = headlineMemory(stratum);
  const accuracies = Object.entries(headline?.labels ?? {});
  const helpful = accuracies.flatMap(([labels, { accuracy }]) =>
    accuracy?.clear && accuracy.mean > chance ? [`${estimateInWords(accuracy, 'percent')} with ${labels}`] : [],
  );
  const isJudged = accuracies.some(([, { accuracy }]) => !accuracy?.withheld);
  const level = `chance, which is ${formatNumber(chance, 'percent')}%`;
  return present([
    headline && gapSentence(who, `in a memory of ${headline.memory}`, headline, 'seed'),
    online && gapSentence(who, 'online', online, 'run'),
    fixed?.guessable && `${who} can guess this task with no memory, so a lack of a gap shows nothing.`,
    helpful.length > 0 && `${who} is clearly above ${level}, at ${listInWords(helpful)}.`,
    helpful.length === 0 &&
      isJudged &&
      `With ${headline?.memory} past answers in memory, ${who} was under no labels clearly above ${level}.`,
  ]);
}

export function routingFindings(summary: RoutingSummary): string[] {
  const found = inTurns(rankedStrata(summary).map((each) => sentencesOf(each, nameOf(each, summary), summary.chance)));
  return found.length > 0 ? found : ['No memory has been tested yet, so there is no verdict.'];
}

function verdictLine([name, found]: [string, Gap]): string {
  const words = found.because ? `the test cannot tell, as ${found.because}` : `the model ${claimOf(found)}`;
  return `${name}: ${words}${found.gap ? `; gap ${estimateInWords(found.gap, 'change')}` : ''}.`;
}

export function routingVerdicts(summary: RoutingSummary): string[] {
  return summary.strata.flatMap((stratum) => {
    const { fixed, supplement, unmeasured } = stratum;
    const lines = present([
      supplement &&
        `Seeds ${supplement.seeds.join(', ')} are a supplement, added after the task was flagged. These pool all seeds.`,
      fixed?.guessable && 'The stop rule flags this task as guessable with no memory.',
      ...gapsOf(stratum).map(verdictLine),
      ...unmeasured,
    ]);
    return [`== Verdict for ${nameOf(stratum, summary)}`, ...lines.map((line) => `  ${line}`)];
  });
}
