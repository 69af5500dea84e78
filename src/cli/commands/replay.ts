import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { EXCHANGES_FILE, holdsExchanges } from '../../agents/exchange.ts';
import { InputError } from '../../core/errors.ts';
import { readBytes, readStart } from '../../core/files.ts';
import { wholeNumber } from '../../core/options.ts';
import { deviceOptions } from '../../models/options.ts';
import { caveatOf, claimsToBeEpisode, readEpisode } from '../../store/episodes.ts';
import { arrange, type LibraryOrder, libraryOrders, listLibrary } from '../../store/library.ts';
import { defaultEpisode, openArena, printEpisode, type ViewOptions, viewOptions, wantsScreen } from '../arena.ts';
import { withOptions } from '../flags.ts';
import { type ModelFlags, withRemoteOptions } from '../model-options.ts';
import { print, printJson, tell } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';
import { transcriptOptions } from '../transcript-options.ts';

interface ReplayOptions extends ViewOptions, ModelFlags, PluginOptions {
  export?: string;
  size?: string;
  game?: string;
  harness?: string;
  repeats?: number;
  sort: LibraryOrder;
}

async function showLibrary(folder: string | undefined, options: ReplayOptions): Promise<void> {
  const fields = (['game', 'model', 'harness', 'repeats'] as const).filter((field) => options[field] !== undefined);
  const query = fields.map((field) => `${field}:${options[field]}`).join(' ');
  if (wantsScreen(options)) {
    const { openLibrary } = await import('../../tui/state/library.ts');
    await openArena(options, defaultEpisode, (session) =>
      session.change((state) => openLibrary(state, { folder, query, order: options.sort })),
    );
  }
  const { libraryTable } = await import('../../report/library.ts');
  const entries = arrange(listLibrary(folder), query, options.sort);
  if (options.json) entries.forEach(printJson);
  else print(libraryTable(entries));
}

export async function showRecording(path: string, options: Omit<ReplayOptions, 'sort'>): Promise<void> {
  const recording = readEpisode(path);
  const caveat = caveatOf(recording);
  if (caveat) tell(caveat);
  if (options.export) await (await import('../export-episode.ts')).exportRecording(recording, options.export, options);
  else if (wantsScreen(options)) await openArena(options, defaultEpisode, (session) => session.open(recording, path));
  else await printEpisode(recording, options.json);
}

async function showFile(path: string, options: ReplayOptions): Promise<void> {
  // A pipe can be read only once, and is taken to hold an episode.
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const isOther = isFile && (/\.eval$/i.test(path) || holdsExchanges(readStart(path, 100)));
  if (!isFile || (!isOther && claimsToBeEpisode(readBytes(path, 'transcript'), path)))
    return showRecording(path, options);
  return (await import('../agent-replay.ts')).replayAgent(path, options);
}

function run(path: string | undefined, options: ReplayOptions): Promise<void> {
  if (path !== undefined && !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return showFile(path, options);
  if (path !== undefined && existsSync(join(path, EXCHANGES_FILE)))
    return showFile(join(path, EXCHANGES_FILE), options);
  if (options.export) throw new InputError('--export needs one episode: backfire replay FILE --export OUT.');
  return showLibrary(path, options);
}

export function replay(program: Command): void {
  const command = program
    .command('replay')
    .description("play back a saved episode or an agent's transcript; with no file, open the library")
    .argument(
      '[file]',
      "an episode, a folder of them such as a rollouts run, a transcript that audit reads, or a proxy's folder",
    )
    .option('--export <file>', 'write an asciinema cast (.cast) or Markdown (.md)')
    .option('--size <columns>x<rows>', "a cast's size (default: 100x30)")
    .option('--game <name>', 'library: only this game')
    .option(
      '--model <text>',
      'transcript: the model with which p and w score a failure; library: only models whose name holds this',
    )
    .option('--harness <name>', 'library: only this harness')
    .option('--repeats <n>', 'library: only episodes with at least so many repeats', wholeNumber(0, 1e6))
    .addOption(new Option('--sort <order>', 'library: the order').choices(libraryOrders).default('newest'));
  withRemoteOptions(withOptions(command, transcriptOptions, viewOptions, deviceOptions)).action(run);
}
