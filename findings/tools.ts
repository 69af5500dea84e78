/** Question 7: which harness gets more tool tasks done? */
import { present } from '../src/core/lists.ts';
import { changeIn } from '../src/experiments/measures.ts';
import { analyseRemedy } from '../src/experiments/remedy/analysis.ts';
import { measures } from '../src/experiments/remedy/measures.ts';
import { remedyRows } from '../src/experiments/remedy/rows.ts';
import { measures as ofPlay } from '../src/experiments/rollouts/measures.ts';
import { column, entriesOf, grid, headed, type Line, linesBy, sizeOf } from '../src/report/lines.ts';
import { intervals } from '../src/report/page/charts.ts';
import { type Answer, code, harnessTable, meanOf, named, traceTable } from './common.ts';
import type { RunsOf } from './records.ts';

const { solved, gaveUp, repeatedCalls, tokens } = measures;

export function tools(runsOf: RunsOf): Answer {
  const searches = ['tools', 'tools-quick'].map(runsOf);
  const models = named(searches.flatMap((runs) => linesBy(analyseRemedy(remedyRows(runs), runs).models, 'model')));
  const verdicts: Line[] = [];
  const means: Line[] = [];
  const drawn: Line[] = [];
  for (const [model, { baseline, bestWording, bestConstrained }] of models) {
    means.push([[model, code('verbatim')], baseline]);
    for (const { name, verdict, confirmed, heldOut, own } of present([bestWording, bestConstrained])) {
      verdicts.push([[model, code(name), verdict], { solved: confirmed.solved, heldOut: heldOut?.solved }]);
      means.push([[model, code(name)], own]);
      drawn.push([`${model}, ${name}`, confirmed]);
    }
  }
  return {
    tables: {
      'tool-winners': grid(['Model', 'Winner', 'Verdict'], verdicts, [
        sizeOf(solved, 'Fresh tasks'),
        headed(changeIn(solved), 'Change in tasks solved'),
        column('heldOut', 'On held-out families', 'points'),
      ]),
      'tool-means': grid(['Model', 'Harness'], means, [
        meanOf(solved.name, 'Solved'),
        meanOf(gaveUp.name, 'Gave up'),
        meanOf(repeatedCalls.name, 'Repeats a task', repeatedCalls.unit),
        meanOf(tokens.name, 'Tokens a task', 'count'),
      ]),
      calls: traceTable(runsOf('calls'), ['abstract', 'instruction', 'move-different']),
      'calls-play': harnessTable(runsOf('calls-play'), [ofPlay.solved, ofPlay.repeatedCalls]),
    },
    figures: {
      tools: intervals(entriesOf(drawn, changeIn(solved)), 'tasks solved against verbatim, percentage points'),
    },
  };
}
