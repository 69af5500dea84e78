import { join } from 'node:path';
import type { Command } from 'commander';
import { BUILT_IN } from '../../arena/catalog.ts';
import { PACKAGE_FOLDER } from '../../core/version.ts';
import { defaultEpisode, openArena, type ViewOptions, viewOptions, wantsScreen } from '../arena.ts';
import { withOptions } from '../flags.ts';
import { showRecording } from './replay.ts';

async function run(flags: ViewOptions): Promise<void> {
  const options = { ...flags, catalog: BUILT_IN };
  if (!wantsScreen(options)) return showRecording(join(PACKAGE_FOLDER, 'replays', 'demo.jsonl'), options);
  const { tourBeats } = await import('../../tui/tour-script.ts');
  const { startTour } = await import('../../tui/state/tour.ts');
  await openArena(options, defaultEpisode, (session) => session.change((state) => startTour(state, tourBeats())));
}

export function demo(program: Command): void {
  withOptions(program.command('demo'), viewOptions)
    .description('take a one-minute tour, with no model and no network; without a terminal, print one recording')
    .action(run);
}
