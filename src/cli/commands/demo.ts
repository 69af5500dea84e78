import { join } from 'node:path';
import type { Command } from 'commander';
import { PACKAGE_FOLDER } from '../../core/version.ts';
import { withViewOptions } from '../arena.ts';
import { showRecording } from './replay.ts';

export function demo(program: Command): void {
  withViewOptions(program.command('demo'))
    .description('watch a recording of five harnesses side by side; needs no model and no network')
    .action((options) => showRecording(join(PACKAGE_FOLDER, 'replays', 'demo.jsonl'), options));
}
