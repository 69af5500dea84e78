/** What a probe found, in single sentences. Each follows the verdict of the estimate that it quotes. */
import { present } from '../../core/lists.ts';
import { capitalized, listInWords, plural } from '../../core/text.ts';
import { changesInWords, entriesOf, headed, type Line, linesBy } from '../../report/lines.ts';
import { shortModel } from '../../report/names.ts';
import { amountOf, estimateInFull, estimateInWords } from '../../report/table.ts';
import { doubtAbout, verdictOn, verdictSentence } from '../../report/verdicts.ts';
import type { Estimate } from '../../stats/estimate.ts';
import type { ProbeSummary, Stratum } from './analysis.ts';
import { correctMove, gains, traces } from './measures.ts';

const MORE = 'made the failed move more likely';
const LESS = 'made the failed move less likely';
/** G is below zero where the move became more likely. */
const BY_GAIN = [MORE, LESS, 'had no clear effect on the failed move'] as const;

/** For a sentence that has named the failed move already. */
function effectOnIt(gain: Estimate): string {
  const verdict = verdictOn(gain, ['made it more likely', 'made it less likely', 'had no clear effect']);
  return `${verdict}, with G at ${estimateInWords(gain, 'nats')}`;
}

function whereOf({ format, proposed }: Stratum): string {
  return proposed ? `the models' own proposals in the ${format} format` : `the ${format} format`;
}

function gainSentence(stratum: Stratum, alone: boolean): string | undefined {
  const { gain } = stratum.pooled;
  const models = Object.keys(stratum.byModel);
  if (!gain) return undefined;
  const who = models.length > 1 ? `Over ${plural(models.length, 'model')}` : `For ${shortModel(models[0])}`;
  const cluster = 'items' in stratum.byGame ? 'task' : 'position';
  return `${who}${alone ? '' : `, on ${whereOf(stratum)}`}, the trace of a failure ${verdictOn(gain, BY_GAIN)}: its corrective gain G is ${estimateInFull(gain, 'nats', cluster)}.`;
}

function greedySentence({ pooled: { greedyBefore, greedyAfter }, greedyChange }: Stratum): string | undefined {
  if (!greedyBefore || !greedyAfter || !greedyChange) return undefined;
  const verdict = verdictOn(greedyChange, ['is a clear fall', 'is a clear rise', 'is no clear change']);
  return `Greedy decoding would write the failed move ${amountOf(greedyBefore, 'share')} of the time before its trace and ${amountOf(greedyAfter, 'share')} after, which ${verdict}.`;
}

/** Of the user's own conditions, or of the listed ones. */
function conditionSentence({ remedies }: Stratum, added: boolean): string | undefined {
  const lines = linesBy(remedies, 'condition').filter(([, each]) => Boolean(each.added) === added);
  const named = lines.map(([name, cells]): Line<'againstFail'> => [added ? `"${name}"` : name, cells]);
  return verdictSentence('Against the plain trace', entriesOf(named, traces.againstFail), [LESS, MORE]);
}

function ladderSentence({ ladder }: Stratum): string | undefined {
  const steps = linesBy(ladder?.steps, 'to').map(([to, cells]): Line => [`the step to ${shortModel(to)}`, cells]);
  return verdictSentence('Along the ladder', entriesOf(steps, gains.gain), [
    'clearly lowered G, towards making the failed move more likely',
    'clearly raised G, towards making the failed move less likely',
  ]);
}

/** A ladder's stages are meant to differ, so they are set side by side and not pooled. */
function ladderEnds({ stages }: NonNullable<Stratum['ladder']>): string {
  const [first, last] = [stages[0], stages[stages.length - 1]];
  const shown = [
    gains.gain,
    headed(gains.greedyAfter, 'greedy repeats'),
    headed(correctMove.correctAgain, 'the chance of a move that is right again'),
  ];
  const parts = changesInWords(shown, first, last);
  return `The ladder from ${shortModel(first.model)} to ${shortModel(last.model)} takes ${listInWords(parts)}.`;
}

function doseSentence({ dose = [] }: Stratum): string | undefined {
  const [first, last] = [dose.at(0), dose.at(-1)];
  if (!first?.probability || !last?.probability || !last.gainChange || doubtAbout(last.gainChange)) return undefined;
  return `More traces ${verdictOn(last.gainChange, [MORE, LESS, 'made no clear difference'])}: its mean probability is ${amountOf(first.probability, 'share')} after one and ${amountOf(last.probability, 'share')} after ${last.at}, and G moves by ${estimateInWords(last.gainChange, 'nats')}.`;
}

function distanceSentence({ distance = [] }: Stratum): string | undefined {
  const last = distance.findLast(({ gain, gainChange }) => gain && gainChange && !doubtAbout(gain));
  if (!last?.gain || !last.gainChange) return undefined;
  const verdict = verdictOn(last.gainChange, [
    'clearly lower than',
    'clearly higher than',
    'not clearly different from that',
  ]);
  return `${plural(last.at, 'legal turn')} later, on the ${last.gain.n} of ${distance[0].gain?.n} items where it still fails, the trace ${verdictOn(last.gain, BY_GAIN)}: G is ${estimateInWords(last.gain, 'nats')}, which is ${verdict} right after it.`;
}

function prefixSentence({ byInPrefix }: Stratum): string | undefined {
  const [fresh, seen] = [byInPrefix.false?.gain, byInPrefix.true?.gain];
  if (!fresh || !seen) return undefined;
  return `Where the failed move is new to the transcript, the trace ${effectOnIt(fresh)}; where it had already been played, the trace ${effectOnIt(seen)}.`;
}

export function probeFindings({ strata, records }: ProbeSummary): string[] {
  const [first, ...others] = strata;
  if (records === 0) return ['Nothing has been scored yet.'];
  if (!Object.values(first.byModel).some(({ gain }) => gain))
    return ['G needs the conditions pre and fail, which the same command adds if it is run with them.'];
  if (first.ladder)
    return present([
      ladderEnds(first.ladder),
      ladderSentence(first),
      conditionSentence(first, true),
      doseSentence(first),
      distanceSentence(first),
    ]);
  const opening = gainSentence(first, others.length === 0);
  if (first.pooled.gain?.method === 'none') return present([opening]);
  const elsewhere = present(
    others.map(
      (each) =>
        each.pooled.gain &&
        `on ${whereOf(each)}, the trace ${verdictOn(each.pooled.gain, BY_GAIN)}, with G at ${estimateInWords(each.pooled.gain, 'nats')}`,
    ),
  );
  return present([
    opening,
    conditionSentence(first, true),
    doseSentence(first),
    distanceSentence(first),
    elsewhere.length > 0 && `${capitalized(elsewhere.join('; '))}.`,
    prefixSentence(first),
    greedySentence(first),
    conditionSentence(first, false),
  ]);
}
