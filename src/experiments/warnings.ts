/** What a reader must know before trusting a run's numbers, besides its gaps. */
import { sokoban } from '../../games/sokoban/index.ts';
import { parseLevel } from '../../games/sokoban/level.ts';
import { isServed } from '../core/events.ts';
import { groupBy, unique } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import { THOUGHT_NOTICE } from '../models/text/reply-start.ts';
import type { RunPass } from '../store/manifest.ts';
import type { RefusedKey } from '../store/run-folder.ts';
import type { StoredRun } from './runs.ts';

const NAMED_KEYS = 10;

/** The harnesses of Backfire 0.1.0 that never struck a token out. */
const WITHOUT_A_BAN = ['clean', 'verbatim', 'instruction', 'abstract', 'echo', 'legal'];

/** Keys that were refused in the same words, as an item's conditions often are, are named by the first. */
export function refusalWarnings(refused: RefusedKey[]): string[] {
  if (refused.length === 0) return [];
  const groups = [...groupBy(refused, ({ reason }) => reason)];
  const named = groups.slice(0, NAMED_KEYS).map(([reason, [{ key }, ...others]]) => {
    return `Refused ${key}${others.length > 0 ? ` and ${others.length} more` : ''}: ${reason}`;
  });
  const count = `The model refused ${plural(refused.length, 'key')}, which no figure counts. "refused" in --json lists them all.`;
  return [count, ...named];
}

/**
 * In Backfire 0.1.0 a sampling decoder struck a banned token out of a distribution that it shared with the harnesses
 * beside it. A plug-in's harness may have banned too.
 */
function mayHaveLeaked({ settings, device }: RunPass): boolean {
  const played = (settings.harnesses ?? []) as string[];
  const mayBan = (name: string): boolean => !WITHOUT_A_BAN.includes(name);
  const sampled = Number(settings.temperature) > 0;
  return !isServed({ device }) && sampled && played.length > 1 && played.some(mayBan);
}

/** Where Backfire 0.1.0 measured otherwise than today's does, so that its records must not stand beside newer ones. */
export function firstReleaseWarnings(runs: StoredRun[]): string[] {
  const passes = runs.flatMap(({ folder, manifest }) => manifest.history.map((pass) => ({ ...pass, folder })));
  const older = passes.filter(({ versions }) => versions.backfire === '0.1.0');
  const again = 'Run it again in a new folder.';
  const warnings: string[] = [];
  for (const { model, settings, folder } of older.filter(mayHaveLeaked))
    warnings.push(
      `The episodes of ${model} at temperature ${settings.temperature} in ${folder} may be wrong: in Backfire 0.1.0, which played them, a ban could leak into the harnesses beside it. Run them again in a new folder.`,
    );
  for (const { model, notices } of passes) {
    if (notices?.includes(THOUGHT_NOTICE) && older.some((pass) => pass.model === model))
      warnings.push(
        `The figures for ${model} are wrong: Backfire 0.1.0 made some of its records inside the thought that its template opens. ${again}`,
      );
  }
  const level = older.find(({ settings }) => typeof settings.level === 'string')?.settings.level as string | undefined;
  if (level && sokoban.undecidable?.(parseLevel(level).position))
    warnings.push(
      `Backfire 0.1.0 played some of these episodes, and marked no losing move on a level this large, as today's does. ${again}`,
    );
  return unique(warnings);
}

export function noticesIn(runs: StoredRun[]): string[] {
  const passes = runs.flatMap(({ manifest }) => manifest.history);
  return unique(passes.flatMap(({ model, notices = [] }) => notices.map((notice) => `With ${model}: ${notice}`)));
}
