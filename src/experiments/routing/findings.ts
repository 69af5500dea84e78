/** What routing found, in single sentences. Each follows a verdict. */
import { listInWords } from '../../core/text.ts';
import { estimateInFull, estimateInWords, formatNumber } from '../../report/table.ts';
import type { RoutingStratum, RoutingSummary } from './analysis.ts';
import { type Gap, HEADLINE_MEMORY } from './measures.ts';
import { routingNames } from './tables.ts';

function gapSentence(who: string, where: string, { verdict, because, gap }: Gap, cluster: string): string {
  if (!gap || verdict === 'cannot tell')
    return `The test cannot tell whether ${who} reads the labels ${where}, as ${because}.`;
  const words = verdict === 'no clear effect' ? 'shows no clear sign of reading the labels' : verdict;
  return `${who} ${words} ${where}: its accuracy under true labels less that under flipped ones is ${estimateInFull(gap, 'percentagePoints', cluster)}.`;
}

function sentencesOf({ fixed, online }: RoutingStratum, who: string, chance: number): string[] {
  const memories = fixed?.memories ?? [];
  const headline = memories.find(({ memory }) => memory === HEADLINE_MEMORY) ?? memories.at(-1);
  const helpful = Object.entries(headline?.labels ?? {}).flatMap(([labels, { accuracy }]) =>
    accuracy?.clear && accuracy.mean > chance ? [`${estimateInWords(accuracy, 'percent')} with ${labels}`] : [],
  );
  const level = `chance, which is ${formatNumber(chance, 'percent')}%`;
  return [
    headline && gapSentence(who, `in a memory of ${headline.memory}`, headline, 'seed'),
    online && gapSentence(who, 'online', online, 'run'),
    fixed?.guessable && `${who} can guess this task with no memory, so a lack of a gap shows nothing.`,
    headline &&
      (helpful.length > 0
        ? `${who} is clearly above ${level}, at ${listInWords(helpful)}.`
        : `No memory of ${headline.memory} put ${who} clearly above ${level}.`),
  ].filter((sentence) => typeof sentence === 'string');
}

/** Each model has its first sentence before any has its second. */
export function routingFindings(summary: RoutingSummary): string[] {
  const names = routingNames(summary);
  const each = summary.strata.map((stratum, index) => sentencesOf(stratum, names[index], summary.chance));
  const found = [0, 1, 2, 3].flatMap((rank) => each.flatMap((sentences) => sentences[rank] ?? []));
  return found.length > 0 ? found : ['No memory has been tested yet, so there is no verdict.'];
}
