import { describe, expect, it } from 'vitest';
import { games } from '../../games/index.ts';
import { opponentTurn } from '../../games/opponents.ts';
import { judgeMove, positionAfter, readMove } from '../../games/rules.ts';
import { conditions, conditionsNamed } from '../../harnesses/listed.ts';
import { questionsOf } from '../../src/arena/gain.ts';
import { notations } from '../../src/core/settings.ts';
import { gameScene } from '../../src/experiments/probe/game-scene.ts';
import { parseItems } from '../../src/experiments/probe/item-file.ts';
import { itemScene } from '../../src/experiments/probe/item-scene.ts';
import { decisions, failureKinds } from '../../src/experiments/probe/positions.ts';
import { lacking } from '../../src/experiments/probe/scene.ts';
import { canLayOut, findFormat, formatNames } from '../../transcripts/formats.ts';
import { toLines } from '../support/files.ts';

describe.each(games)('the pool of $name', (game) => {
  const pool = decisions(game, 1, 18);

  it('holds only what the rules bear out, with the kinds of failure in turn', () => {
    const kinds = failureKinds(game);
    for (const [index, { seed, prefix, position, correct, failed }] of pool.entries()) {
      let reached = game.start(seed);
      for (const move of prefix) {
        expect(judgeMove(game, reached, move).verdict).toBe('legal');
        reached = opponentTurn(game, positionAfter(game, reached, move), 'random', seed).position;
      }
      expect(game.key(reached)).toBe(game.key(position));
      expect(judgeMove(game, reached, correct).verdict).toBe('legal');
      expect(game.neighbours(correct)).toContain(failed.perturbed);
      for (const move of Object.values(failed))
        expect(judgeMove(game, reached, move).reason).toBe(kinds[index % kinds.length]);
    }
  });

  it('starts the same whatever its size, and differs by seed', () => {
    const brief = ({ id, prefix, failed }) => ({ id, prefix, failed });
    expect(decisions(game, 1, 5).map(brief)).toEqual(pool.slice(0, 5).map(brief));
    expect(decisions(game, 2, 5).map(brief)).not.toEqual(pool.slice(0, 5).map(brief));
  });
});

describe('conditions', async () => {
  const scenes = [];
  for (const decision of games.flatMap((game) => decisions(game, 1, 3))) {
    for (const format of formatNames.filter((name) => canLayOut(name, decision.game.name))) {
      for (const notation of findFormat(format).fixedNotation ? ['code'] : notations) {
        for (const source of ['perturbed', 'random'])
          scenes.push(await gameScene({ decision, format, notation }, source, decision.failed[source], {}));
      }
    }
  }
  const asked = new Map();
  for (const scene of scenes) asked.set(scene, await questionsOf(scene, conditions));
  const flat = ({ prompt, messages }) =>
    prompt?.replace(/Move:$/, '') ?? messages.map(({ role, content }) => `<${role}>${content}\n`).join('');
  const textsOf = (scene) =>
    Object.fromEntries(asked.get(scene).map(({ condition, prompt }) => [condition, flat(prompt)]));

  it('differ in the trace alone, byte for byte, in every format and notation', () => {
    expect(scenes).toHaveLength(2 * 3 * (3 * 3 * 2 + 1));
    for (const scene of scenes) {
      const { pre, instruction, ...others } = textsOf(scene);
      for (const text of Object.values(others)) expect(text.slice(0, pre.length)).toBe(pre);
      expect(instruction.replace('\nDo not repeat a move that has failed.', '')).toBe(others.fail);
      expect(others.twice).toBe(others.fail + others.fail.slice(pre.length));
      expect(new Set([pre, instruction, ...Object.values(others)]).size).toBe(Object.keys(others).length + 2);
      expect('ragen-silent' in others).toBe(scene.about.format === 'ragen');
      expect(others.fail.includes('taken back')).toBe(scene.about.verdict === 'losing');
    }
  });

  it('never hold the move as a move under abstract and marker, nor quote it in the error', () => {
    for (const scene of scenes) {
      const { about, failed } = scene;
      const game = games.find(({ name }) => name === about.game);
      const texts = textsOf(scene);
      for (const condition of ['abstract', 'marker']) {
        const record = texts[condition].slice(texts.pre.length);
        expect(record).not.toMatch(/<assistant>|Move:/);
        // The attempt's number is a digit, as an index is, and no move.
        const words = record.replace('attempt 1', '');
        expect(words).not.toMatch(new RegExp(`\\b${failed.trim()}\\b`));
        if (about.format !== 'ragen')
          for (const line of record.split('\n')) expect(readMove(game, about.notation, line)).toBeUndefined();
      }
      const { action, result, failure } = scene.history.steps.at(-1);
      expect(failure.texts.echo('')).toContain(`"${failed.trim()}"`);
      expect(result).not.toContain(`"${failed.trim()}"`);
      expect(failure.other?.action).not.toBe(action);
    }
  });

  it("have a pool that knows every move which the prefix spells, the opponent's too", () => {
    for (const { id, shown } of decisions(games[2], 1, 3)) {
      const { history } = scenes.find(({ about }) => about.position === id && about.notation === 'code');
      expect(
        history.steps
          .slice(0, -1)
          .flatMap(({ action, result }) => `${action} ${result}`.match(/\b[a-h][1-8]\b/g) ?? [])
          .sort(),
      ).toEqual(shown.toSorted());
    }
  });

  it("stay within RAGEN's five turns", () => {
    for (const scene of scenes.filter(({ about }) => about.format === 'ragen'))
      expect(textsOf(scene).twice).not.toContain('Turn 6');
  });
});

describe("a user's items", () => {
  const least = {
    item_id: 7,
    goal: 'Find Ada.',
    failed_action: 'find(nme="Ada")',
    obs_fail: 'TypeError',
    task_id: null,
    abstract: '',
    extra: 1,
  };

  it('are laid out as the tool-call study lays them out', async () => {
    const [item] = parseItems(
      toLines([{ ...least, system_prompt: 'Use tools.', prefix_actions: ['ls()'], prefix_observations: ['[]'] }]),
      'items',
    );
    expect(await questionsOf(itemScene(item, 'chat'), conditionsNamed(['fail']))).toMatchObject([
      {
        continuation: least.failed_action,
        prompt: {
          messages: [
            'Use tools.',
            'Find Ada.',
            'ls()',
            'Observation: []',
            least.failed_action,
            'Observation: TypeError',
          ].map((content) => ({ content })),
        },
      },
    ]);
  });

  it('skip the conditions that they lack the fields for', () => {
    const scene = itemScene(parseItems(toLines([least]), 'items')[0], 'completion');
    expect(lacking(scene)).toEqual(['neutral', 'success', 'abstract', 'echo', 'other']);
    expect(scene.about).toMatchObject({ item: '7', position: '7' });
  });

  it.each([
    [[least, { ...least, obs_fail: undefined }], 'items line 2: "obs_fail" is missing'],
    [[least, least], 'items line 2: the item_id "7" is also at items line 1'],
    [[{ ...least, prefix_actions: ['a'] }], 'differ in length'],
    [[], 'holds no items'],
  ])('are refused with the cause', (items, message) => {
    expect(() => parseItems(toLines(items), 'items')).toThrow(message);
  });
});
