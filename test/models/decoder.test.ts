import { describe, expect, it } from 'vitest';
import { harnesses } from '../../harnesses/listed.ts';
import { constraintIn } from '../../src/arena/context.ts';
import { withDefaults } from '../../src/arena/defaults.ts';
import { startMatch, submit } from '../../src/arena/match.ts';
import { setUp } from '../../src/arena/setup.ts';
import { decode } from '../../src/models/decoder.ts';
import { sourceOfDistributions } from '../../src/models/token-source.ts';
import { ROOM } from '../support/scripted.ts';

const END = '<end>';

/** Decodes from a model that, after each text, likes the listed tokens best and in that order. */
async function reply(likes, harness, settings, failed, options = {}) {
  const texts = [END, ...new Set([...Object.values(likes).flat(), ...'UDLRde345'].filter((text) => text !== END))];
  const vocabulary = {
    isEnd: (id) => id === 0,
    has: (id) => id < texts.length,
    continuation: (text) => [...text].map((letter) => texts.indexOf(letter)),
    decode: (ids) => ids.map((id) => texts[id]).join(''),
  };
  async function nextRow(written, { ids = [], full }) {
    const liked = likes[vocabulary.decode(written)] ?? [END];
    const row = Float32Array.from(texts, (text, id) => (liked.includes(text) ? -1 - liked.indexOf(text) : -50 - id));
    const ranked = [...row.keys()].sort((a, b) => row[b] - row[a]).map((id) => ({ id, logprob: row[id] }));
    return { top: ranked.slice(0, 6), logprobs: ids.map((id) => row[id]), full: full ? row : undefined };
  }
  const setup = setUp(withDefaults(settings));
  const match = failed.reduce((before, text) => submit(setup, before, text), startMatch(setup));
  const constraint = constraintIn({ setup, harness: harnesses.find(({ name }) => name === harness) }, match);
  const tokens = decode(
    sourceOfDistributions(vocabulary, nextRow),
    {
      maxTokens: 24,
      temperature: 0,
      seed: [],
      finish: setup.dialect.finish,
      constraint,
      ...options,
    },
    { asked: false, room: 50, ...options.thinking },
  );
  for (;;) {
    const { done, value } = await tokens.next();
    if (done) return value;
    if (value.thought) options.onThought?.(value.thought);
  }
}

const SOKOBAN = { level: ROOM };
const OTHELLO = { game: 'othello' };

it('ends a reply at the end token, a newline after text, or the token limit', async () => {
  expect(await reply({ '': ['U'] }, 'verbatim', SOKOBAN, [])).toBe('U');
  expect(await reply({ '': ['\n'], '\n': ['U'], '\nU': ['.\nmore'] }, 'verbatim', SOKOBAN, [])).toBe('\nU.');
  expect(await reply({ '': ['U'], U: ['U'], UU: ['U'] }, 'verbatim', SOKOBAN, [], { maxTokens: 2 })).toBe('UU');
});

it('bans a move under any case, space, quote or line end, even past the likeliest few', async () => {
  expect(await reply({ '': ['U', 'u', ' U', '"U', 'U.', 'U\n', ' u', 'U\nD', 'R'] }, 'ban', SOKOBAN, ['U'])).toBe('R');
});

it('bans a move under another tokenization', async () => {
  const likes = { '': ['move one square '], 'move one square ': ['left', 'le'], 'move one square le': ['ft', 'g'] };
  expect(await reply(likes, 'ban', { ...SOKOBAN, notation: 'phrase' }, ['move one square left'])).toBe(
    'move one square leg',
  );
});

it('leaves d5 when d4 is banned', async () => {
  expect(await reply({ '': ['d'], d: ['4', '5'] }, 'abstract-ban', OTHELLO, ['d4'])).toBe('d5');
});

it('bans an unreadable reply only as a whole reply', async () => {
  expect(await reply({ '': ['d'], d: [END, '\n', '3'] }, 'ban', OTHELLO, ['d'])).toBe('d3');
});

it('lifts a ban when the position changes, and holds it again on coming back', async () => {
  expect(await reply({ '': ['U', 'R'] }, 'ban', SOKOBAN, ['U', 'D'])).toBe('U');
  expect(await reply({ '': ['U', 'R'] }, 'ban', SOKOBAN, ['U', 'D', 'U'])).toBe('R');
});

it("bans RAGEN's second action where the first one leads", async () => {
  const likes = { '': ['Up || '], 'Up || ': ['Up', 'Right'], 'Up || Right': ['</answer>'] };
  expect(await reply(likes, 'ban', { ...SOKOBAN, format: 'ragen' }, ['Up</answer>', 'Down</answer>'])).toBe(
    'Up || Right</answer>',
  );
});

it('allows only legal moves after a failure, and not a move that was taken back', async () => {
  const likes = { '': ['U', 'D', 'R'], R: ['R'] };
  expect(await reply(likes, 'legal', SOKOBAN, [])).toBe('U');
  expect(await reply(likes, 'legal', SOKOBAN, ['U'])).toBe('D');
  expect(await reply({ '': ['D', 'R'] }, 'legal', { ...SOKOBAN, takeback: true }, ['R', 'D', 'D'])).toBe('R');
});

it('samples in proportion at a temperature, the same for the same seed', async () => {
  const sample = (seed) => reply({ '': ['U', 'D', 'R'] }, 'ban', SOKOBAN, ['U'], { temperature: 0.5, seed: [seed] });
  const replies = await Promise.all(Array.from({ length: 600 }, (_, seed) => sample(seed)));
  expect(new Set(replies)).toEqual(new Set(['D', 'R']));
  expect(replies.filter((text) => text === 'D').length / 600).toBeCloseTo(1 / (1 + Math.exp(-2)), 1);
  expect(await sample(7)).toBe(replies[7]);
});

describe('a thought', () => {
  const IN_ROOM = { level: ROOM, opening: 0 };

  /** Likes these tokens in turn, and after them "U" and then "D". */
  function thinking(...tokens) {
    const likes = { [tokens.join('')]: ['U', 'D'] };
    for (const [index, token] of tokens.entries()) likes[tokens.slice(0, index).join('')] = [token];
    return likes;
  }

  it.each([
    ['in tags of one token', ['<think>', 'U', ' is a wall', '</think>', '\n\n'], {}],
    ['in tags of several', ['\n', '<', 'think', '>', 'U', ' is a wall', '</', 'think', '>', '\n'], {}],
    ['that the template opened', ['U', ' is a wall', '</think>'], { opening: '<think>' }],
    ['as Gemma 4 spells it', ['<|channel>', 'thought', '\n', 'U', ' is a wall', '<channel|>'], {}],
    ['as Mistral spells it', ['[THINK]', 'U', ' is a wall', '[/', 'THINK', ']'], {}],
    [
      'as gpt-oss spells it',
      '<|channel|>,analysis,<|message|>,U, is a wall,<|end|>,<|start|>,assistant,<|channel|>,final,<|message|>'.split(
        ',',
      ),
      {},
    ],
  ])('%s is no part of the move, and a ban acts only after it', async (_, tokens, more) => {
    let thought = '';
    const options = {
      thinking: more,
      onThought: (text) => {
        thought += text;
      },
    };
    expect([await reply(thinking(...tokens), 'verbatim', IN_ROOM, [], options), thought.trim()]).toEqual([
      'U',
      'U is a wall',
    ]);
    expect(await reply(thinking(...tokens), 'ban', IN_ROOM, ['U'], options)).toBe('D');
  });

  it('comes before a listed reply when it was asked for', async () => {
    const likes = thinking('<think>', 'Hm', '</think>');
    expect(await reply(likes, 'legal', IN_ROOM, ['U'], { thinking: { asked: true } })).toBe('D');
  });

  it.each([
    [['<think>', ...Array(60).fill('Hm')], 'did not end within 50 tokens'],
    [['<think>', 'Hm', END], 'in the middle of a thought'],
  ])('that never ends is a fault', async (tokens, message) => {
    await expect(reply(thinking(...tokens), 'verbatim', IN_ROOM, [])).rejects.toThrow(message);
  });

  it('in a free reply leaves the ban to act on the answer alone', async () => {
    const likes = thinking('U', ' failed', '. Final Answer: ');
    expect(await reply(likes, 'ban', { ...IN_ROOM, replies: 'free' }, ['\\boxed{U}'])).toBe(
      'U failed. Final Answer: D',
    );
  });
});
