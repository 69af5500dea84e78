/** What `why` found, as sentences and tables. */
import { partNames } from '../../core/events.ts';
import { inTurns, present } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import { column, entriesOf, grid, type Line, section, sizeOf } from '../../report/lines.ts';
import { shortNames } from '../../report/names.ts';
import { headMap, intervals } from '../../report/page/charts.ts';
import { estimateInFull, estimateInWords, type Table } from '../../report/table.ts';
import { verdictOn } from '../../report/verdicts.ts';
import { partName } from '../../report/why.ts';
import { measures, type Ranking, type WhyResult, type WhySummary } from './analysis.ts';
import type { HeadEffect } from './records.ts';
import { HEAD_COUNTS } from './scoring.ts';

const LISTED_HEADS = Math.max(...HEAD_COUNTS);
const MOVED = ['makes it less likely', 'makes it more likely', 'has no clear effect'] as const;

export const headName = ({ head }: HeadEffect): string => head.join('.');

/** A head's place in a ranking, from 1. */
export function placeIn({ heads }: Ranking, effect: HeadEffect): number | undefined {
  return heads.findIndex((other) => headName(other) === headName(effect)) + 1 || undefined;
}

function partsSentence({ hidden: { move, error, pre } }: WhyResult, who: string): string | undefined {
  if (!move?.change || !pre?.change) return undefined;
  const ofError = error?.change
    ? ` Hiding its error ${verdictOn(error.change, MOVED)}, at ${estimateInWords(error.change, 'nats')}.`
    : '';
  return `In ${who}, hiding the failed move from attention ${verdictOn(move.change, MOVED)}, at ${estimateInFull(move.change, 'nats', 'position')}, where taking out its whole trace gives ${estimateInWords(pre.change, 'nats')}.${ofError}`;
}

function headsSentence({ hidden, moves }: WhyResult, who: string): string | undefined {
  const count = Number(
    Object.keys(hidden)
      .find((name) => name.startsWith('top-'))
      ?.slice('top-'.length),
  );
  const [top, random] = [hidden[`top-${count}`]?.change, hidden[`random-${count}`]?.change];
  if (!top || !random) return undefined;
  const names = listInWords(moves.heads.slice(0, count).map(headName));
  return `In ${who}, hiding the failed move in ${count} of ${moves.heads.length} heads (${names}), chosen on other positions, ${verdictOn(top, MOVED)}, at ${estimateInWords(top, 'nats')}; as many random heads give ${estimateInWords(random, 'nats')}.`;
}

function wordsSentence({ words }: WhyResult, who: string): string | false {
  const names = listInWords(words.heads.slice(0, HEAD_COUNTS[0]).map(headName));
  return (
    words.scans > 0 &&
    `In ${who}, the heads that do most to copy repeated random words, as induction heads do, are ${names}.`
  );
}

export function whyFindings({ models }: WhySummary): string[] {
  const shorten = shortNames(models.map(({ model }) => model));
  const sentences = models.map((result) =>
    present([partsSentence, headsSentence, wordsSentence].map((say) => say(result, shorten(result.model)))),
  );
  return sentences.flat().length > 0 ? inTurns(sentences) : ['Nothing has been measured on fresh positions yet.'];
}

export function partLines({ hidden }: WhyResult): Line[] {
  const parts = partNames
    .filter((name) => hidden[name])
    .map((name): Line => [partName(name), { ...hidden[name], fromReply: hidden[`${name}-reply`].change }]);
  return [['nothing', hidden.fail ?? {}], ['(no trace at all)', hidden.pre ?? {}], ...parts];
}

export function headLines({ hidden }: WhyResult): Line[] {
  const labels: Record<string, string> = {
    top: 'the top #',
    random: '# at random',
    'same-layers': '# of the same layers',
  };
  return Object.entries(hidden).flatMap(([name, cells]): Line[] => {
    const [, set, count] = /^(.*)-(\d+)$/.exec(name) ?? [];
    return set ? [[labels[set].replace('#', count), cells]] : [];
  });
}

function rankingTable(id: string, own: Ranking, other: Ranking, otherHeading: string): Omit<Table, 'title' | 'says'> {
  const lines = own.heads
    .slice(0, LISTED_HEADS)
    .map((effect): Line => [headName(effect), { change: effect.change, place: placeIn(other, effect) }]);
  const caption =
    'How far hiding the text in one head moves its log-probability. A dark blue head is one that copies it.';
  return {
    id,
    ...grid('layer.head', lines, [column('change', 'change', 'nats'), column('place', otherHeading, 'count')]),
    figure: { caption, chart: headMap(own.heads) },
  };
}

function tablesOf(result: WhyResult): Table[] {
  const { change, correctChange, logprob } = measures;
  const { moves, words } = result;
  const parts = partLines(result);
  const sets = headLines(result);
  return [
    {
      ...rankingTable('ranking', moves, words, 'place on random words'),
      title: 'Which heads carry the failed move?',
      says: `The move is hidden from the reply in one head at a time, on ${plural(moves.scans, 'item')}. These heads were picked for their changes, which therefore flatter them. Layers and heads count from 0.`,
    },
    {
      id: 'parts',
      title: 'What does hiding each part do?',
      main: true,
      says: 'The change in log-probability, in nats, when no later token attends to a part. The changes do not add up. "From the reply" hides it from the reply alone, as the arena does.',
      ...grid('hidden', parts, [
        sizeOf(logprob, 'items'),
        { ...logprob, part: 'mean' },
        change,
        correctChange,
        column('fromReply', 'from the reply', 'nats'),
      ]),
      figure: {
        caption: 'Below zero, hiding the part makes the move less likely.',
        chart: intervals(entriesOf(parts, change, correctChange), 'change in log-probability, nats'),
      },
    },
    {
      id: 'heads',
      title: 'Do the top heads hold on fresh positions?',
      main: true,
      says: 'The change in nats when the failed move is hidden from the reply in these heads. Random heads are drawn anew for each item.',
      ...grid('heads', sets, [change, correctChange, column('topAgainst', 'the top ones less these', 'nats')]),
    },
    {
      ...rankingTable('induction', words, moves, 'place on failed moves'),
      title: 'Which heads copy random words?',
      main: moves.scans === 0,
      says: `A list of random words begins again, and only one head may look at the word that came next before. The change is what hiding it there too does, on ${plural(words.scans, 'list')}. A head with a large one acts as an induction head.`,
    },
  ];
}

export function whyTables({ models }: WhySummary): Table[] {
  const shorten = shortNames(models.map(({ model }) => model));
  return models.flatMap((result) =>
    section(`why-${shorten(result.model)}`, ` (${shorten(result.model)})`, tablesOf(result)),
  );
}
