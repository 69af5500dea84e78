/** What is hidden in each of `why`'s questions, and their scores. */
import { promptBefore } from '../../arena/gain.ts';
import { afterLastStep, partsOf } from '../../arena/why.ts';
import { InputError } from '../../core/errors.ts';
import { rounded } from '../../core/events.ts';
import { chunks, range, unique } from '../../core/lists.ts';
import type { Head, Hide, Prompt } from '../../core/message.ts';
import { type Random, seeded } from '../../core/random.ts';
import type { ScoreRequest, ScoringModel } from '../../models/model.ts';
import type { Scene } from '../probe/scene.ts';
import type { ItemRecord, Scan } from './records.ts';

/** How many of the top heads are confirmed together. */
export const HEAD_COUNTS = [4, 12];

/** A text to score, and the earlier copy of it that is hidden. */
export interface Copying extends ScoreRequest {
  hide: Hide[];
}

const fromReply = (hides: Hide[], heads?: Head[]): Hide[] => hides.map((hide) => ({ ...hide, heads, replyOnly: true }));

function partsIn({ history, about }: Scene): { prompt: Prompt; parts: ReturnType<typeof partsOf> } {
  const after = afterLastStep(history, about.game !== 'items');
  return { prompt: after.prompt, parts: partsOf(after) };
}

export function failedMoveIn(scene: Scene): Copying {
  const { prompt, parts } = partsIn(scene);
  const hide = new Map(parts).get('move');
  if (!hide) throw new InputError(`The failed action of ${scene.about.item} has no text to hide.`);
  return { prompt, continuation: scene.failed, hide };
}

/** After a space, each is one token in most vocabularies. */
const WORDS =
  `air bank bed bird boat book box bread car cat chair city cloud coat cup desk dog door dream egg eye farm field
fire fish flag floor game garden glass gold grass hand hat hill horse house ice island key king lake lamp leaf letter map
milk moon music night oil paper park pen rain ring river road rock roof salt sand sea ship shoe sky snow song star stone
street sugar sun table tea town train tree wall water wheel wind window wood`.split(/\s/);
const WORDS_IN_A_LIST = 20;

/**
 * A random list of words, and then its start again. The next word can be known only by looking at what followed the last
 * one before, which is what an induction head does. That one word is hidden.
 */
export function randomWords(seed: number, trial: number): Copying {
  const random = seeded('random words', seed, trial);
  const words = random
    .shuffle(WORDS)
    .slice(0, WORDS_IN_A_LIST)
    .map((word) => ` ${word}`);
  const next = 5 + random.below(WORDS_IN_A_LIST - 5);
  const start = words.slice(0, next).join('');
  return {
    prompt: { prompt: words.join('') + start },
    continuation: words[next],
    hide: [{ from: start.length, to: start.length + words[next].length }],
  };
}

/**
 * What hiding the text in each head does: in that head `alone`, or in that head `last`, when every other is blind to it
 * already. Where several heads would each copy a text well enough, only the second way shows them.
 */
export async function scanHeads(
  model: ScoringModel,
  { hide, ...plain }: Copying,
  way: 'alone' | 'last',
): Promise<Pick<Scan, 'changes'>> {
  const { layers = 0, heads = 0 } = model.architecture ?? {};
  const all = range(layers).flatMap((layer) => range(heads).map((head): Head => [layer, head]));
  const sets =
    way === 'alone' ? [[], ...all.map((head) => [head])] : [all, ...all.map((_, at) => all.toSpliced(at, 1))];
  // Only the reply is computed anew for each set, so a pass holds many of them.
  const [base, ...scores] = await model.score(sets.map((set) => ({ ...plain, hide: fromReply(hide, set) })));
  const sign = way === 'alone' ? 1 : -1;
  return {
    changes: chunks(
      scores.map(({ logprob }) => rounded(sign * (logprob - base.logprob))),
      heads,
    ),
  };
}

/** For each of the `top`, another head of its layer. A layer that has none left gives way to any other. */
function fromSameLayers(top: Head[], others: Head[], random: Random): Head[] {
  const left = random.shuffle(others);
  return top.map(
    ([layer]) =>
      left.splice(
        Math.max(
          0,
          left.findIndex(([own]) => own === layer),
        ),
        1,
      )[0],
  );
}

/** The top heads, and as many others. Those are drawn anew for each item, so their mean is over many draws. */
function headSets(ranked: Head[], random: Random): [name: string, heads: Head[]][] {
  const counts = unique(HEAD_COUNTS.map((count) => Math.min(count, Math.floor(ranked.length / 2))));
  return counts.filter(Boolean).flatMap((count): [string, Head[]][] => {
    const top = ranked.slice(0, count);
    // In the model's order, so that a draw does not depend on how heads of no effect happened to be ranked.
    const others = ranked.slice(count).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    return [
      [`top-${count}`, top],
      [`random-${count}`, random.shuffle(others).slice(0, count)],
      [`same-layers-${count}`, fromSameLayers(top, others, random)],
    ];
  });
}

/** Each part is hidden from every later token, and then from the reply alone, as the arena and the sets of heads hide it. */
export async function scoreItem(
  model: ScoringModel,
  scene: Scene,
  ranked: Head[],
  seed: number,
): Promise<ItemRecord['scores']> {
  const { prompt, parts } = partsIn(scene);
  const move = failedMoveIn(scene).hide;
  const contexts = new Map<string, Omit<ScoreRequest, 'continuation'>>([
    ['fail', { prompt }],
    ['pre', { prompt: promptBefore(scene) }],
  ]);
  for (const [name, hide] of parts)
    contexts.set(name, { prompt, hide }).set(`${name}-reply`, { prompt, hide: fromReply(hide) });
  for (const [name, heads] of headSets(ranked, seeded('heads', seed, scene.about.item)))
    contexts.set(name, { prompt, hide: fromReply(move, heads) });
  const moves = scene.correct ? [scene.failed, scene.correct] : [scene.failed];
  const scores = await model.score(
    [...contexts.values()].flatMap((context) => moves.map((continuation) => ({ ...context, continuation }))),
  );
  const logprobs = chunks(
    scores.map(({ logprob }) => rounded(logprob)),
    moves.length,
  );
  return Object.fromEntries(
    [...contexts.keys()].map((name, index) => [name, { failed: logprobs[index][0], correct: logprobs[index][1] }]),
  );
}
