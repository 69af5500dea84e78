/** What a reader must know of a run's episodes. */
import { groupBy, unique } from '../../core/lists.ts';
import { mostlyUnreadable } from '../../core/measures.ts';
import { plural } from '../../core/text.ts';
import { keyOf } from '../keys.ts';
import { type Row, repliesIn } from '../rows.ts';
import type { RolloutRecord } from './records.ts';

export function episodeWarnings(rows: (RolloutRecord & Row)[], pooled: number): string[] {
  const warnings: string[] = [];
  if (pooled < rows.length) {
    warnings.push(
      `The models did not play the same games, seeds and harnesses. They are pooled only on those that they share (${pooled} of ${plural(rows.length, 'episode')}), and each model's own rows have all of its episodes.`,
    );
  }
  for (const [model, own] of groupBy(rows, (row) => row.model)) {
    const { attempts, unreadable } = repliesIn(own);
    if (mostlyUnreadable({ attempts, unreadable }))
      warnings.push(
        `Most replies of ${model} are unreadable (${unreadable} of ${attempts}), so its repeat rates say nothing of its play. If it explains its moves, try --replies free.`,
      );
  }
  const greedy = rows.filter(({ temperature }) => temperature === 0);
  const seeds = unique(greedy.map(({ format, game, seed }) => keyOf(format, game, seed))).length;
  const starts = unique(greedy.map(({ format, cluster }) => keyOf(format, cluster))).length;
  if (starts < seeds) {
    warnings.push(
      `On this level ${seeds} seeds give only ${plural(starts, 'different start')}, and greedy play from one start is one episode. Intervals count each start once. For more, use --temperature or a longer --opening.`,
    );
  }
  const outgrown = rows.filter(({ outcome }) => outcome === 'context-limit');
  if (outgrown.length > 0) {
    warnings.push(
      `${plural(outgrown.length, 'episode')} outgrew the model's context window, the first being ${outgrown[0].key}. The turns played count in the rates, and the totals and outcomes leave such episodes out.`,
    );
  }
  const unjudged = rows.filter(({ play }) => !play);
  if (unjudged.length > 0) {
    warnings.push(
      `Legal moves and progress are not known for ${plural(unjudged.length, 'episode')} of an older version: their logs are missing, or their game needs its --plugin.`,
    );
  }
  for (const [game, own] of groupBy(rows, (row) => row.game)) {
    const lacking = own.filter(({ play }) => play && play.progress === undefined);
    if (lacking.length > 0)
      warnings.push(
        `Progress in ${game} is not measured on ${plural(lacking.length, 'episode')}: ${lacking[0].play?.measure ? 'the level is too large to search, or cannot be solved' : 'the game defines none'}.`,
      );
  }
  return warnings;
}
