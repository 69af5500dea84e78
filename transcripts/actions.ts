/** The dialect of an environment that is not a game: a reply is one line, and the environment words its own answers. */

import type { TextEnvironment } from '../games/environment.ts';
import type { Settings } from '../src/core/settings.ts';
import type { Dialect } from './dialect.ts';
import { leadOf } from './formats.ts';
import { firstLine } from './plain.ts';
import { say, type Wording } from './say.ts';

const MAX_TOKENS = 256;

const actionsIn = (reply: string): string[] => (reply.trim() ? [reply.trim()] : []);

export function actionDialect(
  environment: Pick<TextEnvironment, 'system' | 'task'>,
  { format, think }: Settings,
  wording: Wording,
): Dialect {
  return {
    system: environment.system,
    notation: '',
    prefill: '',
    think,
    maxTokens: MAX_TOKENS,
    movesAReply: 1,
    budget: Number.POSITIVE_INFINITY,
    movesFirst: !think,
    spell: (action) => action,
    write: (action) => leadOf(format) + action,
    finish: firstLine,
    read: (reply) => ({ action: reply, moves: actionsIn(reply), scored: think ? '' : reply }),
    // An action may be the beginning of another, so only a whole reply is one.
    readSoFar: (text, whole) => (whole ? actionsIn(text) : []),
    show: (position) => environment.task(position),
    observe: ({ said }) => said ?? say(wording, 'success'),
    respond: (_, message) => say(wording, 'response', { message }),
  };
}
