/** Question 5: does a model read reward labels? */
import { analyseRouting, type RoutingStratum } from '../src/experiments/routing/analysis.ts';
import { measures as ofRouting } from '../src/experiments/routing/measures.ts';
import { routingRows } from '../src/experiments/routing/rows.ts';
import type { StoredRun } from '../src/experiments/runs.ts';
import { column, entriesOf, grid, headed, type Line, sizeOf } from '../src/report/lines.ts';
import { intervals } from '../src/report/page/charts.ts';
import { type Answer, meanOf, named } from './common.ts';

function cellsOf({ fixed }: RoutingStratum): Line[1] {
  const [{ labels, gap, exactGap, verdict, because }] = fixed?.memories ?? [];
  return {
    'No memory': fixed?.noMemory.accuracy,
    True: labels.true.accuracy,
    Flipped: labels.flipped.accuracy,
    Unreadable: labels.true.unreadable,
    gap,
    exactGap,
    verdict: because ? `${verdict}: ${because}` : verdict,
  };
}

export function routing(runs: StoredRun[]): Answer {
  const { gap, exactGap } = ofRouting;
  const { strata } = analyseRouting(routingRows(runs), runs);
  const lines = named(strata.map((stratum) => [stratum.model, cellsOf(stratum)]));
  const columns = [
    sizeOf(gap, 'Seeds', 'clusters'),
    ...['No memory', 'True', 'Flipped', 'Unreadable'].map((name) => meanOf(name, name, 'percent')),
    headed(gap, 'Gap'),
    headed(exactGap, 'Exact gap'),
    column('verdict', 'Verdict', 'text'),
  ];
  const entries = entriesOf(lines, headed(gap, 'sampled replies'), headed(exactGap, 'exact probabilities'));
  return {
    tables: { routing: grid('Model', lines, columns) },
    figures: { routing: intervals(entries, 'accuracy under true labels less flipped ones, percentage points') },
  };
}
