import { findFormat } from '../../transcripts/formats.ts';
import type { Settings } from '../core/settings.ts';
import { BUILT_IN, type Catalog, hasTools } from './catalog.ts';

/** The longest built-in solution takes four replies, its last word included. */
export const TOOL_TASK = { opening: 0, maxTurns: 8 };

/** What was chosen, with a default for each other setting. */
export function withDefaults(chosen: Partial<Settings>, catalog: Catalog = BUILT_IN): Settings {
  const format = chosen.format ?? 'chat';
  const isToolTask = catalog.environments.some((each) => each.name === chosen.game && hasTools(each));
  const usual = isToolTask ? TOOL_TASK : findFormat(format);
  return {
    game: chosen.game ?? 'sokoban',
    notation: chosen.notation ?? 'code',
    format,
    seed: chosen.seed ?? 1,
    opening: chosen.opening ?? usual.opening,
    maxTurns: chosen.maxTurns ?? usual.maxTurns,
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
