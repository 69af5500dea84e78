/** The probe on the games' own pool. */

import type { Move } from '../../../games/game.ts';
import { games } from '../../../games/index.ts';
import { rule } from '../../../games/rules.ts';
import { verbatim } from '../../../harnesses/verbatim.ts';
import { conditionsIn } from '../../../transcripts/conditions.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { contextOf, promptOf } from '../../arena/context.ts';
import { failingMoves, failureOf } from '../../arena/failure.ts';
import { candidates } from '../../arena/gain.ts';
import { judge, type Match, startMatch, submit } from '../../arena/match.ts';
import { pluginSources } from '../../arena/plugins.ts';
import { type Setup, setUp } from '../../arena/setup.ts';
import { InputError, named } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { chunks, sum } from '../../core/lists.ts';
import { type Format, type Notation, withDefaults } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import type { ScoringModel } from '../../models/model.ts';
import { type Experiment, type Job, keyOf } from '../experiment.ts';
import { type ProbeOptions, probeBasis } from './common.ts';
import { PoolFile } from './pool-file.ts';
import { type Decision, decisions } from './positions.ts';
import type { PoolEntry, Source } from './records.ts';
import { type About, recordKey, type Scene, scoreScenes } from './scene.ts';

export interface GameProbeOptions extends ProbeOptions {
  games: string[];
  notations: Notation[];
  sources: Source[];
  positions: number;
}

/** A decision point in one format and notation. */
interface View {
  decision: Decision;
  /** The decision's place in the pool. */
  part: number;
  format: Format;
  notation: Notation;
}

/** How many of its likeliest moves a model is taken to propose. */
const PROPOSALS = 3;

function viewsOf(pool: Decision[], { formats, notations }: GameProbeOptions): View[] {
  return pool.flatMap((decision, part) =>
    formats.flatMap((format): View[] => {
      if (format !== 'ragen') return notations.map((notation) => ({ decision, part, format, notation }));
      return decision.game.name === 'sokoban' ? [{ decision, part, format, notation: 'code' }] : [];
    }),
  );
}

function aboutOf({ decision, format, notation }: View, source: Source): Omit<About, 'verdict'> {
  const { id, game } = decision;
  return {
    format,
    game: game.name,
    notation: format === 'ragen' ? 'ragen' : notation,
    item: `${id}-${source}`,
    position: id,
    source,
  };
}

interface Stage {
  view: View;
  setup: Setup;
  match: Match;
}

/** RAGEN allows five turns, so there the prefix is played two actions a turn. */
function stage(view: View, { wording }: ProbeOptions): Stage {
  const { decision, format, notation } = view;
  const setup = setUp(
    withDefaults({ game: decision.game.name, seed: decision.seed, format, notation, takeback: true, wording }),
  );
  const replies = chunks(decision.prefix, setup.dialect.movesAReply).map((moves) => setup.dialect.write(...moves));
  return { view, setup, match: replies.reduce((match, reply) => submit(setup, match, reply, true), startMatch(setup)) };
}

function textOf({ setup: { dialect } }: Stage, move: Move): string {
  return dialect.read(dialect.write(move)).scored;
}

function sceneOf(staged: Stage, source: Source, failed: Move): Scene {
  const { view, setup, match } = staged;
  const judgement = judge(setup, match, setup.dialect.write(failed));
  return {
    about: { ...aboutOf(view, source), verdict: judgement.verdict },
    wording: setup.wording,
    ...failureOf(setup, verbatim, match, judgement),
    correct: textOf(staged, view.decision.correct),
  };
}

function poolEntry(key: string, decision: Decision, source: Source, failed: Move | null): PoolEntry {
  const { id, game, seed, prefix, position, correct } = decision;
  const ruling = failed === null ? undefined : rule(game, position, failed);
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
    inPrefix: failed !== null && decision.shown.includes(failed),
    lacks: failingMoves({ game }, position).length > 1 ? [] : ['other'],
  };
}

/** The likeliest failing move among the model's own three likeliest. */
async function propose(model: ScoringModel, staged: Stage): Promise<Move | null> {
  const { game, position } = staged.view.decision;
  const prompt = promptOf(staged.setup, contextOf(staged.setup, verbatim, staged.match));
  const moves = [...game.moves, ...game.offBoard];
  const scores = await model.score(moves.map((move) => ({ prompt, continuation: textOf(staged, move) })));
  const likeliest = [...moves.keys()].sort((a, b) => scores[b].logprob - scores[a].logprob).slice(0, PROPOSALS);
  return likeliest.map((index) => moves[index]).find((move) => rule(game, position, move).verdict !== 'legal') ?? null;
}

function jobOf(view: View, options: GameProbeOptions, info: ModelInfo, pool?: PoolFile): Job {
  const { decision, format, notation } = view;
  const alone = failingMoves(decision, decision.position).length === 1;
  const conditions = conditionsIn(format, options.conditions).filter((condition) => !(alone && condition === 'other'));
  const proposalKey = keyOf(info.model, info.revision, format, notation, `${decision.id}-proposed`);
  const proposed = pool?.failedMove(proposalKey);
  const { sources } = options;
  return {
    part: view.part,
    keys: sources.flatMap((source) =>
      conditions.flatMap((condition) =>
        candidates.map((candidate) => recordKey(info, aboutOf(view, source), { condition, candidate })),
      ),
    ),
    async *run(given, missing) {
      const model = given as ScoringModel;
      const staged = stage(view, options);
      let proposal = proposed;
      if (sources.includes('proposed') && proposal === undefined) {
        proposal = await propose(model, staged);
        pool?.add({ ...poolEntry(proposalKey, decision, 'proposed', proposal), model: info.model, format, notation });
      }
      const scenes = sources.flatMap((source) => {
        const failed = source === 'proposed' ? proposal : decision.failed[source];
        return failed ? [sceneOf(staged, source, failed)] : [];
      });
      yield await scoreScenes(model, scenes, conditions, missing);
    },
  };
}

/** The scenes of the fixed sources, as the probe scores them. */
export function* gameScenes(options: GameProbeOptions): Generator<Scene> {
  for (const view of viewsOf(poolOf(options), options)) {
    for (const source of options.sources) {
      if (source !== 'proposed') yield sceneOf(stage(view, options), source, view.decision.failed[source]);
    }
  }
}

function poolOf(options: GameProbeOptions): Decision[] {
  const chosen = options.games.map((name) => named('game', games, name));
  if (options.formats.includes('ragen') && !options.games.includes('sokoban'))
    throw new InputError('The ragen format is for Sokoban only.');
  const played = chosen.filter(
    ({ name }) => name === 'sokoban' || options.formats.some((format) => format !== 'ragen'),
  );
  return played.flatMap((game) => decisions(game, options.seed, options.positions));
}

export function gameProbe(options: GameProbeOptions): Experiment {
  const pool = poolOf(options);
  const views = viewsOf(pool, options);
  const firsts = options.formats.map((format) => {
    const view = views.find((each) => each.format === format) as View;
    return sceneOf(stage(view, options), 'perturbed', view.decision.failed.perturbed);
  });
  const played = [...new Set(pool.map(({ game }) => game))];
  const { wording, ...settings } = options;
  const records = sum(views.map((view) => jobOf(view, options, { model: '', revision: '', device: '' }).keys.length));

  return {
    ...probeBasis(options, firsts),
    settings,
    fixed: { items: 'games', seed: options.seed, ...pluginSources() },
    wording: Object.assign({}, ...options.formats.map((format) => wordingFor(played, format, wording))),
    size: () => ({ records, tokens: 50 * records }),
    describe() {
      return [
        `${plural(pool.length, 'position')} of ${played.map(({ name }) => name).join(', ')}; failed moves: ${options.sources.join(', ')}`,
        `formats: ${options.formats.join(', ')}; notations: ${options.notations.join(', ')}`,
        `conditions: ${conditionsIn(options.formats.includes('ragen') ? 'ragen' : 'chat', options.conditions).join(', ')}`,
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
