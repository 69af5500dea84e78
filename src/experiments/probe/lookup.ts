/** Finds the very request that the probe scores for one item and condition. */

import type { z } from 'zod';
import { conditionsIn } from '../../../harnesses/needs.ts';
import type { FormatName } from '../../../transcripts/format.ts';
import { findFormat } from '../../../transcripts/formats.ts';
import type { Wording } from '../../../transcripts/say.ts';
import { BUILT_IN, type Catalog, findGame, harnessNames } from '../../arena/catalog.ts';
import { type Candidate, questionsOf } from '../../arena/gain.ts';
import { checkLayout } from '../../arena/setup.ts';
import { InputError } from '../../core/errors.ts';
import { validate } from '../../core/files.ts';
import type { HarnessData } from '../../core/harness.ts';
import type { Notation } from '../../core/settings.ts';
import type { ScoreRequest } from '../../models/model.ts';
import { EVERY_LEGAL_MOVE, OFFERED_KEY } from '../../store/manifest.ts';
import { poolPath } from '../../store/run-folder.ts';
import { harnessesIn } from '../experiment.ts';
import { findRuns, recordsOf } from '../runs.ts';
import { checkAdded, type ProbeOptions } from './common.ts';
import { curveOf, doseCondition } from './curves.ts';
import { gameScene } from './game-scene.ts';
import { type Item, itemIn } from './item-file.ts';
import { sceneOfItem } from './items.ts';
import { chosenConditions } from './options.ts';
import { decisions } from './positions.ts';
import { AGAIN, keptItemSchema, OWN_ITEMS, type PoolEntry, poolEntrySchema, type Source, sources } from './records.ts';
import type { Scene } from './scene.ts';
import { taskItem, taskNamedBy } from './task-items.ts';

/** All that decides what an item's id and a condition's name mean. */
export interface LookupSettings {
  seed?: number;
  wording?: Wording;
  own?: HarnessData[];
  items?: Item[];
  /** Of a run folder: its items, with the moves that models proposed, and the harnesses that its plug-ins gave. */
  pool?: PoolEntry[];
  plugins?: string[];
  /** Whether its `{moves}` offered a losing move that had been taken back, as Backfire 0.2.0's did. */
  offeredEveryMove?: boolean;
  format?: FormatName;
  notation?: Notation;
}

export interface LookupTarget {
  item: string;
  condition: string;
  candidate: Candidate;
  model?: string;
}

/** The format and notation are the first that the run was asked for. */
export function lookupSettingsIn(folder: string): LookupSettings {
  const runs = findRuns(folder).filter(({ manifest }) => manifest.kind === 'probe');
  if (runs.length !== 1)
    throw new InputError(
      `${folder} holds ${runs.length === 0 ? 'no probe' : "several probes. Name one part's folder"}.`,
    );
  const [{ manifest }] = runs;
  const pool = [...recordsOf(runs, poolEntrySchema, poolPath)];
  const { formats, notations } = (manifest.history[0]?.settings ?? {}) as {
    formats?: FormatName[];
    notations?: Notation[];
  };
  return {
    seed: manifest.seed,
    wording: manifest.wording,
    own: harnessesIn(runs),
    items: manifest.fixed.items === OWN_ITEMS ? pool.map(itemIn) : undefined,
    pool,
    offeredEveryMove: manifest.fixed[OFFERED_KEY] === EVERY_LEGAL_MOVE,
    plugins: Object.keys(manifest.fixed).flatMap((key) => /^the plug-in of the harness (.+)/.exec(key)?.[1] ?? []),
    format: formats?.[0],
    notation: notations?.[0],
  };
}

/** A run's item is read from its pool, and not drawn again. A proposed move is one model's, in one layout. */
function keptItem(
  { item, model }: LookupTarget,
  pool: PoolEntry[],
  format: FormatName,
  notation: Notation,
): z.infer<typeof keptItemSchema> {
  const own = pool.filter((entry) => entry.item === item);
  if (own.length === 0) throw new InputError(`The run has no item "${item}". Its first is "${pool[0]?.item}".`);
  const found = own.filter(
    (entry) =>
      entry.source !== 'proposed' ||
      (entry.format === format && entry.notation === notation && entry.model === (model ?? entry.model)),
  );
  if (found.length > 1)
    throw new InputError(`Say whose proposal, with --model: ${found.map((entry) => entry.model).join(', ')}.`);
  if (!found[0]?.failed) throw new InputError(`The run has no proposed move for ${item} in this format and notation.`);
  return validate(keptItemSchema, found[0]);
}

function sceneOf(target: LookupTarget, lookup: LookupSettings, options: ProbeOptions): Promise<Scene> {
  const [format] = options.formats;
  if (lookup.items) {
    checkLayout(format, 'for --items');
    const item = lookup.items.find((each) => each.item_id === target.item);
    if (!item) throw new InputError(`No item has the id "${target.item}". The first is "${lookup.items[0].item_id}".`);
    return sceneOfItem(item, format, options);
  }
  const [, name, number, source = 'perturbed'] =
    new RegExp(`^(.+)-(\\d{1,5})(?:-(${sources.join('|')}))?$`).exec(target.item) ?? [];
  if (!name || Number(number) < 1 || Number(number) > 10_000)
    throw new InputError(
      `"${target.item}" is not an id such as sokoban-0001-perturbed. For your own items, add --items FILE.`,
    );
  const game = findGame(name, options.catalog);
  const notation = findFormat(format).fixedNotation ? 'code' : (lookup.notation ?? 'code');
  if (lookup.pool) {
    const id = `${name}-${number.padStart(4, '0')}`;
    const { failed, ...kept } = keptItem({ ...target, item: `${id}-${source}` }, lookup.pool, format, notation);
    return gameScene({ decision: { id, game, ...kept }, format, notation }, source as Source, failed, options);
  }
  if (source === 'proposed')
    throw new InputError("A proposed move is a model's own. Name the folder that has it: --run DIR.");
  const decision = decisions(game, options.seed, Number(number))[Number(number) - 1];
  const failed = decision.failed[source as Exclude<Source, 'proposed'>];
  return gameScene({ decision, format, notation }, source as Source, failed, options);
}

/** The first points of a curve are scored under the names of listed conditions. */
function scoredName(condition: string): string {
  const [, curve, point, pre] = /^(dose|distance)-(\d+)(:pre)?$/.exec(condition) ?? [];
  if (curve === 'dose' && !pre) return doseCondition(Number(point));
  return curve === 'distance' && Number(point) === 0 ? (pre ? 'pre' : 'fail') : condition;
}

function withTaskItem({ item: id }: LookupTarget, lookup: LookupSettings, catalog: Catalog): LookupSettings {
  const named = taskNamedBy(id, catalog);
  if (lookup.items || !named) return lookup;
  const item = taskItem(named.environment, named.seed, { wording: lookup.wording, catalog });
  if (!item) throw new InputError(`The task ${id} has no failure that it is wrong to repeat, so it is no item.`);
  return { ...lookup, items: [item] };
}

export async function findRequest(
  asked: LookupTarget,
  given: LookupSettings,
  catalog: Catalog = BUILT_IN,
): Promise<ScoreRequest> {
  const lookup = withTaskItem(asked, given, catalog);
  const target = { ...asked, condition: scoredName(asked.condition) };
  const { format = 'chat', seed = 1, wording, own = [], plugins = [] } = lookup;
  if (plugins.includes(target.condition) && !harnessNames(catalog).includes(target.condition))
    throw new InputError(`The harness ${target.condition} comes from a plug-in. Name its file: --plugin FILE.`);
  const curve = curveOf(target.condition);
  const onItems = lookup.items !== undefined;
  const again = target.condition === AGAIN && !own.some(({ name }) => name === AGAIN);
  const names = curve || again ? [] : [target.condition.replace(/:pre$/, '')];
  const chosen = chosenConditions(names, own, { catalog, onItems, curves: curve && [curve] });
  const options = { formats: [format], seed, wording, catalog, again, ...chosen };
  checkAdded(options, onItems);
  const harnesses = [...conditionsIn(format, chosen.conditions), ...chosen.added];
  const scene = await sceneOf(target, lookup, options);
  const offersMoves = chosen.added.some(({ ending }) => ending?.includes('{moves}'));
  if (lookup.offeredEveryMove && offersMoves && scene.about.verdict === 'losing')
    throw new InputError(
      `This run offered ${EVERY_LEGAL_MOVE}, the failed one too, and that prompt is no longer made.`,
    );
  const questions = await questionsOf(scene, harnesses);
  const under = questions.filter(({ condition }) => condition === target.condition);
  const found = under.find(({ candidate }) => candidate === target.candidate);
  if (found) return { prompt: found.prompt, continuation: found.continuation };
  const why =
    curve === 'distance' ? ' A distance is scored only for the failed move, and only where it still fails.' : '';
  const what =
    under.length > 0 ? `its ${target.candidate} move under ${target.condition}` : `the condition ${target.condition}`;
  throw new InputError(`The probe does not score ${what} on ${target.item} in the ${format} format.${why}`);
}
