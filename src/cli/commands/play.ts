import type { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { DEFAULT_HARNESS, DEFAULT_MODEL, withDefaults } from '../../core/settings.ts';
import type { Choice } from '../../store/choice.ts';
import { openArena, printLive, type ViewOptions, wantsScreen, withViewOptions } from '../arena.ts';
import {
  chosenSettings,
  GAME_NAMES,
  type GameOptions,
  HARNESS_NAMES,
  temperatureOption,
  withGameOptions,
} from '../game-options.ts';
import { type ModelOptions, SERVERS, withModelOptions, withRemoteOptions } from '../model-options.ts';
import { list } from '../values.ts';

type Options = GameOptions & ModelOptions & ViewOptions & { harness?: string[]; save?: string };

/** Only the screen remembers: in a script, the same command must always mean the same episode. */
async function rememberedChoice(options: Options): Promise<Choice> {
  if (!wantsScreen(options)) return {};
  const { game, harnesses, model } = (await import('../../store/choice.ts')).lastChoice();
  const { gameNames, harnessNames } = await import('../../arena/catalog.ts');
  return {
    game: gameNames().find((name) => name === game),
    harnesses: harnesses?.every((name) => harnessNames().includes(name)) ? harnesses : undefined,
    model,
  };
}

async function run(options: Options, { args, parent }: Command): Promise<void> {
  // As the default command, this is also where a mistyped one arrives.
  if (args.length > 0)
    throw new InputError(
      `Unknown command or argument "${args[0]}". Commands: ${parent?.commands.map((each) => each.name()).join(', ')}.`,
    );
  const { checkPlan, startEpisode } = await import('../../arena/episode.ts');
  const { checkReplaceable } = await import('../../store/episodes.ts');
  const remembered = await rememberedChoice(options);
  const chosen = await chosenSettings(options);
  const game = chosen.game ?? (chosen.level !== undefined || chosen.format === 'ragen' ? 'sokoban' : remembered.game);
  const plan = {
    settings: withDefaults({ ...chosen, game }),
    harnesses: options.harness ?? remembered.harnesses ?? [DEFAULT_HARNESS],
  };
  const name = options.model ?? remembered.model ?? DEFAULT_MODEL;
  checkPlan(plan);
  if (options.save) checkReplaceable(options.save);
  if (wantsScreen(options)) {
    await openArena(options, { ...plan, model: name, rotates: game === undefined }, (arena) => {
      const begin = (): Promise<void> => arena.play({}, options.save);
      // A remembered model may be gone. The arena then stays open, so that the menu can choose another.
      return options.model === undefined && remembered.model ? arena.attempt(begin) : begin();
    });
  }
  await printLive(name, (model) => startEpisode(model, plan), options);
}

export function play(program: Command): void {
  const command = program
    .command('play', { isDefault: true })
    .allowExcessArguments()
    .description('open the arena (the default); without a terminal, play one episode and print it')
    .option('--game <name>', `${GAME_NAMES} (default: each in turn)`)
    .option('--harness <names>', `${HARNESS_NAMES}; several play side by side (default: ${DEFAULT_HARNESS})`, list)
    .addOption(temperatureOption())
    .option('--save <file>', 'also write the episode to this file');
  withRemoteOptions(
    withViewOptions(
      withModelOptions(withGameOptions(command), `a Hugging Face id[@revision], a folder, or ${SERVERS}`),
    ),
  ).action(run);
}
