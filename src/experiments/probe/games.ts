/** The probe on the games' own pool. */

import type { Move } from '../../../games/game.ts';
import { judgeMove } from '../../../games/rules.ts';
import { conditionsIn } from '../../../harnesses/needs.ts';
import { canLayOut, findFormat } from '../../../transcripts/formats.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { findGame } from '../../arena/catalog.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import { failingMoves } from '../../arena/failed-step.ts';
import { candidates } from '../../arena/gain.ts';
import { checkLayout } from '../../arena/setup.ts';
import type { Notation } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoringModel } from '../../models/model.ts';
import { keyOf } from '../keys.ts';
import type { Plan } from '../plan.ts';
import {
  AddedTracker,
  type Batch,
  checkAdded,
  describeConditions,
  type ProbeOptions,
  probeBasis,
  probeWork,
  type QuestionName,
} from './common.ts';
import { EVERY_DISTANCE } from './curves.ts';
import { gameScene, itemInfoOf, type PositionInLayout, playUpTo, textOf } from './game-scene.ts';
import { type Decision, decisions, isInPrefix } from './positions.ts';
import type { PoolEntry, Source } from './records.ts';
import type { Scene } from './scene.ts';

interface GameProbeOptions extends ProbeOptions {
  games: string[];
  notations: Notation[];
  sources: Source[];
  positions: number;
}

interface PlannedView extends PositionInLayout {
  decision: Decision;
  /** The decision's place in the pool. */
  caseNumber: number;
}

/** How many of its likeliest moves a model is taken to propose. */
const PROPOSALS = 3;

function viewsOf(pool: Decision[], { formats, notations }: GameProbeOptions): PlannedView[] {
  return pool.flatMap((decision, caseNumber) =>
    formats
      .filter((format) => canLayOut(format, decision.game.name))
      .flatMap((format) => {
        const spellings: Notation[] = findFormat(format).fixedNotation ? ['code'] : notations;
        return spellings.map((notation) => ({ decision, caseNumber, format, notation }));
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
  if (options.added.length === 0 && !options.curves?.length && !options.again) return [];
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

async function batchOf(view: PlannedView, options: GameProbeOptions, tracker: AddedTracker): Promise<Batch> {
  const { decision, caseNumber, format, notation } = view;
  const { sources, wording } = options;
  const alone = failingMoves(decision.game, decision.position).length === 1;
  const conditions = conditionsIn(format, options.conditions).filter(({ trace }) => !(alone && trace === 'other'));
  const listed = conditions.flatMap(({ name }) => candidates.map((candidate) => ({ condition: name, candidate })));
  const asked: Batch['asked'] = [];
  for (const source of sources) {
    const added = await addedQuestions(view, source, options, tracker);
    asked.push({ about: itemInfoOf(view, source), questions: [...listed, ...added] });
  }
  return {
    caseNumber,
    asked,
    conditions: [...conditions, ...options.added],
    async scenes(model, pool) {
      const key = keyOf(model.info.model, model.info.revision, format, notation, `${decision.id}-proposed`);
      let proposal = pool.failedMove(key);
      if (sources.includes('proposed') && proposal === undefined) {
        proposal = await propose(model, view, wording);
        pool.add({ ...poolEntry(key, decision, 'proposed', proposal), model: model.info.model, format, notation });
      }
      const scenes: Scene[] = [];
      for (const source of sources) {
        const failed = source === 'proposed' ? proposal : decision.failed[source];
        if (failed) scenes.push(await gameScene(view, source, failed, options));
      }
      return scenes;
    },
  };
}

export async function gameProbe(options: GameProbeOptions): Promise<Plan> {
  const { games: names, formats, notations, sources, positions, seed, wording, catalog } = options;
  checkAdded(options, false);
  const chosen = names.map((name) => findGame(name, catalog));
  for (const format of formats) checkLayout(format, names.find((name) => canLayOut(format, name)) ?? names[0]);
  const games = chosen.filter(({ name }) => formats.some((format) => canLayOut(format, name)));
  const pool = games.flatMap((game) => decisions(game, seed, positions));
  const views = viewsOf(pool, options);
  const firsts = formats.map((format) => {
    const view = views.find((each) => each.format === format) as PlannedView;
    return gameScene(view, 'perturbed', view.decision.failed.perturbed, { wording });
  });
  const tracker = new AddedTracker(options.added);
  const batches: Batch[] = [];
  for (const view of views) batches.push(await batchOf(view, options, tracker));
  const all = batches.flatMap(({ asked }) => asked.flatMap(({ questions }) => questions));
  const records = all.length;
  // A point of the distance curve holds a whole board more than the one before it.
  const distant = all.filter(({ condition }) => condition.startsWith('distance-')).length;

  return {
    ...(await probeBasis(options, games, await Promise.all(firsts))),
    notices: tracker.notices(),
    fixed: { items: 'games', seed, pool: 'balanced', ...catalog.pluginHashes },
    size: () => ({ records, tokens: 50 * records + 80 * distant }),
    describe: () => [
      `${plural(pool.length, 'position')} of ${games.map(({ name }) => name).join(', ')}; failed moves: ${sources.join(', ')}`,
      `formats: ${formats.join(', ')}; notations: ${notations.join(', ')}`,
      describeConditions(options),
      `${sources.includes('proposed') ? 'at most ' : ''}${plural(records, 'record')} for each model`,
    ],
    open(folder) {
      const fixedSources = sources.filter((source) => source !== 'proposed');
      const entries = pool.flatMap((decision) =>
        fixedSources.map((source) => poolEntry(`${decision.id}-${source}`, decision, source, decision.failed[source])),
      );
      return probeWork(folder, entries, batches);
    },
  };
}
