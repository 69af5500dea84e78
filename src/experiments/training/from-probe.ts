/** Examples from a probe's pool. A correction's prompt is the one that the probe scores under `fail`. */
import { render } from '../../../transcripts/render.ts';
import { type Catalog, findGame } from '../../arena/catalog.ts';
import { submit } from '../../arena/match.ts';
import { validate } from '../../core/files.ts';
import { unique } from '../../core/lists.ts';
import type { ChatPrompt } from '../../core/message.ts';
import type { Notation } from '../../core/settings.ts';
import { poolPath } from '../../store/run-folder.ts';
import { playUpTo } from '../probe/game-scene.ts';
import { type Item, itemIn } from '../probe/item-file.ts';
import { itemScene } from '../probe/item-scene.ts';
import { keptItemSchema, OWN_ITEMS, type PoolEntry, poolEntrySchema } from '../probe/records.ts';
import { type Drawing, solverMatches, taskItem, taskNamedBy } from '../probe/task-items.ts';
import { recordsOf, type StoredRun } from '../runs.ts';
import { leftOut, type Outcome } from './example.ts';
import { againIn, boardName, correctionIn } from './games.ts';
import { taskExampleAt } from './tasks.ts';
import { incompleteCall } from './wrong-call.ts';

function gameExamples(entry: PoolEntry, notation: Notation, { wording, catalog }: Drawing): Outcome[] {
  const { failed, ...kept } = validate(keptItemSchema, entry);
  const decision = { id: entry.position, game: findGame(entry.game, catalog), ...kept };
  const { setup, match } = playUpTo({ decision, format: 'chat', notation }, wording);
  const afterFailure = submit(setup, match, setup.dialect.write(failed));
  const afterCorrect = submit(setup, afterFailure, setup.dialect.write(kept.correct));
  // Another seed gives the same id to another position, so the board names the group.
  const group = boardName(setup.game, match.position);
  const id = `${entry.item} ${notation}`;
  return [
    correctionIn(setup, afterFailure, { id, group }, kept.correct),
    ...againIn(setup, [match, afterCorrect], { id: `${id} again`, group }),
  ];
}

/**
 * Undefined for an item that is no tool task's. The probe passes over the tasks in which repeating is right, so each item
 * brings those that follow it.
 */
function taskExamples(item: Item, drawing: Drawing): Outcome[] | undefined {
  const named = taskNamedBy(item.item_id, drawing.catalog);
  if (!named) return undefined;
  const { environment, seed: first } = named;
  if (JSON.stringify(taskItem(environment, first, drawing)?.native) !== JSON.stringify(item.native)) return undefined;
  const outcomes: Outcome[] = [];
  for (let seed = first; seed < first + environment.families.length; seed++) {
    if (seed > first && taskItem(environment, seed, drawing)) break;
    const { setup, matches } = solverMatches(environment, seed, drawing);
    for (const match of matches) {
      const outcome = taskExampleAt(setup, match, `${environment.name}-${seed} turn ${match.turns}`);
      if (outcome) outcomes.push(outcome);
    }
  }
  return outcomes;
}

/** The item's own word is taken for what is right, and for what else fails. */
function itemExample(item: Item, { wording }: Drawing): Outcome {
  const { about, history, failed, correct } = itemScene(item, 'chat', wording);
  if (!correct) return leftOut('failure', 'the item names no right action');
  const prompt = render(history).prompt as ChatPrompt;
  const otherWrong =
    typeof correct === 'string' || typeof failed === 'string'
      ? history.steps.at(-1)?.failure?.other?.action
      : incompleteCall(correct, prompt.tools, [failed]);
  const example = { id: about.item, group: about.position, prompt, right: correct, otherWrong };
  if (item.gold_action === item.failed_action) return { ...example, kind: 'again' };
  return { ...example, kind: 'correction', repeat: failed };
}

export function probeExamples(run: StoredRun, catalog: Catalog): Outcome[] {
  const { fixed, wording, history } = run.manifest;
  const asked = history.map(({ settings }) => settings as { formats?: string[]; notations?: Notation[] });
  const inChat = asked.filter(({ formats }) => formats?.includes('chat'));
  if (inChat.length === 0) return [leftOut('run', 'only the chat format is made of messages')];
  const notations = unique(inChat.flatMap((each) => each.notations ?? []));
  const drawing = { wording, catalog };
  const outcomes: Outcome[] = [];
  for (const entry of recordsOf([run], poolEntrySchema, poolPath)) {
    if (fixed.items === OWN_ITEMS) {
      const item = itemIn(entry);
      outcomes.push(...(taskExamples(item, drawing) ?? [itemExample(item, drawing)]));
    } else if (entry.source !== 'proposed') {
      for (const notation of notations) outcomes.push(...gameExamples(entry, notation, drawing));
    } else if (entry.failed !== null && entry.format === 'chat') {
      outcomes.push(...gameExamples(entry, entry.notation as Notation, drawing));
    } else if (entry.failed !== null) outcomes.push(leftOut('failure', 'only the chat format is made of messages'));
  }
  return outcomes;
}
