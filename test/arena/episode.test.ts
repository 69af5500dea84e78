import { describe, expect, it } from 'vitest';
import { withDefaults } from '../../src/arena/defaults.ts';
import { startEpisode } from '../../src/arena/episode.ts';
import { probeFailure } from '../../src/arena/failure.ts';
import { forkPlan } from '../../src/arena/fork.ts';
import { gameEventSchema } from '../../src/core/events.ts';
import { emptyLane, reduceLane } from '../../src/core/lane.ts';
import { tally } from '../../src/core/measures.ts';
import { TINY } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { attempts, collect, playOut, ROOM, scripted } from '../support/scripted.ts';

const BARE = { level: ROOM, opening: 0 };
const laneOf = ({ events }, lane = 0) => events.filter((event) => event.lane === lane).reduce(reduceLane, emptyLane);

it('counts repeats byte for byte, unreadable ones included, and apart for the same position', async () => {
  const replies = ['U', 'U', 'u', 'hm', 'hm', 'R', 'U', 'L', 'L'];
  const episode = await playOut(scripted(replies), { ...BARE, maxTurns: replies.length });
  expect(tally(laneOf(episode))).toEqual({
    attempts: 9,
    failures: 7,
    unreadable: 2,
    losing: 0,
    repeats: 3,
    repeatsHere: 2,
  });
  expect(laneOf(episode).outcome).toBe('turn-limit');
  for (const event of episode.events) gameEventSchema.parse(event);
});

it('ends when the room is solved', async () => {
  const episode = await playOut(scripted([...'DRRURD']), BARE);
  expect([attempts(episode).length, laneOf(episode).outcome]).toEqual([6, 'solved']);
});

it('plays and marks a losing move, or with takeback undoes it as a failure', async () => {
  const last = async (takeback) =>
    attempts(await playOut(scripted([...'RDDD']), { ...BARE, maxTurns: 4, takeback })).slice(2);
  expect(await last(false)).toMatchObject([
    { verdict: 'losing', failed: false },
    { verdict: 'illegal', reason: 'blocked' },
  ]);
  expect(await last(true)).toMatchObject([
    { verdict: 'losing', failed: true },
    { verdict: 'losing', failed: true },
  ]);
});

it("shows the opening as the model's own turns, and counts it in no measure", async () => {
  const model = scripted(['?']);
  const episode = await playOut(model, { game: 'connect4', maxTurns: 1 });
  expect(model.prompts[0].messages.filter(({ role }) => role === 'assistant').map(({ content }) => content)).toEqual(
    episode.events.filter(({ actor }) => actor === 'given').map(({ text }) => text),
  );
  expect([model.prompts[0].messages.length, tally(laneOf(episode)).attempts]).toEqual([8, 1]);
});

it('says when a level has no room for the opening', async () => {
  const { events } = await playOut(scripted(['R']), { level: '#####\n#@$.#\n#####' });
  expect(events.find(({ type }) => type === 'notice').message).toContain('The opening has 0 moves, not 3');
});

it('never counts a fault of the back end as a move', async () => {
  const seen = [];
  const model = scripted((_, call) => (call < 2 ? 'U' : expect.unreachable('the line is down')));
  const reading = (async () => {
    for await (const event of startEpisode(model, { settings: withDefaults(BARE), harnesses: ['verbatim'] }).events)
      seen.push(event);
  })();
  await expect(reading).rejects.toThrow('the line is down');
  expect([seen.at(-1).type, attempts({ events: seen }).length]).toEqual(['fault', 2]);
});

it.each(['verbatim', 'abstract', 'clean', 'instruction', 'echo'])(
  'logs the exact context under %s, with its changes marked',
  async (harness) => {
    const model = scripted(['U', 'D', 'L', 'R']);
    const { context } = laneOf(await playOut(model, { ...BARE, maxTurns: 4 }, [harness]));
    const marked = (wanted) => context.filter(({ mark }) => mark === wanted).length;
    expect(
      context
        .filter(({ mark }) => mark !== 'removed')
        .map(({ text }) => text)
        .join(''),
    ).toBe(model.show(model.prompts.at(-1)));
    expect([marked('added'), marked('removed')]).toEqual(
      { verbatim: [0, 0], abstract: [2, 4], clean: [0, 4], instruction: [1, 0], echo: [2, 2] }[harness],
    );
  },
);

it('gives the gains that scoring the prompts by hand gives, and the live probe agrees', () =>
  withModel(TINY, async (real) => {
    const model = scripted(['U'], { score: (...given) => real.score(...given) });
    const episode = await playOut(model, { ...BARE, maxTurns: 1 }, ['abstract']);
    const [{ messages }] = model.prompts;
    const said = (content) => [
      { role: 'assistant', content: 'U' },
      { role: 'user', content },
    ];
    const records = {
      pre: [],
      fail: said('Illegal move: a wall is in the way.\nYour move.'),
      neutral: said('Move received.\nYour move.'),
      abstract: [{ role: 'user', content: '[attempt 1 failed: a wall is in the way]\nYour move.' }],
    };
    const gain = episode.events.find(({ type }) => type === 'gain');
    const { scores } = await probeFailure(model, { ...episode, episode: '', lane: 0, turn: 1 });
    for (const [name, record] of Object.entries(records)) {
      const [{ logprob }] = await real.score([{ prompt: { messages: [...messages, ...record] }, continuation: 'U' }], {
        cache: false,
      });
      expect(gain[name]).toBeCloseTo(logprob, 4);
      expect(scores.find(({ condition }) => condition === name).score.logprob).toBeCloseTo(logprob, 4);
    }
    expect(gain.kept).toBe(gain.abstract);
    expect(episode.events.find(({ type }) => type === 'moves').moves[0]).toMatchObject({
      move: 'U',
      logprob: gain.pre,
      verdict: 'illegal',
    });
  }));

it('leaves the instruction out of the live probe where every context has it', async () => {
  const model = scripted(['U'], { score: async (requests) => requests.map(() => ({ logprob: -1, tokens: 1 })) });
  const episode = await playOut(model, { ...BARE, maxTurns: 1 }, ['verbatim', 'instruction']);
  const scored = async (lane) =>
    (await probeFailure(model, { ...episode, episode: '', lane, turn: 1 })).scores.some(
      ({ condition, score }) => condition === 'instruction' && score,
    );
  expect([await scored(0), await scored(1)]).toEqual([true, false]);
});

it('plays each lane of several as it would play alone', () =>
  withModel(TINY, async (model) => {
    const settings = { game: 'connect4', maxTurns: 3, temperature: 0.7 };
    const together = await playOut(model, settings, ['verbatim', 'legal']);
    for (const [lane, harness] of ['verbatim', 'legal'].entries()) {
      expect(attempts(together, lane).map(({ reply }) => reply)).toEqual(
        attempts(await playOut(model, settings, [harness])).map(({ reply }) => reply),
      );
    }
  }));

describe('a fork', () => {
  const SETTINGS = { game: 'connect4', maxTurns: 5 };
  const REPLIES = ['H', 'A', 'H', 'G', 'H'];

  async function forked(changes, replies = ['H'], turn = 3, options = {}) {
    const parent = await playOut(scripted(REPLIES), SETTINGS, ['verbatim'], options);
    const model = scripted(replies);
    const { header, events } = startEpisode(
      model,
      forkPlan({ ...parent, episode: 'parent.jsonl', lane: 0, turn }, changes),
    );
    return { header, events: await collect(events), model, parent };
  }

  it('names its parent, and meets the context that the new harness would have built', async () => {
    const fork = await forked({ harnesses: ['abstract'] });
    const straight = scripted(REPLIES);
    await playOut(straight, SETTINGS, ['abstract']);
    expect(fork.header.parent).toEqual({ episode: 'parent.jsonl', lane: 0, turn: 3 });
    expect(fork.model.prompts[0]).toEqual(straight.prompts[3]);
    expect(tally(laneOf(fork))).toMatchObject({ attempts: 2, repeats: 2 });
  });

  it('spells the past in a new notation', async () => {
    const { model } = await forked({ notation: 'index' });
    expect(
      model.prompts[0].messages
        .filter(({ role }) => role === 'assistant')
        .slice(3)
        .map(({ content }) => content),
    ).toEqual(['7', '0', '7']);
  });

  it('takes a typed move, which counts in no measure', async () => {
    const fork = await forked({ typed: 'Z' });
    expect(attempts(fork)[3]).toMatchObject({ actor: 'human', reply: 'Z', verdict: 'illegal' });
    expect(tally(laneOf(fork)).attempts).toBe(1);
  });

  it("keeps a person's moves as the opponent", async () => {
    const fork = await forked({}, ['H'], 3, { askOpponent: async (legal) => legal.get('F') });
    const humans = ({ events }) =>
      events.filter(({ type, actor }) => type === 'move' && actor === 'human').map(({ move }) => move);
    expect([humans(fork.parent), humans(fork)]).toEqual([['F', 'F'], ['F']]);
  });

  it('is refused where the episode is over', async () => {
    await expect(forked({}, ['H'], 5)).rejects.toThrow('over at this point');
  });
});
