/** What `play`, `replay` and `demo` share: opening the arena, or narrating when there is no terminal. */
import type { Command } from 'commander';
import type { GameEvent, GameHeader } from '../core/events.ts';
import { DEFAULT_HARNESS, DEFAULT_MODEL, withDefaults } from '../core/settings.ts';
import { plural } from '../core/text.ts';
import { describeHeader, narrator } from '../report/narration.ts';
import type { ArenaOptions } from '../tui/run.ts';
import type { Programme } from '../tui/state/arena.ts';
import { loadModel, type ModelOptions } from './model-options.ts';
import { isInteractive, print, printJson, tell } from './output.ts';

/** Room in the cache for eight lanes of a long game. */
export const ARENA_CACHE_TOKENS = 16_384;

export interface ViewOptions {
  json?: boolean;
  plain?: boolean;
  ascii?: boolean;
}

export function withViewOptions(command: Command): Command {
  return command
    .option('--json', 'print JSON Lines, and open no screen')
    .option('--plain', 'print plain lines, and open no screen: for a screen reader')
    .option('--ascii', 'draw the screen with ASCII only');
}

export function wantsScreen({ json, plain }: ViewOptions): boolean {
  return !json && !plain && isInteractive();
}

export const defaultProgramme: Programme = {
  settings: withDefaults({}),
  harnesses: [DEFAULT_HARNESS],
  model: DEFAULT_MODEL,
  rotates: true,
};

export async function openArena(
  options: ViewOptions & ModelOptions,
  programme: Programme,
  begin: ArenaOptions['begin'],
): Promise<never> {
  const { runArena } = await import('../tui/run.ts');
  const saved = await runArena({
    programme,
    ascii: options.ascii,
    load: (name, onProgress, signal) =>
      loadModel(name, { ...options, cacheTokens: ARENA_CACHE_TOKENS, onProgress, signal }),
    begin,
  });
  if (saved.length > 0)
    tell(`Saved ${plural(saved.length, 'episode')}. To watch the last again:\n  backfire replay "${saved.at(-1)}"`);
  // A download may still be under way. It resumes next time.
  process.exit(0);
}

export async function printEpisode(
  header: GameHeader,
  events: AsyncIterable<GameEvent> | GameEvent[],
  json?: boolean,
): Promise<void> {
  const narrate = narrator(header);
  if (json) printJson(header);
  else print(describeHeader(header));
  for await (const event of events) {
    if (json) printJson(event);
    else for (const line of narrate(event)) print(line);
  }
}
