/** What a search on tool tasks found, in sentences and tables. */

import { present } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import { crossGrid, entriesOf, grid, headed, type Line } from '../../report/lines.ts';
import { intervals } from '../../report/page/charts.ts';
import { amountOf, estimateInWords, type Table } from '../../report/table.ts';
import { verdictOn } from '../../report/verdicts.ts';
import { changeIn } from '../measures.ts';
import { measures } from '../rollouts/measures.ts';
import type { ModelRemedies, Winner } from './analysis.ts';

const { solved, gaveUp, repeatedCalls, tokens } = measures;

function verdictSentence({ name, verdict, because, plain, own, confirmed }: Winner, kind: string): string {
  if (because || !plain.solved || !own.solved || !confirmed.solved)
    return `The search cannot tell whether its best ${kind}, ${name}, helps, as ${because ?? 'no fresh task was played to its end'}.`;
  const evidence = `on ${plural(confirmed.solved.n, 'fresh task')}, the share solved went from ${amountOf(plain.solved, 'share')} to ${amountOf(own.solved, 'share')}, a change of ${estimateInWords(confirmed.solved, 'points')}`;
  if (verdict === 'confirmed') return `The best ${kind} is ${name}, and it is confirmed: ${evidence}.`;
  return `The best ${kind}, ${name}, ${verdict === 'harmful' ? 'does harm' : 'is not confirmed'}: ${evidence}.`;
}

function heldOutSentence({ name, heldOut }: Winner, families: string[]): string | undefined {
  const change = heldOut?.solved;
  if (!change) return undefined;
  const verdict = verdictOn(change, ['is clearly worse', 'is clearly better', 'is no clear change']);
  return `On the ${plural(families.length, 'family', 'families')} that took no part in the choice, ${name} changed the share solved by ${estimateInWords(change, 'points')}, which ${verdict}.`;
}

function costSentence({ name, plain, own }: Winner): string | undefined {
  const parts = present(
    [headed(gaveUp, 'giving up'), headed(repeatedCalls, 'repeats a task'), { ...tokens, unit: 'count' as const }].map(
      (measure) => {
        const [before, after] = [plain[measure.name], own[measure.name]];
        return (
          before &&
          after &&
          `${measure.heading} from ${amountOf(before, measure.unit)} to ${amountOf(after, measure.unit)}`
        );
      },
    ),
  );
  return parts.length > 0 ? `Beside that, ${name} took ${listInWords(parts)}.` : undefined;
}

export function taskFindings({
  candidates,
  heldOut = [],
  bestOverall,
  bestWording,
  bestConstrained,
}: ModelRemedies): string[] {
  const winners = present([bestWording, bestConstrained]);
  const kindOf = ({ constrainsDecoder }: Winner): string => (constrainsDecoder ? 'harness with a ban' : 'harness');
  const others = winners.filter(({ name }) => name !== bestOverall?.name);
  return present([
    !winners.some(({ verdict, because }) => verdict === 'confirmed' || because) &&
      `Nothing beats the plain trace: none of ${plural(candidates.length, 'remedy', 'remedies')} was confirmed to solve more tasks.`,
    bestOverall && verdictSentence(bestOverall, 'harness'),
    bestOverall && heldOutSentence(bestOverall, heldOut),
    bestOverall && costSentence(bestOverall),
    ...others.map((other) => verdictSentence(other, other.constrainsDecoder ? kindOf(other) : 'harness with no ban')),
  ]);
}

export function taskTables({ ranking, baseline, heldOut = [], solvedByFamily = {} }: ModelRemedies): Table[] {
  const linesOf = (part: 'confirmed' | 'heldOut'): Line[] =>
    ranking.map((each, index) => [`${index + 1}. ${each.name}`, each[part] ?? {}]);
  const columns = [solved, gaveUp, repeatedCalls, tokens];
  const plain = baseline.solved ? ` The plain trace solves ${amountOf(baseline.solved, 'share')}.` : '';
  return [
    {
      id: 'ranking',
      main: true,
      title: 'The finalists, in the order chosen',
      says: `Changes against the plain trace on fresh tasks, with shares in percentage points.${plain}`,
      ...grid('remedy', linesOf('confirmed'), columns.map(changeIn)),
      figure: {
        caption:
          'The finalists on fresh tasks, the first choice at the top. Right of zero, it solves more than the plain trace.',
        chart: intervals(
          entriesOf(linesOf('confirmed'), changeIn(solved), changeIn(gaveUp)),
          'change against the plain trace, percentage points',
        ),
      },
    },
    {
      id: 'held-out',
      main: true,
      title: 'On the families that took no part in the choice',
      says: `The same changes, on the fresh tasks of ${listInWords(heldOut)}.`,
      ...grid('remedy', heldOut.length > 0 ? linesOf('heldOut') : [], columns.map(changeIn)),
    },
    {
      id: 'families',
      title: 'Fresh tasks solved, by family',
      says: 'The tasks of a family tend to pass or fail together.',
      ...crossGrid('family', Object.entries(solvedByFamily), 'text'),
    },
  ];
}
