import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { withDefaults } from '../../arena/defaults.ts';
import { chosenHarnesses } from '../../arena/harness-options.ts';
import {
  chosenSettings,
  type EpisodeChoices,
  episodeOptions,
  GAME_NAMES,
  HARNESS_NAMES,
  impliedGame,
} from '../../arena/options.ts';
import { InputError } from '../../core/errors.ts';
import { nameList, nonNegative } from '../../core/options.ts';
import { DEFAULT_HARNESS, DEFAULT_MODEL } from '../../core/settings.ts';
import type { MenuChoice } from '../../store/choice.ts';
import { openArena, printLive, type ViewOptions, viewOptions, wantsScreen } from '../arena.ts';
import { withOptions } from '../flags.ts';
import { type ModelFlags, SERVERS, withModelOptions, withRemoteOptions } from '../model-options.ts';
import { openingFor } from '../opening.ts';
import { tell } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';

type PlayOptions = EpisodeChoices & ModelFlags & ViewOptions & PluginOptions & { harness?: string[]; save?: string };

/** Only the screen remembers: in a script, the same command must always mean the same episode. */
async function rememberedChoice(options: PlayOptions): Promise<MenuChoice> {
  if (!wantsScreen(options)) return {};
  const { game, harnesses, model } = (await import('../../store/choice.ts')).lastChoice();
  const { environmentNames, harnessNames } = await import('../../arena/catalog.ts');
  return {
    game: environmentNames(options.catalog).find((name) => name === game),
    harnesses: harnesses?.every((name) => harnessNames(options.catalog).includes(name)) ? harnesses : undefined,
    model,
  };
}

async function run(options: PlayOptions, { args, parent }: Command): Promise<void> {
  // As the default command, this is also where a mistyped one arrives.
  if (args.length > 0) {
    const names = parent?.commands.map((each) => each.name()) ?? [];
    const hint = names.length > 1 ? `Commands: ${names.join(', ')}.` : 'A command comes before its options.';
    throw new InputError(`Unknown command or argument "${args[0]}". ${hint}`);
  }
  const { checkPlan, startEpisode } = await import('../../arena/episode.ts');
  const remembered = await rememberedChoice(options);
  const { catalog } = options;
  const opening = wantsScreen(options) ? openingFor(options, remembered) : {};
  const usual = (!options.variant && remembered.harnesses) || opening.harnesses || [DEFAULT_HARNESS];
  const { names, own } = chosenHarnesses(options, usual, catalog);
  const chosen = chosenSettings(options, own, tell, catalog);
  const game = chosen.game ?? impliedGame(chosen) ?? remembered.game;
  const plan = {
    settings: withDefaults({ ...chosen, game: game ?? opening.game }, catalog),
    harnesses: names,
    catalog,
  };
  const named = options.model ?? remembered.model ?? DEFAULT_MODEL;
  // A folder's own name may hold a comma.
  const models = existsSync(named) || !named.includes(',') ? [named] : nameList(named);
  checkPlan(plan, models.length);
  if (wantsScreen(options)) {
    await openArena(options, { ...plan, models, rotates: game === undefined }, (session) => {
      const begin = (): Promise<unknown> => session.play({ plan, models }, options.save);
      // A remembered model may be gone. The arena then stays open, so that the menu can choose another.
      return options.model === undefined && remembered.model ? session.attempt(begin) : begin();
    });
  }
  await printLive(models, (loaded) => startEpisode(loaded, plan, { why: true }), options);
}

export function play(program: Command): void {
  const command = program
    .command('play', { isDefault: true })
    .allowExcessArguments()
    .description('open the arena (the default); without a terminal, play one episode and print it')
    .option('--game <name>', `${GAME_NAMES} (default: each in turn)`)
    .option(
      '--harness <names>',
      `${HARNESS_NAMES}; several play side by side (default: ${DEFAULT_HARNESS}; with no options, the screen sets legal beside it)`,
      nameList,
    )
    .option('--temperature <t>', 'sample at this temperature, seeded (default: 0, greedy)', nonNegative)
    .option('--save <file>', 'also write the episode to this file');
  const models = `a Hugging Face id[@revision], a folder, or ${SERVERS}; several play side by side`;
  withModelOptions(withOptions(command, episodeOptions), models);
  withRemoteOptions(withOptions(command, viewOptions)).action(run);
}
