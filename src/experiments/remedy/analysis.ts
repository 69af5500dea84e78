/** What a search found, from its records alone. Every figure is from the stages that confirm. */
import { join } from 'node:path';
import type { Harness } from '../../../harnesses/harness.ts';
import { constrainsDecoder } from '../../../harnesses/harness.ts';
import { harnessFrom } from '../../../harnesses/index.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import { harnessFileText } from '../../core/harness.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { pathToHold } from '../../store/outputs.ts';
import { remediesIn } from '../../store/run-folder.ts';
import { scoreErrors } from '../agreement.ts';
import { addTotals } from '../calls.ts';
import { type Analysis, harnessesIn } from '../experiment.ts';
import { refusedKeys } from '../gaps.ts';
import { keyOf, modelLabels } from '../keys.ts';
import { differencesOf, type Estimates, estimatesOf, type Rows, sideOf } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { commandFor } from './command.ts';
import { harmsIn, measuresIn, movesClearly, pairsWithBaseline, rowsOf, setbacksIn } from './measures.ts';
import { type StageState, stagesReached } from './progress.ts';
import { ranked } from './ranking.ts';
import { type ModelName, type RemedyRecord, remedyRecordSchema } from './records.ts';
import { SEARCH, SEARCH_BY_PLAY, type Search, searchSchema } from './stages.ts';

export interface Finalist {
  name: string;
  constrainsDecoder: boolean;
  /** Its file for `--variant`, and its record as the model reads it. */
  variant: string;
  example?: string;
  /** Its paired changes against the plain record on the fresh cases, and each side's own means on those pairs. */
  confirmed: Estimates;
  own: Estimates;
  plain: Estimates;
  /** The one change that its verdict rests on. */
  testedBy: 'greedyRepeat' | 'samePositionRepeat';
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
  on: 'games' | 'games, by free play alone' | 'items';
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
export interface RemedySummary extends Analysis, Partial<ModelRemedies> {
  records: number;
  models: ModelRemedies[];
}

interface ModelSearch {
  label: string;
  model: ModelName;
  search: Search;
  states: StageState[];
}

function searchesIn(runs: StoredRun[], records: RemedyRecord[]): ModelSearch[] {
  const fixed = Object.assign({}, ...runs.map(({ manifest }) => manifest.fixed));
  const searches: Search[] = [fixed[SEARCH], fixed[SEARCH_BY_PLAY]]
    .filter(Boolean)
    .map((text) => searchSchema.parse(JSON.parse(text)));
  const results = {
    records: new Map(records.map((record) => [record.key, record])),
    refused: new Set(refusedKeys(runs.map(({ folder }) => folder)).map(({ key }) => key)),
  };
  const label = modelLabels(records);
  const variants = harnessesIn(runs).map((data) => harnessFrom(data));
  return [...groupBy(records, ({ model, revision }) => keyOf(model, revision)).values()].map((own) => {
    const search = searches.find(({ stages }) => own.some(({ stage }) => stage === stages[0].name)) ?? searches[0];
    const candidates = variants.filter(({ name }) => search.candidates.includes(name));
    const states = stagesReached(own[0], search.stages, candidates, results);
    return { label: label(own[0]), model: own[0], search, states };
  });
}

function recordsThat(purpose: 'choose' | 'confirm', states: StageState[]): RemedyRecord[] {
  return states.filter(({ stage }) => stage.purpose === purpose).flatMap(({ records }) => records);
}

function finalistOf(variant: Harness, fresh: RemedyRecord[], isProbed: boolean, scoreError: number): Finalist {
  const pairs = pairsWithBaseline(fresh, variant, scoreError);
  const measures = measuresIn(fresh);
  const confirmed = differencesOf(pairs, measures);
  return {
    name: variant.name,
    constrainsDecoder: constrainsDecoder(variant),
    variant: harnessFileText(variant),
    example: fresh.find(({ candidate, example }) => candidate === variant.name && example !== undefined)?.example,
    confirmed,
    own: sideOf(pairs, 'b', measures),
    plain: sideOf(pairs, 'a', measures),
    testedBy: isProbed ? 'greedyRepeat' : 'samePositionRepeat',
    harms: harmsIn(confirmed, fresh),
    setbacks: setbacksIn(confirmed, fresh),
  };
}

function verdictOn({ confirmed, testedBy, harms }: Finalist, isFinished: boolean): Pick<Winner, 'verdict' | 'because'> {
  if (!isFinished) return { verdict: 'unfinished' };
  if (harms.length > 0) return { verdict: 'harmful' };
  // Even where the probe is the test, harm in free play has to be ruled out.
  const because = confirmed[testedBy]?.withheld ?? confirmed.legalMoves?.withheld;
  if (because) return { verdict: 'cannot tell', because };
  return { verdict: movesClearly(confirmed[testedBy], -1) ? 'confirmed' : 'not confirmed' };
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

function remediesOf({ label, model, search, states }: ModelSearch, runs: StoredRun[]): ModelRemedies {
  const fresh = recordsThat('confirm', states);
  const isProbed = search.stages[0].method === 'probe';
  const unfinished = states.find(({ isComplete }) => !isComplete)?.stage.name;
  const finalists = inOrder(
    states.find(({ stage }) => stage.purpose === 'confirm')?.entrants ?? [],
    recordsThat('choose', states),
  );
  const ranking = finalists.map((variant) => finalistOf(variant, fresh, isProbed, scoreErrors(runs)(model)));
  const isOwn = (pass: ModelName): boolean => pass.model === model.model && pass.revision === model.revision;
  const run = runs.find(({ manifest }) => manifest.history.some(isOwn)) ?? runs[0];
  const pass = run.manifest.history.findLast(isOwn);
  function best(finalist: Finalist | undefined): Winner | undefined {
    if (!finalist) return undefined;
    const file = pathToHold(finalist.variant, join(remediesIn(run.folder), `${finalist.name}.yaml`));
    const command = commandFor({ pass, name: finalist.name, file, search, fresh, run });
    return { ...finalist, ...verdictOn(finalist, !unfinished), file, command };
  }
  const latestFirst = states.toReversed();
  const names = [...finalists, ...latestFirst.flatMap(({ ranking: order, entrants }) => order ?? entrants)];
  const plainRows = fresh
    .filter(({ candidate }) => candidate === verbatim.name)
    .flatMap((each) => rowsOf(each, verbatim));
  const hasPlay = search.stages.some(({ method }) => method === 'play');
  return {
    model: label,
    on: hasPlay ? (isProbed ? 'games' : 'games, by free play alone') : 'items',
    seeds: search.seeds,
    candidates: unique(names).map((variant) => ({
      name: variant.name,
      lastStage: (latestFirst.find(({ entrants }) => entrants.includes(variant)) as StageState).stage.name,
    })),
    unfinished,
    baseline: estimatesOf(plainRows, measuresIn(fresh)),
    ranking,
    bestWording: best(ranking.find((finalist) => !finalist.constrainsDecoder)),
    bestConstrained: best(ranking.find((finalist) => finalist.constrainsDecoder)),
    bestOverall: best(ranking[0]),
  };
}

export function analyseRemedy(runs: StoredRun[]): RemedySummary {
  const records = [...recordsOf(runs, remedyRecordSchema)];
  const models = searchesIn(runs, records).map((search) => remediesOf(search, runs));
  return {
    kind: 'remedy',
    records: records.length,
    ...models[0],
    models,
    calls: addTotals(records.flatMap((record) => (record.method === 'play' && record.calls) || [])),
    warnings: remedyRows(runs).warnings,
  };
}

/** The fresh cases only. */
export function remedyRows(runs: StoredRun[]): Rows {
  const variants = new Map(
    [verbatim, ...harnessesIn(runs).map((data) => harnessFrom(data))].map((variant) => [variant.name, variant]),
  );
  const fresh = searchesIn(runs, [...recordsOf(runs, remedyRecordSchema)]).flatMap(({ label, states }) =>
    recordsThat('confirm', states).map((record) => ({ ...record, model: label })),
  );
  const errorOf = scoreErrors(runs);
  const all = fresh.flatMap((record) => rowsOf(record, variants.get(record.candidate) as Harness, errorOf(record)));
  const items = all.filter(({ fields }) => fields.source === 'item');
  const lacksCorrect = items.length > 0 && items.every(({ fields }) => fields.correctLogprob === undefined);
  return {
    of: 'cases',
    all,
    poolable: all,
    measures: measuresIn(fresh),
    identity: ['stage', 'game', 'seed', 'position', 'case', 'source', 'failed', 'candidate'],
    setByOptions: ['model'],
    strata: ['candidate'],
    warnings: lacksCorrect
      ? ['No fresh item has a gold_action, so whether a record also lowers the correct call was not measured.']
      : [],
  };
}
