import type { Command } from 'commander';
import { defaultWording, WORDING_VERSION } from '../../../transcripts/wording.ts';
import { print } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';

export function wording(program: Command): void {
  program
    .command('wording')
    .description('print every sentence that a model reads, as a file for --wording')
    .action(({ catalog }: PluginOptions) => {
      const entries = Object.entries({ version: WORDING_VERSION, ...defaultWording(catalog.games) });
      // A JSON string is a YAML string, and keeps the spaces and line ends that a prompt depends on.
      print(entries.map(([key, text]) => `${key}: ${JSON.stringify(text)}`).join('\n'));
    });
}
