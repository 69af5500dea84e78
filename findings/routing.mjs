// Question 5: does a model read reward labels?
import { analyseRouting } from '../dist/src/experiments/routing/analysis.js';
import { intervals } from '../dist/src/report/page/charts.js';
import { byModel, markdownTable } from './common.mjs';

export function routing(runsOf) {
  const models = byModel(analyseRouting(runsOf('routing')).strata);
  const rows = [];
  const entries = [];
  for (const [name, [{ fixed }]] of models) {
    const [{ labels, gap, exactGap, verdict, because }] = fixed.memories;
    const accuracies = [fixed.noMemory, labels.true, labels.flipped].map(({ accuracy }) => accuracy.mean);
    const said = because ? `${verdict}: ${because}` : verdict;
    rows.push([name, gap.clusters, ...accuracies, labels.true.unreadable.mean, gap, exactGap, said]);
    entries.push(
      { label: name, series: 'sampled replies', estimate: gap },
      { label: name, series: 'exact probabilities', estimate: exactGap },
    );
  }
  const columns = [
    ['Model', 'text'],
    ['Seeds', 'count'],
    ['No memory', 'percent'],
    ['True', 'percent'],
    ['Flipped', 'percent'],
    ['Unreadable', 'percent'],
    ['Gap', 'percentagePoints'],
    ['Exact gap', 'percentagePoints'],
    ['Verdict', 'text'],
  ];
  return {
    tables: { routing: markdownTable(columns, rows) },
    figures: { routing: intervals(entries, 'accuracy under true labels less flipped ones, percentage points') },
  };
}
