/** A search's fresh cases as rows, and how far each model's search has come. */
import { harnessFrom } from '../../../harnesses/index.ts';
import { groupBy, present } from '../../core/lists.ts';
import { scoreErrors } from '../agreement.ts';
import { addTotals } from '../calls.ts';
import { harnessesIn, type Rows } from '../experiment.ts';
import { keyOf, modelLabels } from '../keys.ts';
import { notCallsWarning } from '../rollouts/warnings.ts';
import { having, where } from '../rows.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { type Cases, casesOf } from './measures.ts';
import { resultsOf, type StageState, stagesReached } from './progress.ts';
import { type ModelName, type RemedyRecord, remedyRecordSchema } from './records.ts';
import { SEARCH, SEARCH_BY_PLAY, type Search, searchSchema } from './stages.ts';

export interface ModelSearch {
  label: string;
  model: ModelName;
  search: Search;
  states: StageState[];
  fresh: Cases;
}

export interface Searches extends Rows {
  records: number;
  models: ModelSearch[];
}

export function recordsThat(purpose: 'choose' | 'confirm', states: StageState[]): RemedyRecord[] {
  return states.filter(({ stage }) => stage.purpose === purpose).flatMap(({ records }) => records);
}

export function remedyRows(runs: StoredRun[]): Searches {
  const records = [...recordsOf(runs, remedyRecordSchema)];
  const fixed = Object.assign({}, ...runs.map(({ manifest }) => manifest.fixed));
  const searches = present([fixed[SEARCH], fixed[SEARCH_BY_PLAY]]).map((text) => searchSchema.parse(JSON.parse(text)));
  const folders = runs.map(({ folder }) => folder);
  const results = resultsOf(records, folders);
  const label = modelLabels(records);
  const harnesses = harnessesIn(runs).map((data) => harnessFrom(data));
  const models = [...groupBy(records, ({ model, revision }) => keyOf(model, revision)).values()].map((own) => {
    const [model] = own;
    const search = searches.find(({ stages }) => own.some(({ stage }) => stage === stages[0].name)) ?? searches[0];
    const states = stagesReached(model, search, harnesses, results);
    const confirming = recordsThat('confirm', states).map((record) => ({ ...record, model: label(model) }));
    const fresh = casesOf(confirming, harnesses, scoreErrors(runs)(model));
    return { label: label(model), model, search, states, fresh };
  });
  const all = models.flatMap(({ fresh }) => fresh.rows);
  const items = where(all, { source: 'item' });
  const lacksCorrect =
    items.length > 0 && ['correctLogprob', 'correction'].every((name) => having(items, name).length === 0);
  const forced = harnesses.filter(({ mustCall }) => mustCall).flatMap(({ name }) => where(all, { candidate: name }));
  const unforced = where(forced, { noCall: 1 }).length;
  return {
    of: 'cases',
    all,
    poolable: all,
    measures: [...new Map(models.flatMap(({ fresh }) => fresh.measures).map((each) => [each.name, each])).values()],
    identity: ['stage', 'game', 'seed', 'position', 'case', 'source', 'failed', 'candidate'],
    setByOptions: ['model'],
    strata: ['candidate'],
    warnings: present([
      lacksCorrect &&
        'No fresh item has a gold_action, so whether a trace also lowers the correct call was not measured.',
      unforced > 0 && `The server did not enforce must-call on ${unforced} of ${forced.length} fresh replies.`,
      notCallsWarning(records.filter((record) => record.method === 'play')),
    ]),
    calls: addTotals(present(records.map((record) => record.method !== 'probe' && record.calls))),
    records: records.length,
    models,
  };
}
