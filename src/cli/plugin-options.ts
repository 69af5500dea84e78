import type { Command } from 'commander';
import type { Catalog } from '../arena/catalog.ts';
import { repeated } from '../core/options.ts';

/** What `--plugin` comes to, among a command's options. */
export interface PluginOptions {
  catalog: Catalog;
  plugin?: string[];
}

/** Adds `--plugin`, and loads its files just before the command's action runs. */
export function withPlugins(command: Command): void {
  command
    .optionsGroup('Options:')
    .option(
      '--plugin <file>',
      'a module that adds your own games, environments, harnesses or formats; may be given again',
      repeated,
    )
    .hook('preAction', async () => {
      const { loadPlugins } = await import('../arena/plugins.ts');
      command.setOptionValue('catalog', await loadPlugins(command.opts().plugin ?? []));
    });
}
