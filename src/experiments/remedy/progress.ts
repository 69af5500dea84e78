/** How far a search has come. The runner and the report both work it out from the records, so they cannot disagree. */

import type { Harness } from '../../../harnesses/harness.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import { range } from '../../core/lists.ts';
import { refusedKeys } from '../gaps.ts';
import { ranked, survivorsOf } from './ranking.ts';
import { type ModelName, type RemedyRecord, remedyKey } from './records.ts';
import type { Search, Stage } from './stages.ts';

interface SearchResults {
  records: Map<string, RemedyRecord>;
  /** The keys that the model could not take. A stage is complete without them. */
  refused: Set<string>;
}

export function resultsOf(records: RemedyRecord[], folders: string[]): SearchResults {
  return {
    records: new Map(records.map((record) => [record.key, record])),
    refused: new Set(refusedKeys(folders).map(({ key }) => key)),
  };
}

export interface StageState {
  stage: Stage;
  /** Without the plain trace. From the second stage on, the best so far is first. */
  entrants: Harness[];
  records: RemedyRecord[];
  isComplete: boolean;
  /** Once a stage that chooses is complete: its entrants, the best first. */
  ranking?: Harness[];
}

export function caseNumbers({ firstCase, cases }: Stage): number[] {
  return range(cases).map((index) => firstCase + index);
}

function stateOf(model: ModelName, stage: Stage, entrants: Harness[], results: SearchResults): StageState {
  const keys = caseNumbers(stage).flatMap((number) =>
    [verbatim, ...entrants].map(({ name }) => remedyKey(model, stage.name, number, name)),
  );
  return {
    stage,
    entrants,
    records: keys.flatMap((key) => results.records.get(key) ?? []),
    isComplete: keys.every((key) => results.records.has(key) || results.refused.has(key)),
  };
}

/** The stages whose entrants are known: up to the first incomplete one that chooses, or else all. */
export function stagesReached(
  model: ModelName,
  { stages, candidates }: Search,
  remedies: Harness[],
  results: SearchResults,
): StageState[] {
  const states: StageState[] = [];
  let entrants = remedies.filter(({ name }) => candidates.includes(name));
  for (const stage of stages) {
    const state = stateOf(model, stage, entrants, results);
    states.push(state);
    if (stage.purpose === 'confirm') continue;
    if (!state.isComplete) break;
    state.ranking = ranked(
      entrants,
      states.flatMap(({ records }) => records),
    );
    entrants = survivorsOf(state.ranking, stage);
  }
  return states;
}
