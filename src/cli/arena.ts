/** What `play`, `replay` and `demo` share: opening the arena, or narrating when there is no terminal. */

import { basename } from 'node:path';
import { withDefaults } from '../arena/defaults.ts';
import { commandLine } from '../core/command.ts';
import { TooLong } from '../core/errors.ts';
import type { GameEvent } from '../core/events.ts';
import { unique } from '../core/lists.ts';
import { type OptionValues, switchOption } from '../core/options.ts';
import { DEFAULT_HARNESS, DEFAULT_MODEL } from '../core/settings.ts';
import { listInWords, plural } from '../core/text.ts';
import { loadModel } from '../models/backends.ts';
import type { Model } from '../models/model.ts';
import { CapReached } from '../models/remote/meter.ts';
import { describeHeader, narrator } from '../report/narration.ts';
import { describeRouting, routingNarrator } from '../report/routing-narration.ts';
import type { LiveEpisode, Recording } from '../store/episodes.ts';
import type { ArenaOptions } from '../tui/app.tsx';
import type { NextEpisode } from '../tui/state/state.ts';
import { loadWithProgress, type ModelFlags, meterFor, modelFlagsIn } from './model-options.ts';
import { hasReader, isInteractive, print, printJson, tell } from './output.ts';
import type { PluginOptions } from './plugin-options.ts';

/** Room in the cache for eight lanes of a long game. */
const ARENA_CACHE_TOKENS = 16_384;

export const viewOptions = {
  json: switchOption('print JSON Lines, and open no screen'),
  plain: switchOption('print plain lines, and open no screen: for a screen reader'),
  ascii: switchOption('draw the screen with ASCII only'),
};
export type ViewOptions = OptionValues<typeof viewOptions>;

export function wantsScreen({ json, plain }: ViewOptions): boolean {
  return !json && !plain && isInteractive();
}

export const defaultEpisode: NextEpisode = {
  settings: withDefaults({}),
  harnesses: [DEFAULT_HARNESS],
  models: [DEFAULT_MODEL],
  rotates: true,
};

export async function openArena(
  options: ViewOptions & ModelFlags & PluginOptions,
  next: NextEpisode,
  begin: ArenaOptions['begin'],
): Promise<never> {
  const { runArena } = await import('../tui/app.tsx');
  const meter = meterFor(options);
  const { episodes, harnesses, savedFor } = await runArena({
    next,
    catalog: options.catalog,
    ascii: options.ascii,
    load: (name, onProgress, signal) =>
      loadModel(name, { ...options, cacheTokens: ARENA_CACHE_TOKENS, meter, onProgress, signal }),
    begin,
  });
  const flags = { ...modelFlagsIn(options), plugin: options.plugin };
  if (episodes.length > 0) {
    const command = commandLine(['replay', ...episodes.slice(-1)], flags);
    tell(`Saved ${plural(episodes.length, 'episode')}. To watch the last again:\n  ${command}`);
  }
  const last = harnesses.at(-1);
  if (last) {
    const own = { harness: last, out: `runs/${basename(last, '.yaml')}` };
    const command = commandLine(['remedy', '--quick'], { model: savedFor, ...flags, ...own });
    tell(`Saved ${listInWords(unique(harnesses))}. To test a wording on many positions:\n  ${command}`);
  }
  // A download may still be under way. It resumes next time.
  process.exit(0);
}

/** It stops when its reader leaves, unless the episode must also be `saved` whole. */
export async function printEpisode(episode: Recording | LiveEpisode, json?: boolean, saved = false): Promise<void> {
  async function showAll<Event>(events: AsyncIterable<Event> | Event[], show: (event: Event) => void): Promise<void> {
    for await (const event of events) {
      show(event);
      if (!saved && !hasReader()) return;
    }
  }
  if (json) {
    printJson(episode.header);
    await showAll<object>(episode.events, printJson);
  } else if (episode.kind === 'routing') {
    print(describeRouting(episode.header));
    const narrate = routingNarrator(episode.header);
    await showAll(episode.events, (event) => narrate(event).forEach(print));
  } else {
    print(describeHeader(episode.header));
    const narrate = narrator(episode.header);
    await showAll(episode.events, (event) => narrate(event).forEach(print));
  }
}

/** An episode in which not even the first context fits is bad input, and no result. */
async function* refusedIfNothingFits(events: AsyncIterable<GameEvent>): AsyncGenerator<GameEvent> {
  let played = false;
  let notice = '';
  let cause: string | undefined;
  for await (const event of events) {
    if (event.type === 'attempt') played = true;
    if (event.type === 'notice') notice = event.message;
    if (event.type === 'outcome' && event.outcome === 'context-limit') cause = notice;
    yield event;
  }
  if (cause && !played) throw new TooLong(cause);
}

/** Plays one episode with no screen, saving it as it is printed. */
export async function printLive(
  names: string[],
  begin: (models: Model[]) => LiveEpisode,
  options: ViewOptions & ModelFlags & { save?: string },
): Promise<void> {
  const { keptInLibrary } = await import('../store/episodes.ts');
  const loading = { ...options, cacheTokens: ARENA_CACHE_TOKENS, meter: meterFor(options) };
  const models: Model[] = [];
  try {
    for (const name of names) models.push(await loadWithProgress(loadModel, name, loading));
    const episode = begin(models);
    if (episode.kind === 'game') episode.events = refusedIfNothingFits(episode.events);
    const live = keptInLibrary(episode, options.save);
    await printEpisode(live, options.json, options.save !== undefined).catch((error) => {
      if (!(error instanceof CapReached)) throw error;
      tell(error.message);
    });
    tell(`Saved as ${options.save ?? live.path}`);
  } finally {
    for (const model of models) model.close();
  }
}
