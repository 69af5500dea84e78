import { type Command, Option } from 'commander';
import { isPath, readWording } from '../../../harnesses/file.ts';
import { knownIn } from '../../arena/catalog.ts';
import { withDefaults } from '../../arena/defaults.ts';
import { candidates } from '../../arena/gain.ts';
import { chosenHarnesses } from '../../arena/harness-options.ts';
import { chosenSettings, type EpisodeChoices, episodeOptions, GAME_NAMES, HARNESS_NAMES } from '../../arena/options.ts';
import { InputError } from '../../core/errors.ts';
import { repeated } from '../../core/options.ts';
import { DEFAULT_HARNESS } from '../../core/settings.ts';
import { readItems } from '../../experiments/audit/read-items.ts';
import type { LookupSettings, LookupTarget } from '../../experiments/probe/lookup.ts';
import { withOptions } from '../flags.ts';
import { printJson, tell } from '../output.ts';
import type { PluginOptions } from '../plugin-options.ts';

type PromptOptions = EpisodeChoices &
  PluginOptions &
  Partial<LookupTarget> & { harness?: string; reply?: string[]; run?: string; items?: string };

/** What only an episode has, and what a run folder knows by itself. */
const OF_AN_EPISODE = [
  'game',
  'harness',
  'reply',
  'opening',
  'maxTurns',
  'opponent',
  'takeback',
  'listLegal',
  'think',
  'replies',
  'level',
];
const OF_A_RUN = ['seed', 'wording', 'variant', 'items'];

async function lookupSettingsOf({ seed, wording, items, catalog }: PromptOptions): Promise<LookupSettings> {
  return {
    seed,
    wording: readWording(wording, knownIn(catalog)),
    items: items === undefined ? undefined : await readItems(items, { catalog }, tell),
  };
}

async function printScored(item: string, options: PromptOptions): Promise<void> {
  const { findRequest, lookupSettingsIn } = await import('../../experiments/probe/lookup.ts');
  const { condition: given = 'fail', candidate = 'failed', model, run, variant, catalog } = options;
  const { names, own } = chosenHarnesses({ harness: isPath(given) ? [given] : [], variant }, [], catalog);
  const condition = isPath(given) ? names[0] : given;
  const lookup = run === undefined ? { ...(await lookupSettingsOf(options)), own } : lookupSettingsIn(run);
  const layout = { format: options.format ?? lookup.format, notation: options.notation ?? lookup.notation };
  const { prompt, continuation } = await findRequest(
    { item, condition, candidate, model },
    { ...lookup, ...layout },
    catalog,
  );
  printJson({ ...prompt, continuation });
}

async function printTurn(options: PromptOptions): Promise<void> {
  const { noticesOf } = await import('../../arena/episode.ts');
  const { playerOf } = await import('../../arena/setup.ts');
  const { afterGiven, openingMoves, outcomeOf, submit } = await import('../../arena/match.ts');
  const { contextOf } = await import('../../arena/context.ts');
  const { harness, variant, catalog } = options;
  const usual = variant ? [] : [DEFAULT_HARNESS];
  const { names, own } = chosenHarnesses(
    { harness: harness === undefined ? undefined : [harness], variant },
    usual,
    catalog,
  );
  const player = playerOf(withDefaults(chosenSettings(options, own, tell, catalog), catalog), names[0], catalog);
  const { setup } = player;
  const given = openingMoves(setup);
  noticesOf(setup, given.length).forEach(tell);
  let match = afterGiven(setup, given);
  for (const [index, reply] of (options.reply ?? []).entries()) {
    match = submit(setup, match, setup.dialect.finish(reply) ?? reply);
    const outcome = outcomeOf(setup, match);
    if (outcome)
      throw new InputError(`The episode ends with reply ${index + 1} (${outcome}), so no prompt follows it.`);
  }
  printJson((await contextOf(player, match)).prompt);
}

function run(options: PromptOptions): Promise<void> {
  if (options.item !== undefined) return printScored(options.item, options);
  const stray = (['condition', 'candidate', 'run', 'items', 'model'] as const).find(
    (key) => options[key] !== undefined,
  );
  if (stray) throw new InputError(`--${stray} goes with --item ID.`);
  return printTurn(options);
}

export function prompt(program: Command): void {
  const command = program
    .command('prompt')
    .description('print what a model would be sent, or what the probe scored, as JSON; needs no model')
    .option('--game <name>', `${GAME_NAMES} (default: sokoban)`)
    .option('--harness <name>', `${HARNESS_NAMES} (default: ${DEFAULT_HARNESS})`)
    .option('--reply <text>', "the model's reply, once for each turn so far", repeated);
  withOptions(command, episodeOptions)
    .optionsGroup('What the probe scored:')
    .addOption(new Option('--item <id>', 'an item, such as sokoban-0001-perturbed').conflicts(OF_AN_EPISODE))
    .option('--condition <name>', 'any harness, or a point of a curve (default: fail)')
    .addOption(new Option('--candidate <name>', 'the move that is scored (default: failed)').choices(candidates))
    .option('--items <file>', 'the file of your own items')
    .addOption(
      new Option('--run <dir>', "take the items, wording and harnesses from a probe's folder").conflicts(OF_A_RUN),
    )
    .option('--model <name>', 'whose proposed move, where the folder has several')
    .action(run);
}
