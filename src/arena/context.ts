/** What a harness makes of a match: the model's context, and the decoder's constraint. */
import { diffArrays } from 'diff';
import type { AnyHarness, Start } from '../../harnesses/harness.ts';
import { verbatim } from '../../harnesses/verbatim.ts';
import { render } from '../../transcripts/formats.ts';
import { say } from '../../transcripts/say.ts';
import { extend, type Transcript, type Turn } from '../../transcripts/transcript.ts';
import type { Constraint } from '../core/constraint.ts';
import type { Segment } from '../core/events.ts';
import { chunks } from '../core/lists.ts';
import type { Prompt } from '../core/message.ts';
import { attemptKey, type Match, tryMoves } from './match.ts';
import type { Setup } from './setup.ts';

function startOf({ dialect, start }: Setup): Start {
  return { system: dialect.system, task: dialect.show(start) };
}

function contextWith(setup: Setup, turns: Turn[], instructs = false): Transcript {
  const { system, task } = startOf(setup);
  const { prefill, think } = setup.dialect;
  const opening: Transcript = { system, turns: [{ kind: 'observation', text: task }], prefill, think };
  return extend(opening, turns, instructs ? say(setup.wording, 'instruction') : undefined);
}

/** The context with every attempt as it was made. */
export function verbatimContext(setup: Setup, match: Match): Transcript {
  return contextWith(setup, verbatim.keep(match.attempts));
}

/** A harness may be slow or cost money, so it is asked once for each match. */
const asked = new WeakMap<Match, { harness: AnyHarness; turns: Promise<Turn[]> }>();

export async function contextOf(setup: Setup, harness: AnyHarness, match: Match): Promise<Transcript> {
  const known = asked.get(match);
  const turns =
    known?.harness === harness ? known.turns : Promise.resolve(harness.keep(match.attempts, startOf(setup)));
  asked.set(match, { harness, turns });
  return contextWith(setup, await turns, harness.instructs);
}

export function promptOf({ settings, wording }: Setup, transcript: Transcript): Prompt {
  return render(transcript, settings.format, wording);
}

export function constraintOf(setup: Setup, harness: AnyHarness, match: Match): Constraint | undefined {
  const { game, dialect } = setup;
  const { position, failures } = match;
  return harness.constrain?.({
    failedHere: match.failedAt.has(game.key(position)),
    legalReplies: game.legal(position).map((move) => dialect.write(move)),
    repeatsFailure(text, whole) {
      if (whole && failures.has(attemptKey(setup, position, { reply: text }))) return true;
      const { steps } = tryMoves(setup, position, dialect.readSoFar(text, whole));
      return steps.some((step) => failures.has(attemptKey(setup, step.position, step)));
    },
  });
}

type TurnDiff = { value: Turn[]; added: boolean; removed: boolean };

/** Where a run of exchanges gave way to a note each, puts each note after its own exchange. */
function withNotesInPlace(changes: TurnDiff[]): TurnDiff[] {
  const result: TurnDiff[] = [];
  for (const change of changes) {
    const gone = result.at(-1);
    if (!(gone?.removed && change.added && gone.value.length === 2 * change.value.length)) {
      result.push(change);
      continue;
    }
    result.pop();
    for (const [place, exchange] of chunks(gone.value, 2).entries())
      result.push({ ...gone, value: exchange }, { ...change, value: [change.value[place]] });
  }
  return result;
}

/** Cuts the exact text of a context at its turns, and marks where it differs from what `verbatim` would keep. */
export function segmentsOf(setup: Setup, match: Match, context: Transcript, exact: string): Segment[] {
  const turnsIn = ({ system, turns }: Transcript): Turn[] => {
    const lines = [setup.dialect.system, system.slice(setup.dialect.system.length)].filter(Boolean);
    return [...lines.map((text): Turn => ({ kind: 'note', text })), ...turns];
  };
  const comparator = (a: Turn, b: Turn): boolean => a.kind === b.kind && a.text === b.text;
  const segments: Segment[] = [];
  let from = 0;
  for (const { value, added, removed } of withNotesInPlace(
    diffArrays(turnsIn(verbatimContext(setup, match)), turnsIn(context), { comparator }),
  )) {
    for (const text of value.map((turn) => turn.text.trim()).filter(Boolean)) {
      const start = removed ? from : exact.indexOf(text, from);
      // A template may rewrite a turn, as Qwen3's drops old thoughts. Its text then goes with the next segment.
      if (start < 0) continue;
      if (removed) segments.push({ text, mark: 'removed' });
      else if (added) segments.push({ text: exact.slice(from, start) }, { text, mark: 'added' });
      else segments.push({ text: exact.slice(from, start + text.length) });
      if (!removed) from = start + text.length;
    }
  }
  return [...segments, { text: exact.slice(from) }];
}
