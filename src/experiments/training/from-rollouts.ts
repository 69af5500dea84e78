/** Examples from saved episodes, which are played again by the rules. Each failure has its plain trace, whatever the harness. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Catalog } from '../../arena/catalog.ts';
import { retraceEachReply } from '../../arena/fork.ts';
import type { Match } from '../../arena/judge.ts';
import { hasGame, setUp } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import { present } from '../../core/lists.ts';
import { readEpisode } from '../../store/episodes.ts';
import { episodesIn } from '../../store/run-folder.ts';
import { rolloutRecordSchema } from '../rollouts/records.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { leftOut, type Outcome } from './example.ts';
import { againIn, correctionIn } from './games.ts';
import { taskExampleAt } from './tasks.ts';

function episodeExamples(path: string, catalog: Catalog): Outcome[] {
  if (!existsSync(path)) return [leftOut('episode', 'the log is missing')];
  const recording = readEpisode(path);
  if (recording.kind !== 'game') throw new InputError(`${path} is not an episode of free play.`);
  const { header, events } = recording;
  const { game, seed, format, think, replies } = header.settings;
  if (format !== 'chat') return [leftOut('episode', 'only the chat format is made of messages')];
  if (think || replies === 'free') return [leftOut('episode', 'no right reasoning is known to go before a move')];
  const setup = setUp(header.settings, catalog);
  if (!setup.game && !setup.task) return [leftOut('episode', 'the environment cannot say which action is right')];

  const episode = basename(path, '.jsonl');
  const whole = { episode, header, events, lane: 0, turn: Number.POSITIVE_INFINITY, catalog };
  let matches: Match[];
  try {
    matches = retraceEachReply(whole, setup).map(({ match }) => match);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [leftOut('episode', 'the rules now judge one of the replies otherwise')];
  }
  const idOf = ({ turns }: Match): string => `${episode} turn ${turns}`;
  if (!hasGame(setup)) return present(matches.map((match) => taskExampleAt(setup, match, idOf(match))));
  const group = `${game} seed ${seed}`;
  const failures = matches.filter(({ hasJustFailed }) => hasJustFailed);
  return [
    ...failures.map((match) => correctionIn(setup, match, { id: idOf(match), group })),
    ...againIn(setup, matches, { id: `${episode} again`, group }),
  ];
}

/** Episodes are recorded as they end, so they are sorted to make the same file each time. */
export function rolloutExamples(run: StoredRun, catalog: Catalog): Outcome[] {
  const logs = Array.from(recordsOf([run], rolloutRecordSchema), ({ episode }) => episode).sort();
  return logs.flatMap((log) => episodeExamples(join(episodesIn(run.folder), log), catalog));
}
