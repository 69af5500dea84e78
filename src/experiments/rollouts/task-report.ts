/** What rollouts of tool tasks show: how many tasks each harness finishes, and how the rest are lost. */

import { present } from '../../core/lists.ts';
import { crossGrid, entriesOf, grid } from '../../report/lines.ts';
import { intervals } from '../../report/page/charts.ts';
import { amountOf, estimateInFull, type Table } from '../../report/table.ts';
import { verdictList, verdictSentence } from '../../report/verdicts.ts';
import { changeIn } from '../measures.ts';
import { againstBaseline, type RolloutStratum } from './analysis.ts';
import { measures } from './measures.ts';

const { solved, gaveUp, repeatedCalls, tokens, unfinished, unreadable, wasted } = measures;

export function taskFindings(stratum: RolloutStratum): string[] {
  const { harnesses, baseline } = stratum;
  const own = harnesses[baseline];
  if (!own?.solved || !own.gaveUp || !own.repeatedCalls) return ['No task has been played to its end yet.'];
  const caveat = own.solved.withheld ? `, but ${own.solved.withheld}` : '';
  const against = (
    measure: typeof solved | typeof gaveUp | typeof repeatedCalls,
    below: string,
    above: string,
    what: string,
  ): string | undefined =>
    verdictSentence(`Against ${baseline}`, entriesOf(againstBaseline(stratum), changeIn(measure)), [
      below,
      above,
      `made no clear difference to ${what}`,
    ]);
  return present([
    `Under ${baseline}, the share of tasks solved was ${estimateInFull(own.solved, 'share', 'task')}${caveat}.`,
    against(solved, 'solved clearly fewer tasks', 'solved clearly more tasks', 'tasks solved'),
    `Under ${baseline}, the model gave up on ${amountOf(own.gaveUp, 'share')} of tasks, and repeated ${amountOf(own.repeatedCalls, 'number')} failed calls a task.`,
    against(gaveUp, 'gave up clearly less', 'gave up clearly more', 'giving up'),
    against(repeatedCalls, 'gave clearly fewer repeats', 'gave clearly more repeats', 'repeats'),
  ]);
}

export function taskTables(stratum: RolloutStratum): Table[] {
  const { harnesses, baseline, solvedByFamily = {}, byModel } = stratum;
  const lines = Object.entries(harnesses);
  const paired = againstBaseline(stratum);
  const main = [solved, gaveUp, repeatedCalls];
  const models = Object.entries(byModel).flatMap(([model, own]) =>
    Object.entries(own).map(([harness, cells]): [string[], typeof cells] => [[model, harness], cells]),
  );
  return [
    {
      id: 'tasks',
      main: true,
      title: 'Tool tasks by harness',
      says: 'A task is lost by giving up, which is a reply with no call before it is done, or by running out of turns. A repeat is a failed call that fails again with nothing changed.',
      ...grid('harness', lines, main),
      figure: {
        caption: 'The share of tasks solved, and of those given up, under each harness.',
        chart: intervals(entriesOf(lines, solved, gaveUp), '%'),
      },
    },
    {
      id: 'task-contrasts',
      main: true,
      title: `Each harness against ${baseline}`,
      says: `Differences on the same tasks, with shares in percentage points. ${verdictList(entriesOf(paired, changeIn(solved)), ['solves fewer', 'solves more'])}`,
      ...grid('harness', paired, main.map(changeIn)),
    },
    {
      id: 'task-costs',
      title: 'What the tasks cost',
      says: 'Tokens are all that the model read and wrote in a task, with no cache. Wasted replies are those in which a call failed.',
      ...grid('harness', lines, [tokens, wasted, unreadable, unfinished]),
    },
    {
      id: 'families',
      title: 'Tasks solved, by family',
      says: 'The tasks of a family tend to pass or fail together. In transient it is right to repeat, and in refusal to stop.',
      ...crossGrid('family', Object.entries(solvedByFamily), 'text'),
    },
    {
      id: 'by-model',
      title: 'Tool tasks by model',
      says: 'Each model apart.',
      ...grid(['model', 'harness'], Object.keys(byModel).length > 1 ? models : [], main),
    },
  ];
}
