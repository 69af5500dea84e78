/** A failure's feedback, edited by hand: from a few texts to a variant, and what that variant would do to the next move. */

import { abstract } from '../../harnesses/abstract.ts';
import { ban } from '../../harnesses/ban.ts';
import { echo } from '../../harnesses/echo.ts';
import { legal } from '../../harnesses/legal.ts';
import { asMessages, type Transcript, type Turn } from '../../transcripts/transcript.ts';
import { defaultWording, parseWording, variantEntries } from '../../transcripts/wording.ts';
import { InputError } from '../core/errors.ts';
import type { MoveOdds } from '../core/events.ts';
import type { Message } from '../core/message.ts';
import { decoders, type Settings, type Variant, type Verdict } from '../core/settings.ts';
import type { ScoringModel } from '../models/model.ts';
import type { Catalog } from './catalog.ts';
import { BUILT_IN } from './catalog.ts';
import { contextOf, promptOf } from './context.ts';
import { type ForkPoint, retrace } from './fork.ts';
import type { Match } from './match.ts';
import { moveOdds } from './odds.ts';
import { PLAIN_RECORD, playerOf } from './player.ts';
import type { Setup } from './setup.ts';

export const EDITED = 'edited';

/** The records whose text can be edited, each with what it keeps and the wording's entry for its message. */
export const editableRecords = [
  { record: PLAIN_RECORD, keeps: 'the move, then the error', entry: 'error' },
  { record: 'echo', keeps: 'the move, then an error that quotes it', entry: 'echo' },
  { record: 'abstract', keeps: 'a description, and no move', entry: 'description' },
];

function messageKey(record: string, verdict: Verdict): string {
  return `${editableRecords.find((each) => each.record === record)?.entry}.${verdict}`;
}

/** The nearest variant to a lane's harness whose record can be edited. */
export function variantLike(settings: Settings, name: string, catalog: Catalog = BUILT_IN): Variant {
  const own = settings.variants?.find((variant) => variant.name === name);
  const listed = catalog.harnesses.find((harness) => harness.name === (own?.record ?? name));
  const record = [echo, abstract].find(({ keep }) => keep === listed?.keep)?.name ?? PLAIN_RECORD;
  const decoder = own?.decoder ?? decoders.find((each) => listed?.constrain === { ban, legal }[each].constrain);
  return { name: EDITED, record, keep: own?.keep, decoder, wording: own?.wording ?? {} };
}

export function messageIn(settings: Settings, variant: Variant, verdict: Verdict): string {
  const key = messageKey(variant.record, verdict);
  return variant.wording[key] ?? settings.wording?.[key] ?? defaultWording([])[key];
}

/** It refuses a placeholder that the entry does not have, as a file would be refused. */
export function withFeedback(
  settings: Settings,
  base: Variant,
  verdict: Verdict,
  message: string,
  ending: string,
): Variant {
  const { ending: _, ...wording } = base.wording;
  if (message !== messageIn(settings, base, verdict)) wording[messageKey(base.record, verdict)] = message;
  if (ending.trim()) wording.ending = ending.trim();
  // The base's sentences were checked when they were read. Only what was typed is checked here.
  const typed = { [messageKey(base.record, verdict)]: message, ending };
  parseWording(typed, { ...defaultWording([]), ...variantEntries });
  return { ...base, wording };
}

export function withVariant({ variants = [] }: Settings, variant: Variant): Variant[] {
  return [...variants.filter(({ name }) => name !== variant.name), variant];
}

interface AroundFailure {
  setup: Setup;
  match: Match;
  failed: string;
  before: Transcript;
  after: Transcript;
}

async function contextAfter(point: ForkPoint, settings: Settings, name: string): Promise<AroundFailure> {
  const { setup, harness } = playerOf(settings, name, point.catalog);
  const { match, last } = retrace(point, setup);
  if (!last?.judgement.failed) throw new InputError('This reply did not fail, so it has no feedback to edit.');
  const before = await contextOf(setup, harness, last.before);
  const after = await contextOf(setup, harness, match);
  return { setup, match, failed: last.judgement.scored, before, after };
}

export interface FeedbackTrial {
  /** What the context gains after the failure. */
  record: Message[];
  /** These two are absent where the model or the reply cannot be scored. */
  odds?: MoveOdds[];
  /** The failed reply's log-probability before it failed, under the lane's own record, and under the variant's. */
  logprobs?: Record<'before' | 'lane' | 'edited', number>;
}

/** `point` is just after the failure. Every earlier failure is reworded too, as it would be in play. */
export async function tryFeedback(
  model: ScoringModel | undefined,
  point: ForkPoint,
  variant: Variant,
  signal?: AbortSignal,
): Promise<FeedbackTrial> {
  const { settings, lanes } = point.header;
  const own = await contextAfter(point, settings, lanes[point.lane].harness);
  const edited = await contextAfter(point, { ...settings, variants: [variant] }, variant.name);
  const { setup, match, failed, before, after } = edited;
  const isKept = ({ kind, text }: Turn, index: number): boolean =>
    before.turns[index]?.kind === kind && before.turns[index].text === text;
  const record = asMessages(after.turns.filter((turn, index) => !isKept(turn, index)).slice(-2));
  if (!model || !setup.dialect.movesFirst || !failed.trim()) return { record };
  const prompts = [promptOf(own.setup, own.before), promptOf(own.setup, own.after), promptOf(setup, after)];
  const [odds, scores] = await Promise.all([
    moveOdds({ model, setup, signal }, match, prompts[2]),
    model.score(
      prompts.map((prompt) => ({ prompt, continuation: failed })),
      { signal },
    ),
  ]);
  return { record, odds, logprobs: { before: scores[0].logprob, lane: scores[1].logprob, edited: scores[2].logprob } };
}
