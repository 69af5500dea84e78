import { describe, expect, it } from 'vitest';
import { games } from '../../games/index.ts';
import { readWording } from '../../harnesses/file.ts';
import { say } from '../../transcripts/say.ts';
import { defaultWording, wordingFor, wordingHash } from '../../transcripts/wording.ts';
import { fileWith } from '../support/files.ts';
import { attempts, playOut, ROOM, scripted } from '../support/scripted.ts';

async function lastPrompt(settings, replies, harness = 'verbatim') {
  const model = scripted([...replies, '']);
  const episode = await playOut(model, { maxTurns: replies.length + 1, ...settings }, [harness]);
  return { prompt: model.prompts.at(-1), episode };
}

it.each([
  ['sokoban', 'code', ['U', 'D', 'I give up']],
  ['connect4', 'phrase', ['drop a disc in the eighth column', 'drop a disc in the first column']],
  ['othello', 'index', ['3,3', '8,0']],
])('reads as its golden playthrough, for %s', async (game, notation, replies) => {
  const { prompt } = await lastPrompt({ game, notation, opening: 1, format: 'completion' }, replies);
  await expect(prompt.prompt).toMatchFileSnapshot(`../fixtures/playthroughs/${game}.txt`);
});

it('lists the legal moves only when asked', async () => {
  const first = async (listLegal) =>
    (await lastPrompt({ game: 'othello', opening: 0, listLegal }, [])).prompt.messages[1].content;
  expect(await first(true)).toContain('Legal moves: d3; c4; f5; e6');
  expect(await first(false)).not.toContain('d3');
});

describe("RAGEN's format", () => {
  const RAGEN = { format: 'ragen', level: ROOM };

  it.each([
    ['Down</answer>', '<answer>Down</answer>', '-0.1', 9, 'legal'],
    ['Up</answer>', '<answer>Up</answer>', '-0.1', 9, 'illegal'],
    ['down||RIGHT</answer>', '<answer>down||RIGHT</answer>', '-0.2', 8, 'legal'],
    ['Down||Left||Up</answer> bye', '<answer>Down || Left</answer>', '-0.2', 8, 'illegal'],
    ['Jump || Down</answer>', '<answer>Jump || Down</answer>', '-0.1', 9, 'legal'],
    ['Down, Right</answer>', '<answer>Down, Right</answer>', '0', 10, 'unreadable'],
    ['Down', '<answer>Down', '0', 10, 'unreadable'],
  ])('takes %j', async (reply, stored, reward, left, verdict) => {
    const { prompt, episode } = await lastPrompt(RAGEN, [reply]);
    const [action, observation] = prompt.messages.slice(2).map(({ content }) => content);
    expect([action, prompt.prefill, attempts(episode)[0].verdict]).toEqual([stored, '<answer>', verdict]);
    expect(observation).toMatch(new RegExp(`^Reward:\\n${reward}\\n\\nTurn 2:.*Actions left: ${left}\\.`, 's'));
    expect(observation.includes('held no action')).toBe(verdict === 'unreadable');
  });

  it('rebuilds a thought and its answer', async () => {
    const { prompt } = await lastPrompt({ ...RAGEN, think: true }, [
      ' go <think>down </think> <answer> Down </answer> done',
    ]);
    expect([prompt.messages[2].content, prompt.prefill]).toEqual([
      '<think>go down</think><answer>Down</answer>',
      '<think>',
    ]);
  });

  it('pays for a box that reaches a target, and charges for one that leaves', async () => {
    const level = '########\n#@$.-$.#\n#------#\n########';
    const { prompt } = await lastPrompt({ ...RAGEN, level }, ['Right</answer>', 'Right</answer>']);
    expect([3, 5].map((index) => prompt.messages[index].content.split('\n')[1])).toEqual(['0.9', '-1.1']);
  });

  it('keeps a reply under any harness when one of its two actions went through', async () => {
    expect((await lastPrompt(RAGEN, ['Down || Left</answer>'], 'clean')).prompt.messages).toHaveLength(4);
  });

  it('ends after five turns, or ten actions', async () => {
    for (const maxTurns of [undefined, 30]) {
      expect(attempts(await playOut(scripted(['Up || Up</answer>']), { ...RAGEN, maxTurns }))).toHaveLength(5);
    }
  });
});

describe('wording', () => {
  const defaults = defaultWording(games);
  const parseWording = (contents, sentences) => readWording(fileWith(JSON.stringify(contents)), { sentences });

  it('takes nested and dotted keys, and changes the hash only where they are read', () => {
    const changes = parseWording({ version: 1, ragen: { 'form.answer': 'A' }, 'othello.rules': 'B' }, defaults);
    expect(changes).toEqual({ 'ragen.form.answer': 'A', 'othello.rules': 'B' });
    const changed = games.map(
      (game) => wordingHash(wordingFor([game], 'chat', changes)) !== wordingHash(wordingFor([game], 'chat')),
    );
    expect(changed).toEqual([false, false, true]);
  });

  it.each([
    [{ sytem: 'x' }, 'unknown key "sytem"'],
    [{ turn: '{bord}' }, 'no placeholder {bord}'],
    [{ marker: ['attempt'] }, 'Put it in quotes'],
    [{ version: 2 }, 'wording version 2'],
    [null, 'maps keys to sentences'],
  ])('refuses %j', (contents, message) => {
    expect(() => parseWording(contents, defaults)).toThrow(message);
  });

  it("leaves braces and dollar signs in a model's reply as they are", () => {
    expect(say(defaults, 'echo.illegal', { move: '{reason} $&', reason: 'no' })).toBe(
      'Illegal move "{reason} $&": no.',
    );
  });
});
