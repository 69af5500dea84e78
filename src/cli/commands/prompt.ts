import type { Command } from 'commander';
import { InputError } from '../../core/errors.ts';
import { DEFAULT_HARNESS, withDefaults } from '../../core/settings.ts';
import { chosenSettings, GAME_NAMES, type GameOptions, HARNESS_NAMES, withGameOptions } from '../game-options.ts';
import { printJson, tell } from '../output.ts';
import { repeated } from '../values.ts';

async function run(options: GameOptions & { harness: string; reply?: string[] }): Promise<void> {
  const { checkPlan, noticesOf } = await import('../../arena/episode.ts');
  const { afterGiven, openingMoves, outcomeOf, submit } = await import('../../arena/match.ts');
  const { contextOf, promptOf } = await import('../../arena/context.ts');
  const { setup, lanes } = checkPlan({
    settings: withDefaults(await chosenSettings(options)),
    harnesses: [options.harness],
  });
  const given = openingMoves(setup);
  noticesOf(setup, given.length).forEach(tell);
  let match = afterGiven(setup, given);
  for (const [index, reply] of (options.reply ?? []).entries()) {
    match = submit(setup, match, setup.dialect.finish(reply) ?? reply);
    const outcome = outcomeOf(setup, match);
    if (outcome)
      throw new InputError(`The episode ends with reply ${index + 1} (${outcome}), so no prompt follows it.`);
  }
  printJson(promptOf(setup, contextOf(setup, lanes[0], match)));
}

export function prompt(program: Command): void {
  const command = program
    .command('prompt')
    .description('print what a model would be sent, as JSON; needs no model')
    .option('--game <name>', `${GAME_NAMES} (default: sokoban)`)
    .option('--harness <name>', HARNESS_NAMES, DEFAULT_HARNESS)
    .option('--reply <text>', "the model's reply, once for each turn so far", repeated);
  withGameOptions(command).action(run);
}
