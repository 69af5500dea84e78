/** A search at work in one folder: a round of jobs for each stage that the records have reached. */

import type { Harness } from '../../../harnesses/harness.ts';
import { verbatim } from '../../../harnesses/listed.ts';
import type { Catalog } from '../../arena/catalog.ts';
import type { ModelInfo } from '../../core/events.ts';
import { harnessData } from '../../core/harness.ts';
import { sum } from '../../core/lists.ts';
import type { Settings } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { backendOf } from '../../models/backends.ts';
import type { Abilities, Model, ScoringModel } from '../../models/model.ts';
import { readLog } from '../../store/log-file.ts';
import { type RefusedKey, recordsPath } from '../../store/run-folder.ts';
import { fixedHarnesses } from '../experiment.ts';
import type { Job, Plan, Round, Work } from '../plan.ts';
import { TASKS_TOGETHER } from '../rollouts/plan.ts';
import { type EpisodePlayer, episodePlayer } from '../rollouts/saved-episode.ts';
import type { FailuresAt } from './cases.ts';
import type { RemedyChoices } from './options.ts';
import { caseNumbers, resultsOf, type StageState, stagesReached } from './progress.ts';
import { type NextCall, type RecordHead, type RemedyRecord, remedyKey, remedyRecordSchema } from './records.ts';
import { scoreRemedy } from './scoring.ts';
import { mostEntrants, mostReplies, type Search, type Stage } from './stages.ts';

/** What is searched on: the games, or a user's items. */
export interface SearchSubject {
  catalog: Catalog;
  remedies: Harness[];
  searchFor(can: Abilities): Search;
  /** Absent for tool tasks, which are only played. */
  failuresAt?: FailuresAt;
  /** Only for items. */
  nextCallAt?(model: Model, purpose: Stage['purpose'], number: number, remedy: Harness): Promise<NextCall | undefined>;
  /** Absent for items, which cannot be played. */
  startAt?(purpose: Stage['purpose'], number: number): Settings;
  exampleOf(remedy: Harness): Promise<string | undefined>;
}

interface CaseInStage {
  subject: SearchSubject;
  info: ModelInfo;
  stage: Stage;
  number: number;
}

async function headOf({ subject, info, stage, number }: CaseInStage, remedy: Harness): Promise<RecordHead> {
  const showsExample = stage.purpose === 'confirm' && number === 0;
  return {
    key: remedyKey(info, stage.name, number, remedy.name),
    model: info.model,
    revision: info.revision,
    stage: stage.name,
    case: number,
    candidate: remedy.name,
    example: showsExample ? await subject.exampleOf(remedy) : undefined,
  };
}

/** Every shard must come to the same choice, so each does all of the choosing, and only the confirming is split. */
function caseNumberOf({ stage, number }: CaseInStage): number | undefined {
  return stage.purpose === 'confirm' ? number : undefined;
}

function probeJob(place: CaseInStage, entrants: Harness[]): Job {
  const { subject, info, stage, number } = place;
  const keyOf = ({ name }: Harness): string => remedyKey(info, stage.name, number, name);
  return {
    caseNumber: caseNumberOf(place),
    keys: entrants.map(keyOf),
    async *run(given, missing) {
      const model = given as ScoringModel;
      const wanted = entrants.filter((remedy) => missing.has(keyOf(remedy)));
      const failures = (await subject.failuresAt?.(model, stage.purpose, number)) ?? [];
      const { game, position } = failures[0].scene.about;
      const scored = await Promise.all(wanted.map((remedy) => scoreRemedy(model, failures, remedy)));
      const records: RemedyRecord[] = [];
      const refused: RefusedKey[] = [];
      for (const [index, remedy] of wanted.entries()) {
        const result = scored[index];
        if ('refused' in result) refused.push({ key: keyOf(remedy), reason: result.refused });
        else records.push({ ...(await headOf(place, remedy)), method: 'probe', game, position, failures: result });
      }
      yield { records, refused };
    },
  };
}

function playJob(place: CaseInStage, remedy: Harness, settings: Settings, play: EpisodePlayer): Job {
  return {
    caseNumber: caseNumberOf(place),
    keys: [remedyKey(place.info, place.stage.name, place.number, remedy.name)],
    async *run(model) {
      const variants = remedy === verbatim ? undefined : [harnessData(remedy)];
      const episode = await play(model, { ...settings, variants }, remedy.name);
      const record: RemedyRecord = { ...episode, ...(await headOf(place, remedy)), method: 'play' };
      yield { records: [record] };
    },
  };
}

function replyJob(place: CaseInStage, remedy: Harness): Job {
  const { subject, info, stage, number } = place;
  const key = remedyKey(info, stage.name, number, remedy.name);
  return {
    caseNumber: caseNumberOf(place),
    keys: [key],
    async *run(model) {
      const next = await subject.nextCallAt?.(model, stage.purpose, number, remedy);
      if (next) yield { records: [{ ...(await headOf(place, remedy)), method: 'reply', ...next }] };
      else yield { records: [], refused: [{ key, reason: 'The item lacks a field that the remedy needs.' }] };
    },
  };
}

function stageTitle({ purpose, method, cases }: Stage, entrants: string): string {
  const how = {
    probe: `the probe on ${plural(cases, 'case')}`,
    play: `free play from ${plural(cases, 'start')}`,
    reply: `the next call at ${plural(cases, 'failure')}`,
  }[method];
  return `${purpose === 'choose' ? 'Choosing among' : 'Confirming'} ${entrants}: ${how}`;
}

/** Episodes of one start share their context until they first differ, so they are played side by side. */
const MOST_TOGETHER = 8;

function searchIn(folder: string, subject: SearchSubject): Work {
  const play = episodePlayer(folder, subject.catalog);

  function roundOf(info: ModelInfo, { stage, entrants }: StageState, { maxTurns, heldOut }: Search): Round {
    const all = [verbatim, ...entrants];
    const sideBySide = heldOut ? TASKS_TOGETHER : Math.min(all.length, MOST_TOGETHER);
    return {
      title: stageTitle(stage, plural(entrants.length, 'remedy', 'remedies')),
      together: stage.method === 'play' ? sideBySide : 1,
      *jobs() {
        for (const number of caseNumbers(stage)) {
          const place = { subject, info, stage, number };
          const start = stage.method === 'play' && subject.startAt?.(stage.purpose, number);
          if (start) yield* all.map((remedy) => playJob(place, remedy, { ...start, maxTurns }, play));
          else if (stage.method === 'reply') yield* all.map((remedy) => replyJob(place, remedy));
          else yield probeJob(place, all);
        }
      },
    };
  }

  function* rounds(info: ModelInfo, can: Abilities): Generator<Round> {
    const search = subject.searchFor(can);
    for (const index of search.stages.keys()) {
      // The round before this one may just have been done, so the records are read again.
      const results = resultsOf([...readLog(recordsPath(folder), remedyRecordSchema)], [folder]);
      const state = stagesReached(info, search, subject.remedies, results)[index];
      if (!state) return;
      yield roundOf(info, state, search);
    }
  }

  return {
    rounds,
    *jobs(info) {
      for (const round of rounds(info, backendOf(info.model).can)) yield* round.jobs();
    },
  };
}

export function describeSearch(search: Search): string[] {
  const entrants = mostEntrants(search);
  return [
    `remedies: ${search.candidates.join(', ')}`,
    ...search.stages.map((stage, index) =>
      stageTitle(stage, `${index > 0 ? 'at most ' : ''}${plural(entrants[index] - 1, 'remedy', 'remedies')}`),
    ),
  ];
}

function recordsIn(search: Search): number {
  const entrants = mostEntrants(search);
  return sum(search.stages.map(({ cases }, index) => cases * entrants[index]));
}

/** All that the kinds of plan share. Nothing can be added to a folder later: the fresh seeds have been seen by then. */
export function planOf(
  subject: SearchSubject,
  search: Search,
  choices: RemedyChoices,
): Omit<Plan, 'wording' | 'describe' | 'check' | 'samples'> {
  const { quick = false, seed = 1, format = 'chat' } = choices;
  const records = recordsIn(search);
  const cases = sum(search.stages.map((stage) => stage.cases));
  return {
    kind: 'remedy',
    seed,
    unit: 'records',
    settings: { quick, seed, format, wordingFile: choices.wording, itemsFile: choices.items },
    fixed: {
      quick,
      seed,
      format,
      candidates: subject.remedies.map(({ name }) => name).join(),
      ...fixedHarnesses(subject.remedies, subject.remedies),
      ...subject.catalog.pluginHashes,
    },
    size: () => ({ records, tokens: 600 * cases + 45 * records + 30 * mostReplies(search) }),
    open: (folder: string) => searchIn(folder, subject),
  };
}
