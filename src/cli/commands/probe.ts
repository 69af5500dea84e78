import { type Command, Option } from 'commander';
import { games } from '../../../games/index.ts';
import { type Condition, conditions } from '../../../transcripts/conditions.ts';
import { InputError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/events.ts';
import { readInput } from '../../core/files.ts';
import { type Format, formats, type Notation, notations } from '../../core/settings.ts';
import type { Experiment } from '../../experiments/experiment.ts';
import { type Source, sources } from '../../experiments/probe/records.ts';
import { backendOf } from '../../models/backends.ts';
import { demand } from '../../models/model.ts';
import { type BatchCommand, type BatchOptions, ladderOf, modelsOf, runBatch, withBatchOptions } from '../batch.ts';
import { GAME_NAMES, readWording, seedOption, wordingOption } from '../game-options.ts';
import { identify, SCORING_SERVERS, withRemoteOptions } from '../model-options.ts';
import { list, listOf, whole } from '../values.ts';

interface Options extends BatchOptions {
  game?: string[];
  notation?: Notation[];
  format?: Format[];
  conditions?: Condition[];
  source?: Source[];
  positions?: number;
  seed?: number;
  wording?: string;
  items?: string;
  ladder?: boolean;
}

async function experimentOf(options: Options): Promise<Experiment> {
  const common = {
    formats: options.format ?? ['chat' as const],
    conditions: options.conditions ?? conditions,
    seed: options.seed ?? 1,
    wording: await readWording(options.wording),
  };
  if (options.items !== undefined) {
    if (options.game ?? options.notation ?? options.source)
      throw new InputError('--items takes no --game, --notation or --source.');
    const { itemProbe, parseItems } = await import('../../experiments/probe/items.ts');
    return itemProbe(
      parseItems(await readInput(options.items, 'items'), options.items).slice(0, options.positions),
      common,
    );
  }
  return (await import('../../experiments/probe/games.ts')).gameProbe({
    ...common,
    games: options.game ?? games.map(({ name }) => name),
    notations: options.notation ?? [...notations],
    sources: options.source ?? ['perturbed'],
    positions: options.positions ?? 40,
  });
}

export const probeCommand: BatchCommand<Options> = {
  cacheTokens: 2048,
  plan: experimentOf,
  define: (command) =>
    command
      .option('--game <names>', `${GAME_NAMES} (default: all)`, list)
      .option('--notation <names>', `${notations.join(', ')} (default: all)`, listOf(notations))
      .option('--format <names>', `${formats.join(', ')} (default: chat)`, listOf(formats))
      .option('--conditions <names>', `${conditions.join(', ')} (default: all)`, listOf(conditions))
      .option('--source <names>', `of the failed move: ${sources.join(', ')} (default: perturbed)`, listOf(sources))
      .option('--positions <n>', 'positions for each game (default: 40), or the first n of --items', whole(1, 10_000))
      .addOption(new Option('--items <file>', 'your own items, as JSON Lines, in place of the games'))
      .option('--ladder', 'the models are stages of training, in order')
      .addOption(seedOption())
      .addOption(wordingOption()),
};

async function run(options: Options): Promise<void> {
  const models = modelsOf(options);
  for (const name of models) demand('score', name, backendOf(name).can, 'The probe');
  if (options.ladder && models.length < 2)
    throw new InputError('--ladder needs two models or more, in order: --model A,B,C.');
  const experiment = await experimentOf(options);
  const stages: ModelInfo[] = [];
  for (const name of options.ladder && !options.dryRun ? models : []) stages.push(await identify(name, options));
  await runBatch({ ...experiment, ladder: ladderOf(stages) }, options, probeCommand.cacheTokens);
}

export function probe(program: Command): void {
  const command = program.command('probe').description('score a failed move before and after each kind of record');
  withRemoteOptions(
    withBatchOptions(probeCommand.define(command), `Hugging Face ids, folders, or ${SCORING_SERVERS}`),
  ).action(run);
}
