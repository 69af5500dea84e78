/** A failure's feedback, edited by hand: from a few texts to a harness, and what that harness would do to the next move. */

import { checkedEnding } from '../../harnesses/file.ts';
import { findHarness } from '../../harnesses/index.ts';
import type { Turn } from '../../transcripts/history.ts';
import { checkedSentence, defaultWording } from '../../transcripts/wording.ts';
import { InputError } from '../core/errors.ts';
import type { MoveOdds } from '../core/events.ts';
import { type HarnessData, harnessData } from '../core/harness.ts';
import type { Settings, Verdict } from '../core/settings.ts';
import type { ScoringModel } from '../models/model.ts';
import { type Catalog, toolTasksIn } from './catalog.ts';
import { contextOf } from './context.ts';
import { type ForkPoint, retrace } from './fork.ts';
import { moveOdds } from './odds.ts';
import { hasGame, playerOf, reworded, setUp } from './setup.ts';

export const EDITED = 'edited';

/** The traces whose text can be edited, each with what it keeps and the wording's entry for its message. */
export const editableTraces = [
  { trace: 'verbatim', keeps: 'the move, then the error', entry: 'error', forCalls: undefined },
  { trace: 'echo', keeps: 'the move, then an error that quotes it', entry: 'echo', forCalls: 'items.echo' },
  { trace: 'abstract', keeps: 'a description, and no move', entry: 'description', forCalls: 'items.abstract' },
];

/** The episode whose failure is edited, and that failure's verdict. */
export interface Editing {
  settings: Settings;
  catalog: Catalog;
  verdict: Verdict;
}

/** A tool's own error is no sentence of the wording, so it has no key. */
function messageKey({ settings, catalog, verdict }: Editing, { trace }: HarnessData): string | undefined {
  const { entry, forCalls } = editableTraces.find((each) => each.trace === trace) ?? editableTraces[0];
  return toolTasksIn([settings.game], catalog) ? forCalls : `${entry}.${verdict}`;
}

const OWN_ERROR = '{error}';

/** The nearest harness to a lane's whose trace can be edited. */
export function editableLike({ settings, catalog }: Editing, name: string): HarnessData {
  const harness = findHarness(name, { own: settings.variants, listed: catalog.harnesses });
  const isEditable = !harness.plugin && editableTraces.some(({ trace }) => trace === harness.trace);
  const trace = isEditable ? harness.trace : 'verbatim';
  return harnessData({ ...harness, name: EDITED, trace, pluginConstrains: undefined });
}

export function messageIn(editing: Editing, harness: HarnessData): string {
  const key = messageKey(editing, harness);
  return key ? setUp(reworded(editing.settings, harness.wording), editing.catalog).wording[key] : OWN_ERROR;
}

/** It refuses a placeholder that the entry does not have, as a file would be refused. */
export function withFeedback(editing: Editing, base: HarnessData, message: string, ending: string): HarnessData {
  const harness = harnessData({ ...base, ending: checkedEnding(ending.trim()) });
  if (message === messageIn(editing, base)) return harness;
  const key = messageKey(editing, base);
  if (!key) throw new InputError(`${OWN_ERROR} is the tool's own. Add to it below, or keep something else above.`);
  return { ...harness, wording: { ...base.wording, [key]: checkedSentence(key, message, defaultWording([])[key]) } };
}

export function withOwnHarness({ variants = [] }: Settings, harness: HarnessData): HarnessData[] {
  return [...variants.filter(({ name }) => name !== harness.name), harness];
}

export interface FeedbackTrial {
  /** What the context gains after the failure. */
  trace: Turn[];
  /** Absent where there is no list of moves, or nothing can be scored. */
  odds?: MoveOdds[];
  /** The failed reply's log-probability before it failed, under the lane's own harness, and under the edited one. */
  logprobs?: Record<'before' | 'lane' | 'edited', number>;
}

/** `point` is just after the failure. Every earlier failure is reworded too, as it would be in play. */
export async function tryFeedback(
  model: ScoringModel | undefined,
  point: ForkPoint,
  harness: HarnessData,
  signal?: AbortSignal,
): Promise<FeedbackTrial> {
  const { settings, lanes } = point.header;
  const lane = playerOf(settings, lanes[point.lane].harness, point.catalog);
  const played = retrace(point, lane.setup);
  if (!played.last?.judgement.failed) throw new InputError('This reply did not fail, so it has no feedback to edit.');
  const edited = playerOf({ ...settings, variants: [harness] }, harness.name, point.catalog);
  const { setup } = edited;
  const { match } = retrace(point, setup);
  const context = await contextOf(edited, match);
  const trace = context.edits.steps.get(match.steps.length) ?? [];
  const { scored, calls } = played.last.judgement;
  const continuation = calls?.[0] ?? scored;
  if (!model || !setup.dialect.movesFirst || !scored.trim()) return { trace };
  const contexts = [await contextOf(lane, played.last.before), await contextOf(lane, played.match), context];
  const requests = contexts.map(({ prompt }) => ({ prompt, continuation }));
  const [odds, scores] = await Promise.all([
    hasGame(setup) ? moveOdds({ model, signal }, setup, match, context.prompt) : undefined,
    model.score(requests, { signal }),
  ]);
  return { trace, odds, logprobs: { before: scores[0].logprob, lane: scores[1].logprob, edited: scores[2].logprob } };
}
