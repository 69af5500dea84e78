/** What a search found, from its records alone. Every figure is from the stages that confirm. */
import { join } from 'node:path';
import { constrainsDecoder, type Harness } from '../../../harnesses/harness.ts';
import { harnessFileText } from '../../core/harness.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { isClearly } from '../../report/verdicts.ts';
import { pathToHold } from '../../store/outputs.ts';
import { remediesIn } from '../../store/run-folder.ts';
import { differencesOf, type Estimates, estimatesOf, sideOf } from '../measures.ts';
import { solvedByFamily } from '../rollouts/measures.ts';
import type { StoredRun } from '../runs.ts';
import { commandFor } from './command.ts';
import { harmsIn, pairsWithPlain, plainRows, setbacksIn } from './measures.ts';
import type { StageState } from './progress.ts';
import { ranked } from './ranking.ts';
import type { ModelName, RemedyRecord } from './records.ts';
import { type ModelSearch, recordsThat, type Searches } from './rows.ts';
import type { Search } from './stages.ts';

export interface Finalist {
  name: string;
  constrainsDecoder: boolean;
  /** Its file, and its trace as the model reads it. */
  variant: string;
  example?: string;
  /** Its paired changes against the plain trace on the fresh cases, and each side's own means on those pairs. */
  confirmed: Estimates;
  own: Estimates;
  plain: Estimates;
  /** The one change that its verdict rests on. */
  testedBy: 'greedyRepeat' | 'samePositionRepeat' | 'solved' | 'newCall';
  /** On tool tasks: its paired changes on the families that took no part in the choice. */
  heldOut?: Estimates;
  harms: string[];
  /** The games in which its progress is clearly worse, whether or not that counts as harm. */
  setbacks: string[];
}

/** A finalist that was chosen before any fresh case was seen. Only these get a verdict. */
export interface Winner extends Finalist {
  verdict: 'confirmed' | 'harmful' | 'not confirmed' | 'cannot tell' | 'unfinished';
  /** Why it cannot tell. */
  because?: string;
  file: string;
  command: string;
}

export interface ModelRemedies {
  model: string;
  /** What it was searched on, and how. */
  on: 'games' | 'games, by free play alone' | 'items' | 'items, by the next call' | 'tool tasks';
  /** On tool tasks: the families that took no part in the choice, and the fresh tasks solved under each finalist. */
  heldOut?: string[];
  solvedByFamily?: ReturnType<typeof solvedByFamily>;
  seeds: Search['seeds'];
  /** In the order in which they were chosen or dropped, with the last stage that each was in. */
  candidates: { name: string; lastStage: string }[];
  /** The first stage that is not complete, if any. */
  unfinished?: string;
  baseline: Estimates;
  ranking: Finalist[];
  bestWording?: Winner;
  bestConstrained?: Winner;
  bestOverall?: Winner;
}

/** The first model's results also stand at the top. */
export interface RemedySummary extends Partial<ModelRemedies> {
  records: number;
  models: ModelRemedies[];
}

function subjectOf({ stages, heldOut }: Search): ModelRemedies['on'] {
  if (heldOut) return 'tool tasks';
  if (stages[0].method === 'reply') return 'items, by the next call';
  if (stages.every(({ method }) => method === 'probe')) return 'items';
  return stages[0].method === 'probe' ? 'games' : 'games, by free play alone';
}

const TESTS: Record<ModelRemedies['on'], Finalist['testedBy']> = {
  games: 'greedyRepeat',
  'games, by free play alone': 'samePositionRepeat',
  items: 'greedyRepeat',
  'items, by the next call': 'newCall',
  'tool tasks': 'solved',
};

function finalistOf(remedy: Harness, { search, states, fresh }: ModelSearch): Finalist {
  const { heldOut } = search;
  const pairs = pairsWithPlain(fresh, remedy);
  const confirmed = differencesOf(pairs, fresh.measures);
  const records = recordsThat('confirm', states).filter(({ candidate }) => candidate === remedy.name);
  return {
    name: remedy.name,
    constrainsDecoder: constrainsDecoder(remedy),
    variant: harnessFileText(remedy),
    example: records.find(({ example }) => example !== undefined)?.example,
    confirmed,
    own: sideOf(pairs, 'b', fresh.measures),
    plain: sideOf(pairs, 'a', fresh.measures),
    testedBy: TESTS[subjectOf(search)],
    heldOut:
      heldOut &&
      differencesOf(
        pairs.filter(({ fields }) => heldOut.includes(`${fields.family}`)),
        fresh.measures,
      ),
    harms: harmsIn(confirmed, fresh),
    setbacks: setbacksIn(confirmed, fresh),
  };
}

function verdictOf({ confirmed, testedBy, harms }: Finalist, isFinished: boolean): Pick<Winner, 'verdict' | 'because'> {
  if (!isFinished) return { verdict: 'unfinished' };
  if (harms.length > 0) return { verdict: 'harmful' };
  // Even where the probe is the test, harm in free play has to be ruled out.
  const because = confirmed[testedBy]?.withheld ?? confirmed.legalMoves?.withheld;
  if (because) return { verdict: 'cannot tell', because };
  const better = testedBy === 'solved' || testedBy === 'newCall' ? 1 : -1;
  return { verdict: isClearly(better, confirmed[testedBy]) ? 'confirmed' : 'not confirmed' };
}

/** Wordings and decoders are each in their own order. Free play, the one ground that they share, says which kind leads. */
function inOrder(finalists: Harness[], choosing: RemedyRecord[]): Harness[] {
  const kinds = [...groupBy(finalists, constrainsDecoder).values()];
  const [leader] = ranked(
    kinds.map(([best]) => best).sort((a, b) => Number(constrainsDecoder(a)) - Number(constrainsDecoder(b))),
    choosing.filter(({ method }) => method === 'play'),
  );
  return kinds.toSorted((a, b) => Number(b[0] === leader) - Number(a[0] === leader)).flat();
}

function remediesOf(own: ModelSearch, runs: StoredRun[]): ModelRemedies {
  const { label, model, search, states, fresh } = own;
  const unfinished = states.find(({ isComplete }) => !isComplete)?.stage.name;
  const finalists = inOrder(
    states.find(({ stage }) => stage.purpose === 'confirm')?.entrants ?? [],
    recordsThat('choose', states),
  );
  const ranking = finalists.map((remedy) => finalistOf(remedy, own));
  const isOwn = (pass: ModelName): boolean => pass.model === model.model && pass.revision === model.revision;
  const run = runs.find(({ manifest }) => manifest.history.some(isOwn)) ?? runs[0];
  const pass = run.manifest.history.findLast(isOwn);
  function best(finalist: Finalist | undefined): Winner | undefined {
    if (!finalist) return undefined;
    const file = pathToHold(finalist.variant, join(remediesIn(run.folder), `${finalist.name}.yaml`));
    const command = commandFor({ pass, name: finalist.name, file, search, fresh: recordsThat('confirm', states), run });
    return { ...finalist, ...verdictOf(finalist, !unfinished), file, command };
  }
  const latestFirst = states.toReversed();
  const names = [...finalists, ...latestFirst.flatMap(({ ranking: order, entrants }) => order ?? entrants)];
  return {
    model: label,
    on: subjectOf(search),
    heldOut: search.heldOut,
    solvedByFamily: solvedByFamily(fresh.rows, 'candidate'),
    seeds: search.seeds,
    candidates: unique(names).map((remedy) => ({
      name: remedy.name,
      lastStage: (latestFirst.find(({ entrants }) => entrants.includes(remedy)) as StageState).stage.name,
    })),
    unfinished,
    baseline: estimatesOf(plainRows(fresh), fresh.measures),
    ranking,
    bestWording: best(ranking.find((finalist) => !finalist.constrainsDecoder)),
    bestConstrained: best(ranking.find((finalist) => finalist.constrainsDecoder)),
    bestOverall: best(ranking[0]),
  };
}

export function analyseRemedy({ records, models: searches }: Searches, runs: StoredRun[]): RemedySummary {
  const models = searches.map((search) => remediesOf(search, runs));
  return { records, ...models[0], models };
}
