/** A decision point of the pool as a model meets it: in one format and notation, with one failed move. */
import type { Move } from '../../../games/game.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import { findFormat } from '../../../transcripts/formats.ts';
import type { History } from '../../../transcripts/history.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { madeUpFailure } from '../../arena/failed-step.ts';
import { judge, type Match } from '../../arena/judge.ts';
import { historyOf, startMatch, submit } from '../../arena/match.ts';
import { type GameSetup, setUpGame } from '../../arena/setup.ts';
import { chunks } from '../../core/lists.ts';
import type { Notation } from '../../core/settings.ts';
import { askAgain } from './again.ts';
import { askDistances, type Curve, withDoses } from './curves.ts';
import type { Decision } from './positions.ts';
import type { Source } from './records.ts';
import type { ItemInfo, Scene } from './scene.ts';

export interface PositionInLayout {
  decision: Pick<Decision, 'id' | 'game' | 'seed' | 'prefix' | 'correct'>;
  format: FormatName;
  notation: Notation;
}

export interface PlayedPosition {
  setup: GameSetup;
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
export function playUpTo({ decision, format, notation }: PositionInLayout, wording?: Wording): PlayedPosition {
  const { game, seed, prefix } = decision;
  const settings = withDefaults({ game: game.name, seed, format, notation, takeback: true, wording });
  const setup = setUpGame(game, settings);
  const replies = chunks(prefix, setup.dialect.movesAReply).map((moves) => setup.dialect.write(...moves));
  return { setup, match: replies.reduce((match, reply) => submit(setup, match, reply, true), startMatch(setup)) };
}

export function textOf({ setup: { dialect } }: PlayedPosition, move: Move): string {
  return dialect.read(dialect.write(move)).scored;
}

function historyWith({ setup, match }: PlayedPosition, failed: Move): History {
  const judgement = judge(setup, match, setup.dialect.write(failed));
  return historyOf(setup, [...match.steps, madeUpFailure(setup, match, judgement)]);
}

export async function gameScene(
  view: PositionInLayout,
  source: Source,
  failed: Move,
  { wording, curves = [], again }: { wording?: Wording; curves?: Curve[]; again?: boolean },
): Promise<Scene> {
  const played = playUpTo(view, wording);
  const { setup, match } = played;
  const history = historyWith(played, failed);
  const plain: Scene = {
    about: { ...itemInfoOf(view, source), verdict: judge(setup, match, setup.dialect.write(failed)).verdict },
    wording: setup.wording,
    history,
    reworded: (own) => historyWith(playUpTo(view, { ...wording, ...own }), failed),
    failed: textOf(played, failed),
    correct: textOf(played, view.decision.correct),
  };
  const scene = await withDoses(plain, curves);
  const distances = curves.includes('distance') ? askDistances(setup, match, failed, history) : [];
  const repeated = again ? askAgain(setup, match, view.decision.correct) : [];
  return { ...scene, added: [...(scene.added ?? []), ...distances, ...repeated] };
}
