/** What a reader must know of a run's episodes. */
import { present, sum, unique } from '../../core/lists.ts';
import { mostlyUnreadable } from '../../core/measures.ts';
import { plural } from '../../core/text.ts';
import { keyOf } from '../keys.ts';
import { repliesIn } from '../measures.ts';
import { byGroup, groupsOf, where } from '../rows.ts';
import type { Episode } from './measures.ts';
import type { RolloutRecord } from './records.ts';

export function notCallsWarning(records: RolloutRecord[]): string | false {
  const count = sum(records.map(({ task }) => task?.notCalls ?? 0));
  return (
    count > 0 &&
    `${plural(count, 'reply', 'replies')} that had to be a call had none, and ended the task. Either a ban refused every call that the model tried, or a server did not enforce must-call.`
  );
}

export function episodeWarnings(episodes: Episode[], pooled: number): string[] {
  const replies = Object.entries(byGroup(episodes, ['model'], (rows) => repliesIn(rows)));
  const greedy = where(episodes, { temperature: 0 });
  const seeds = groupsOf(greedy, ['format', 'game', 'seed']).length;
  const starts = unique(greedy.map(({ record, cluster }) => keyOf(record.format, cluster))).length;
  const outgrown = where(episodes, { outcome: 'context-limit' });
  const unjudged = episodes.filter(({ record }) => !record.play && !record.task);
  const unmeasured = episodes.filter(({ record }) => record.play && record.play.progress === undefined);
  return present([
    pooled < episodes.length &&
      `The models did not play the same games, seeds and harnesses. They are pooled only on those that they share (${pooled} of ${plural(episodes.length, 'episode')}), and each model's own rows have all of its episodes.`,
    ...replies.map(
      ([model, own]) =>
        mostlyUnreadable(own) &&
        `Most replies of ${model} are unreadable (${own.unreadable} of ${own.attempts}), so its repeat rates say nothing of its play. If it explains its moves, try --replies free.`,
    ),
    starts < seeds &&
      `On this level ${seeds} seeds give only ${plural(starts, 'different start')}, and greedy play from one start is one episode. Intervals count each start once. For more, use --temperature or a longer --opening.`,
    outgrown.length > 0 &&
      `${plural(outgrown.length, 'episode')} outgrew the model's context window, the first being ${outgrown[0].record.key}. The turns played count in the rates, and the totals and outcomes leave such episodes out.`,
    unjudged.length > 0 &&
      `Legal moves and progress are not known for ${plural(unjudged.length, 'episode')}: they have no list of moves, their logs are missing, or their game needs its --plugin.`,
    notCallsWarning(episodes.map(({ record }) => record)),
    ...groupsOf(unmeasured, ['game']).map(
      ({ values, rows }) =>
        `Progress in ${values.game} is not measured on ${plural(rows.length, 'episode')}: ${rows[0].record.play?.measure ? 'the level is too large to search, or cannot be solved' : 'the game defines none'}.`,
    ),
  ]);
}
