/** The remedies that are tried unless the user names others. Each is a variant, as a user could write it in a file. */
import { endingNeedsGame } from '../../../transcripts/wording.ts';
import { constrainsDecoder } from '../../arena/catalog.ts';
import { PLAIN_RECORD } from '../../arena/player.ts';
import { DEFAULT_HARNESS, type Decoder, type Variant } from '../../core/settings.ts';

/** What every candidate is compared with. */
export const BASELINE: Variant = { name: DEFAULT_HARNESS, record: PLAIN_RECORD, wording: {} };

type RecordChoice = Pick<Variant, 'record' | 'keep'> & { ending?: string };

/** What the context keeps of a failure. */
const RECORDS = {
  move: { record: PLAIN_RECORD },
  quote: { record: 'echo' },
  description: { record: 'abstract' },
  marker: { record: 'marker' },
  latest: { record: PLAIN_RECORD, keep: 'latest' },
  list: { record: 'abstract', keep: 'latest', ending: 'Failed here so far: {failed}.' },
  nothing: { record: 'clean' },
} satisfies Record<string, RecordChoice>;

/** How its error ends. For a user's own items, "move" becomes "call". */
const ENDINGS = {
  plain: '',
  dont: 'Do not repeat it.',
  different: 'Choose a different move.',
  another: 'Try another move.',
  valid: 'Make a valid move instead.',
  moves: 'Legal moves: {moves}.',
  pick: 'Choose one of these: {moves}.',
  failed: 'These have failed here: {failed}.',
  rules: '{rules}',
};

/** A search with few calls to spend takes the first ones, so those differ from one another the most. */
const COMBINATIONS: [keyof typeof RECORDS, keyof typeof ENDINGS, Decoder?][] = [
  ['move', 'different'],
  ['move', 'moves'],
  ['description', 'plain'],
  ['list', 'plain'],
  ['quote', 'plain'],
  ['move', 'dont'],
  ['move', 'failed'],
  ['description', 'moves'],
  ['latest', 'plain'],
  ['move', 'rules'],
  ['description', 'different'],
  ['marker', 'plain'],
  ['move', 'pick'],
  ['quote', 'different'],
  ['latest', 'different'],
  ['nothing', 'plain'],
  ['move', 'another'],
  ['move', 'valid'],
  ['quote', 'dont'],
  ['quote', 'moves'],
  ['latest', 'moves'],
  ['list', 'different'],
  ['marker', 'different'],
  ['marker', 'moves'],
  ['move', 'plain', 'ban'],
  ['move', 'different', 'ban'],
  ['description', 'plain', 'ban'],
  ['move', 'plain', 'legal'],
  ['description', 'plain', 'legal'],
];

function candidatesFor(noun: string): Variant[] {
  return COMBINATIONS.map(([recordName, endingName, decoder]) => {
    const { ending: recordsOwn = '', ...record }: RecordChoice = RECORDS[recordName];
    const ending = `${recordsOwn} ${ENDINGS[endingName].replace(' move.', ` ${noun}.`)}`.trim();
    const wording: Variant['wording'] = ending ? { ending } : {};
    return { name: [recordName, endingName, decoder].filter(Boolean).join('-'), ...record, decoder, wording };
  });
}

export const gameCandidates: Variant[] = candidatesFor('move');

/** An item is one failure, and is never played. So these need no rules, no decoder and no earlier failure to drop. */
export const itemCandidates: Variant[] = candidatesFor('call').filter(
  (candidate) =>
    !endingNeedsGame(candidate.wording) && !constrainsDecoder(candidate) && !candidate.name.startsWith('latest-'),
);
