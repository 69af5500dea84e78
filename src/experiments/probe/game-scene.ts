/** A decision point of the pool as a model meets it: in one format and notation, with one failed move. */
import type { Move } from '../../../games/game.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import { findFormat } from '../../../transcripts/formats.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { contextOf, verbatimContext } from '../../arena/context.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { failureOf } from '../../arena/failure.ts';
import { judge, type Match, startMatch, submit } from '../../arena/match.ts';
import { reworded, type Setup, setUpGame } from '../../arena/setup.ts';
import { chunks } from '../../core/lists.ts';
import type { Notation } from '../../core/settings.ts';
import type { ProbeOptions } from './common.ts';
import { askDistances, askDoses } from './curves.ts';
import type { Decision } from './positions.ts';
import type { Source } from './records.ts';
import type { ItemInfo, Scene } from './scene.ts';
import { askVariants, type WordedFailure } from './variants.ts';

export interface PositionInLayout {
  decision: Decision;
  format: FormatName;
  notation: Notation;
}

export interface PlayedPosition {
  setup: Setup;
  match: Match;
}

export function itemInfoOf(
  { decision, format, notation }: PositionInLayout,
  source: Source,
): Omit<ItemInfo, 'verdict'> {
  const { id, game } = decision;
  return {
    format,
    game: game.name,
    notation: findFormat(format).fixedNotation ? format : notation,
    item: `${id}-${source}`,
    position: id,
    source,
  };
}

/** RAGEN allows five turns, so the prefix is played with as many moves a turn as the format takes. */
export function playUpTo(
  { decision, format, notation }: PositionInLayout,
  wording?: Wording,
  changes: Wording = {},
): PlayedPosition {
  const { game, seed, prefix } = decision;
  const settings = withDefaults({ game: game.name, seed, format, notation, takeback: true, wording });
  const setup = setUpGame(game, reworded(settings, changes));
  const replies = chunks(prefix, setup.dialect.movesAReply).map((moves) => setup.dialect.write(...moves));
  return { setup, match: replies.reduce((match, reply) => submit(setup, match, reply, true), startMatch(setup)) };
}

export function textOf({ setup: { dialect } }: PlayedPosition, move: Move): string {
  return dialect.read(dialect.write(move)).scored;
}

function wordedAt({ setup, match }: PlayedPosition, failed: Move): WordedFailure & Pick<ItemInfo, 'verdict'> {
  const reply = setup.dialect.write(failed);
  const judgement = judge(setup, match, reply);
  return {
    ...failureOf(setup, verbatimContext(setup, match), match, judgement),
    verdict: judgement.verdict,
    keptBy: async (harness) => ({
      before: await contextOf(setup, harness, match),
      after: await contextOf(setup, harness, submit(setup, match, reply)),
    }),
  };
}

/** With the listed conditions only. */
export function plainScene(view: PositionInLayout, staged: PlayedPosition, source: Source, failed: Move): Scene {
  const { verdict, keptBy, ...failure } = wordedAt(staged, failed);
  return {
    ...failure,
    about: { ...itemInfoOf(view, source), verdict },
    wording: staged.setup.wording,
    correct: textOf(staged, view.decision.correct),
  };
}

export async function gameScene(
  view: PositionInLayout,
  source: Source,
  failed: Move,
  options: ProbeOptions,
): Promise<Scene> {
  const { wording, variants = [], curves = [] } = options;
  const staged = playUpTo(view, wording);
  const scene = plainScene(view, staged, source, failed);
  const added = [
    ...(await askVariants((changes) => wordedAt(playUpTo(view, wording, changes), failed), variants, options.catalog)),
    ...(curves.includes('dose') ? askDoses(scene) : []),
    ...(curves.includes('distance') ? askDistances(staged.setup, staged.match, failed, scene) : []),
  ];
  return { ...scene, added };
}
