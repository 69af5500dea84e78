/** The probe on the games' own pool. */

import type { Move } from '../../../games/game.ts';
import { judgeMove } from '../../../games/rules.ts';
import { conditionsIn } from '../../../harnesses/needs.ts';
import { canLayOut, findFormat } from '../../../transcripts/formats.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { findGame } from '../../arena/catalog.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import { failingMoves } from '../../arena/failed-step.ts';
import { candidates } from '../../arena/gain.ts';
import { checkLayout } from '../../arena/setup.ts';
import type { ModelInfo } from '../../core/events.ts';
import { sum, unique } from '../../core/lists.ts';
import type { Notation } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoringModel } from '../../models/model.ts';
import { keyOf } from '../keys.ts';
import type { Job, Plan } from '../plan.ts';
import {
  AddedTracker,
  checkAdded,
  describeConditions,
  type ProbeOptions,
  probeBasis,
  type QuestionName,
} from './common.ts';
import { EVERY_DISTANCE } from './curves.ts';
import { gameScene, itemInfoOf, type PositionInLayout, playUpTo, textOf } from './game-scene.ts';
import { PoolFile } from './pool-file.ts';
import { type Decision, decisions, isInPrefix } from './positions.ts';
import type { PoolEntry, Source } from './records.ts';
import { recordKey, type Scene, scoreScenes } from './scene.ts';

export interface GameProbeOptions extends ProbeOptions {
  games: string[];
  notations: Notation[];
  sources: Source[];
  positions: number;
}

interface PlannedView extends PositionInLayout {
  decision: Decision;
  /** The decision's place in the pool. */
  caseNumber: number;
  /** For each source, the questions besides those of the listed conditions. */
  added: Partial<Record<Source, QuestionName[]>>;
}

/** How many of its likeliest moves a model is taken to propose. */
const PROPOSALS = 3;

function viewsOf(pool: Decision[], { formats, notations }: GameProbeOptions): PlannedView[] {
  return pool.flatMap((decision, caseNumber) =>
    formats
      .filter((format) => canLayOut(format, decision.game.name))
      .flatMap((format) => {
        const spellings: Notation[] = findFormat(format).fixedNotation ? ['code'] : notations;
        return spellings.map((notation) => ({ decision, caseNumber, format, notation, added: {} }));
      }),
  );
}

/** A proposed move is not known yet. It is asked what the perturbed one is, and at every distance. */
async function addedQuestions(
  view: PlannedView,
  source: Source,
  options: GameProbeOptions,
  tracker: AddedTracker,
): Promise<QuestionName[]> {
  const { failed } = view.decision;
  if (source !== 'proposed') return tracker.questionsOn(await gameScene(view, source, failed[source], options));
  const curves = options.curves?.filter((curve) => curve !== 'distance');
  const distances = options.curves?.includes('distance') ? EVERY_DISTANCE : [];
  return [
    ...(await tracker.questionsOn(await gameScene(view, source, failed.perturbed, { ...options, curves }))),
    ...distances.map((condition): QuestionName => ({ condition, candidate: 'failed' })),
  ];
}

function poolEntry(key: string, decision: Decision, source: Source, failed: Move | null): PoolEntry {
  const { id, game, seed, prefix, position, correct } = decision;
  const ruling = failed === null ? undefined : judgeMove(game, position, failed);
  return {
    key,
    item: `${id}-${source}`,
    game: game.name,
    position: id,
    source,
    seed,
    prefix,
    board: game.draw(position).cells,
    correct,
    failed,
    verdict: ruling?.verdict ?? 'none',
    reason: ruling?.reason,
    inPrefix: isInPrefix(decision, failed),
    lacks: failingMoves(game, position).length > 1 ? [] : ['other'],
  };
}

/** The likeliest failing move among the model's own three likeliest. */
export async function propose(model: ScoringModel, view: PositionInLayout, wording?: Wording): Promise<Move | null> {
  const { game } = view.decision;
  const staged = playUpTo(view, wording);
  const { position } = staged.match;
  const prompt = verbatimPrompt(staged.setup, staged.match);
  const moves = [...game.moves, ...game.offBoard];
  const scores = await model.score(moves.map((move) => ({ prompt, continuation: textOf(staged, move) })));
  const likeliest = [...moves.keys()].sort((a, b) => scores[b].logprob - scores[a].logprob).slice(0, PROPOSALS);
  return (
    likeliest.map((index) => moves[index]).find((move) => judgeMove(game, position, move).verdict !== 'legal') ?? null
  );
}

function jobOf(view: PlannedView, options: GameProbeOptions, info: ModelInfo, pool?: PoolFile): Job {
  const { decision, format, notation } = view;
  const alone = failingMoves(decision.game, decision.position).length === 1;
  const conditions = conditionsIn(format, options.conditions).filter(({ trace }) => !(alone && trace === 'other'));
  const listed = conditions.flatMap(({ name }) => candidates.map((candidate) => ({ condition: name, candidate })));
  const proposalKey = keyOf(info.model, info.revision, format, notation, `${decision.id}-proposed`);
  const proposed = pool?.failedMove(proposalKey);
  const { sources } = options;
  return {
    caseNumber: view.caseNumber,
    keys: sources.flatMap((source) =>
      [...listed, ...(view.added[source] ?? [])].map((question) => recordKey(info, itemInfoOf(view, source), question)),
    ),
    async *run(given, missing) {
      const model = given as ScoringModel;
      let proposal = proposed;
      if (sources.includes('proposed') && proposal === undefined) {
        proposal = await propose(model, view, options.wording);
        pool?.add({ ...poolEntry(proposalKey, decision, 'proposed', proposal), model: info.model, format, notation });
      }
      const scenes: Scene[] = [];
      for (const source of sources) {
        const failed = source === 'proposed' ? proposal : decision.failed[source];
        if (failed) scenes.push(await gameScene(view, source, failed, options));
      }
      yield await scoreScenes(model, scenes, [...conditions, ...options.added], missing);
    },
  };
}

/** The scenes of the fixed sources. */
export async function* gameScenes(options: GameProbeOptions): AsyncGenerator<Scene> {
  for (const view of viewsOf(poolOf(options), options)) {
    for (const source of options.sources) {
      if (source !== 'proposed') yield gameScene(view, source, view.decision.failed[source], options);
    }
  }
}

function poolOf({ games: names, formats, seed, positions, catalog }: GameProbeOptions): Decision[] {
  const chosen = names.map((name) => findGame(name, catalog));
  for (const format of formats) checkLayout(format, names.find((name) => canLayOut(format, name)) ?? names[0]);
  const played = chosen.filter(({ name }) => formats.some((format) => canLayOut(format, name)));
  return played.flatMap((game) => decisions(game, seed, positions));
}

export async function gameProbe(options: GameProbeOptions): Promise<Plan> {
  checkAdded(options, false);
  const pool = poolOf(options);
  const views = viewsOf(pool, options);
  const firsts = options.formats.map((format) => {
    const view = views.find((each) => each.format === format) as PlannedView;
    return gameScene(view, 'perturbed', view.decision.failed.perturbed, { wording: options.wording });
  });
  const tracker = new AddedTracker(options.added);
  if (options.added.length || options.curves?.length) {
    for (const view of views) {
      for (const source of options.sources) view.added[source] = await addedQuestions(view, source, options, tracker);
    }
  }
  const played = unique(pool.map(({ game }) => game));
  const keys = views.map((view) => jobOf(view, options, { model: '', revision: '', device: '' }).keys);
  const records = sum(keys.map(({ length }) => length));
  // A point of the distance curve holds a whole board more than the one before it.
  const distant = sum(keys.map((own) => own.filter((key) => key.includes('|distance-')).length));

  return {
    ...(await probeBasis(options, await Promise.all(firsts))),
    notices: tracker.notices(),
    fixed: { items: 'games', seed: options.seed, pool: 'balanced', ...options.catalog.pluginHashes },
    wording: Object.assign({}, ...options.formats.map((format) => wordingFor(played, format, options.wording))),
    size: () => ({ records, tokens: 50 * records + 80 * distant }),
    describe() {
      return [
        `${plural(pool.length, 'position')} of ${played.map(({ name }) => name).join(', ')}; failed moves: ${options.sources.join(', ')}`,
        `formats: ${options.formats.join(', ')}; notations: ${options.notations.join(', ')}`,
        describeConditions(options),
        `${options.sources.includes('proposed') ? 'at most ' : ''}${plural(records, 'record')} for each model`,
      ];
    },
    open(folder) {
      const fixedSources = options.sources.filter((source) => source !== 'proposed');
      const entries = pool.flatMap((decision) =>
        fixedSources.map((source) => poolEntry(`${decision.id}-${source}`, decision, source, decision.failed[source])),
      );
      const file = new PoolFile(folder, entries);
      return {
        *jobs(info) {
          for (const view of views) yield jobOf(view, options, info, file);
        },
        begin: () => file.begin(),
        close: () => file.close(),
      };
    },
  };
}
