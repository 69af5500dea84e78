/** A search at work in one folder: a round of jobs for each stage that the records have reached. */
import type { Catalog } from '../../arena/catalog.ts';
import type { ModelInfo } from '../../core/events.ts';
import type { Settings, Variant } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { backendOf } from '../../models/backends.ts';
import type { Abilities, ScoringModel } from '../../models/model.ts';
import { readLog } from '../../store/log-file.ts';
import { type RefusedKey, recordsPath } from '../../store/run-folder.ts';
import { refusedKeys } from '../gaps.ts';
import type { Job, Round, Work } from '../plan.ts';
import { playJudge } from '../rollouts/play.ts';
import { type EpisodeLogging, playAndSave } from '../rollouts/saved-episode.ts';
import { BASELINE } from './candidates.ts';
import type { FailuresAt } from './cases.ts';
import { caseNumbers, type SearchResults, type StageState, stagesReached } from './progress.ts';
import { type RecordHead, type RemedyRecord, remedyKey, remedyRecordSchema } from './records.ts';
import { scoreCandidate } from './scoring.ts';
import type { Search, Stage } from './stages.ts';

/** What is searched on: the games, or a user's items. */
export interface SearchSubject {
  catalog: Catalog;
  candidates: Variant[];
  searchFor(can: Abilities): Search;
  failuresAt: FailuresAt;
  /** Absent for items, which cannot be played. */
  startAt?(purpose: Stage['purpose'], number: number): Settings;
  exampleOf(variant: Variant): Promise<string>;
}

interface CaseInStage {
  subject: SearchSubject;
  info: ModelInfo;
  stage: Stage;
  number: number;
}

async function headOf({ subject, info, stage, number }: CaseInStage, variant: Variant): Promise<RecordHead> {
  const showsExample = stage.purpose === 'confirm' && number === 0;
  return {
    key: remedyKey(info, stage.name, number, variant.name),
    model: info.model,
    revision: info.revision,
    stage: stage.name,
    case: number,
    candidate: variant.name,
    example: showsExample ? await subject.exampleOf(variant) : undefined,
  };
}

/** Every shard must come to the same choice, so each does all of the choosing, and only the confirming is split. */
function caseNumberOf({ stage, number }: CaseInStage): number | undefined {
  return stage.purpose === 'confirm' ? number : undefined;
}

function probeJob(place: CaseInStage, entrants: Variant[]): Job {
  const { subject, info, stage, number } = place;
  const keyOf = ({ name }: Variant): string => remedyKey(info, stage.name, number, name);
  return {
    caseNumber: caseNumberOf(place),
    keys: entrants.map(keyOf),
    async *run(given, missing) {
      const model = given as ScoringModel;
      const wanted = entrants.filter((variant) => missing.has(keyOf(variant)));
      const failures = await subject.failuresAt(model, stage.purpose, number, wanted);
      const { game, position } = failures[0].scene.about;
      const scored = await Promise.all(wanted.map(({ name }) => scoreCandidate(model, failures, name)));
      const records: RemedyRecord[] = [];
      const refused: RefusedKey[] = [];
      for (const [index, variant] of wanted.entries()) {
        const result = scored[index];
        if ('refused' in result) refused.push({ key: keyOf(variant), reason: result.refused });
        else records.push({ ...(await headOf(place, variant)), method: 'probe', game, position, failures: result });
      }
      yield { records, refused };
    },
  };
}

function playJob(place: CaseInStage, variant: Variant, settings: Settings, playing: EpisodeLogging): Job {
  return {
    caseNumber: caseNumberOf(place),
    keys: [remedyKey(place.info, place.stage.name, place.number, variant.name)],
    async *run(model) {
      const variants = variant === BASELINE ? undefined : [variant];
      const episode = await playAndSave(model, { ...settings, variants }, variant.name, playing);
      const record: RemedyRecord = { ...episode, ...(await headOf(place, variant)), method: 'play' };
      yield { records: [record] };
    },
  };
}

export function stageTitle({ purpose, method, cases }: Stage, entrants: string): string {
  const how = method === 'probe' ? `the probe on ${plural(cases, 'case')}` : `free play from ${plural(cases, 'start')}`;
  return `${purpose === 'choose' ? 'Choosing among' : 'Confirming'} ${entrants}: ${how}`;
}

/** Episodes of one start share their context until they first differ, so they are played side by side. */
const MOST_TOGETHER = 8;

export function searchIn(folder: string, subject: SearchSubject): Work {
  const { catalog } = subject;
  const playing = { folder, catalog, probabilities: false, judgePlay: playJudge(catalog) };

  function resultsSoFar(): SearchResults {
    const records = Array.from(readLog(recordsPath(folder), remedyRecordSchema));
    return {
      records: new Map(records.map((record) => [record.key, record])),
      refused: new Set(refusedKeys([folder]).map(({ key }) => key)),
    };
  }

  function roundOf(info: ModelInfo, { stage, entrants }: StageState, maxTurns: number): Round {
    const all = [BASELINE, ...entrants];
    return {
      title: stageTitle(stage, plural(entrants.length, 'candidate')),
      together: stage.method === 'play' ? Math.min(all.length, MOST_TOGETHER) : 1,
      *jobs() {
        for (const number of caseNumbers(stage)) {
          const place = { subject, info, stage, number };
          const start = stage.method === 'play' && subject.startAt?.(stage.purpose, number);
          if (start) yield* all.map((variant) => playJob(place, variant, { ...start, maxTurns }, playing));
          else yield probeJob(place, all);
        }
      },
    };
  }

  function* rounds(info: ModelInfo, can: Abilities): Generator<Round> {
    const search = subject.searchFor(can);
    const candidates = subject.candidates.filter(({ name }) => search.candidates.includes(name));
    for (const index of search.stages.keys()) {
      // The round before this one may just have been done, so the records are read again.
      const state = stagesReached(info, search.stages, candidates, resultsSoFar())[index];
      if (!state) return;
      yield roundOf(info, state, search.maxTurns);
    }
  }

  return {
    rounds,
    *jobs(info) {
      for (const round of rounds(info, backendOf(info.model).can)) yield* round.jobs();
    },
  };
}
