/** The correct move where it is right a second time. A model that has learned never to repeat itself fails here. */
import type { Move } from '../../../games/game.ts';
import { correctMoves } from '../../../games/rules.ts';
import { TEMPORARY_ERROR } from '../../../games/tools/controls.ts';
import { render } from '../../../transcripts/render.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { verbatimPrompt } from '../../arena/context.ts';
import type { ConditionPrompt } from '../../arena/gain.ts';
import type { Match } from '../../arena/judge.ts';
import { submit } from '../../arena/match.ts';
import type { GameSetup } from '../../arena/setup.ts';
import type { Item } from './item-file.ts';
import { itemScene } from './item-scene.ts';
import { AGAIN } from './records.ts';
import type { Scene } from './scene.ts';

/** In a game: the move has gone through, and is correct at the new position too. Where it is not, nothing is asked. */
export function askAgain(setup: GameSetup, match: Match, correct: Move): ConditionPrompt[] {
  const { game, dialect } = setup;
  const played = submit(setup, match, dialect.write(correct), true);
  const isOver = game.result(played.position) || played.spent >= dialect.budget;
  if (isOver || !correctMoves(game, played.position).includes(correct)) return [];
  return [{ condition: AGAIN, prompt: verbatimPrompt(setup, played), only: 'correct' }];
}

/** For a tool call: the right one was made in the failed one's place, and met an error that is only temporary. */
export function withRetry(scene: Scene, item: Item, wording?: Wording): Scene {
  const { gold_action: action, native } = item;
  if (!scene.correct || !action) return scene;
  const retried: Item = {
    ...item,
    failed_action: action,
    obs_fail: TEMPORARY_ERROR,
    native: native?.gold_call && { ...native, failed_call: native.gold_call },
  };
  const { prompt } = render(itemScene(retried, scene.about.format, wording).history);
  return { ...scene, added: [...(scene.added ?? []), { condition: AGAIN, prompt, only: 'correct' }] };
}
