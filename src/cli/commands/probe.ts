import { type Command, Option } from 'commander';
import { games } from '../../../games/index.ts';
import { type Condition, conditions } from '../../../transcripts/conditions.ts';
import { InputError } from '../../core/errors.ts';
import { readInput } from '../../core/files.ts';
import { unique } from '../../core/lists.ts';
import { type Format, formats, type Notation, notations } from '../../core/settings.ts';
import type { Experiment } from '../../experiments/experiment.ts';
import { type Source, sources } from '../../experiments/probe/records.ts';
import { isRemote } from '../../models/remote/load.ts';
import { type BatchOptions, modelsOf, runBatch, withBatchOptions } from '../batch.ts';
import { GAME_NAMES, readWording, seedOption, wordingOption } from '../game-options.ts';
import { identify } from '../model-options.ts';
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

/** Stages are known by their revisions, since two can share a name. */
async function ladderOf(options: Options): Promise<string[] | undefined> {
  if (!options.ladder) return undefined;
  const stages: string[] = [];
  for (const name of modelsOf(options)) stages.push(options.dryRun ? name : await identify(name));
  if (unique(stages).length < 2) throw new InputError('--ladder needs two models or more, in order: --model A,B,C.');
  return unique(stages);
}

async function experimentOf(options: Options): Promise<Experiment> {
  const common = {
    formats: options.format ?? ['chat' as const],
    conditions: options.conditions ?? conditions,
    seed: options.seed ?? 1,
    wording: await readWording(options.wording),
  };
  if (options.items !== undefined) {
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

export function probe(program: Command): void {
  const command = program
    .command('probe')
    .description('score a failed move before and after each kind of record')
    .option('--game <names>', `${GAME_NAMES} (default: all)`, list)
    .option('--notation <names>', `${notations.join(', ')} (default: all)`, listOf(notations))
    .option('--format <names>', `${formats.join(', ')} (default: chat)`, listOf(formats))
    .option('--conditions <names>', `${conditions.join(', ')} (default: all)`, listOf(conditions))
    .option('--source <names>', `of the failed move: ${sources.join(', ')} (default: perturbed)`, listOf(sources))
    .option('--positions <n>', 'positions for each game (default: 40), or the first n of --items', whole(1, 10_000))
    .addOption(
      new Option('--items <file>', 'your own items, as JSON Lines, in place of the games').conflicts([
        'game',
        'notation',
        'source',
      ]),
    )
    .option('--ladder', 'the models are stages of training, in order')
    .addOption(seedOption())
    .addOption(wordingOption());
  withBatchOptions(command, 'Hugging Face ids or folders').action(async (options: Options) => {
    const remote = modelsOf(options).find(isRemote);
    if (remote) throw new InputError(`The probe scores a given move, which ${remote} cannot do. Use a local model.`);
    await runBatch({ ...(await experimentOf(options)), ladder: await ladderOf(options) }, options, 2048);
  });
}
