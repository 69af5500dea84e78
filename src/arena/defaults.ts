import { findFormat } from '../../transcripts/formats.ts';
import type { Settings } from '../core/settings.ts';

/** What was chosen, with a default for each other setting. */
export function withDefaults(chosen: Partial<Settings>): Settings {
  const format = chosen.format ?? 'chat';
  return {
    game: chosen.game ?? 'sokoban',
    notation: chosen.notation ?? 'code',
    format,
    seed: chosen.seed ?? 1,
    opening: chosen.opening ?? findFormat(format).opening,
    maxTurns: chosen.maxTurns ?? findFormat(format).maxTurns,
    temperature: chosen.temperature ?? 0,
    opponent: chosen.opponent ?? 'random',
    takeback: chosen.takeback ?? false,
    listLegal: chosen.listLegal ?? false,
    think: chosen.think ?? false,
    replies: chosen.replies === 'strict' ? undefined : chosen.replies,
    level: chosen.level,
    wording: chosen.wording,
    variants: chosen.variants,
  };
}
