/** The arena with its effects, and with no terminal. */
import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { withDefaults } from '../../src/arena/defaults.ts';
import { startEpisode } from '../../src/arena/episode.ts';
import { defaultEpisode } from '../../src/cli/arena.ts';
import { attemptsOf } from '../../src/core/lane.ts';
import { loadLocalModel } from '../../src/models/load.ts';
import { readEpisode } from '../../src/store/episodes.ts';
import { drawFrame } from '../../src/tui/screen.tsx';
import { Session } from '../../src/tui/session.ts';
import { isFinished } from '../../src/tui/state/playback.ts';
import { initialState } from '../../src/tui/state/state.ts';
import { output, until } from '../support/cli.ts';
import { checkpoint, fileWith, fromLines, scratch, TINY } from '../support/files.ts';
import { readOwn } from '../support/runs.ts';
import { collect, playOut, ROOM, scripted } from '../support/scripted.ts';

const IN_ROOM = { level: ROOM, opening: 0, maxTurns: 2 };

function sessionWith(load) {
  const start = initialState({ ...defaultEpisode, rotates: false }, { columns: 80, rows: 24 });
  const session = new Session({ ...start, speed: 32 }, load);
  onTestFinished(() => session.close());
  const text = () => drawFrame(session.state, { colours: 0, ascii: false }).join('\n');
  return {
    session,
    text,
    press: (...keys) => keys.map((key) => session.dispatch({ type: 'key', key })),
    async ends(episodes) {
      await until(() => session.episodes.length === episodes && isFinished(session.state.show.playback), text);
      return session.state.show;
    },
  };
}

const named = (model, revision, replies) => scripted(replies, { info: { model, revision, device: 'cpu' } });

it('forks a recording with the revision that played it, and refuses another', async () => {
  const recorded = 'b'.repeat(40);
  const asked = [];
  const { session, press, ends } = sessionWith(async (name) => {
    asked.push(name);
    return named('org/name', name.split('@')[1] ?? 'a'.repeat(40), ['U']);
  });
  const recording = await playOut(named('org/name', recorded, ['U']), IN_ROOM);
  session.open({ kind: 'game', ...recording }, 'e');
  press('home', '.', 'f', 'enter');
  expect([(await ends(1)).header.revision, asked]).toEqual([recorded, [`org/name@${recorded}`]]);

  session.open({ kind: 'game', ...recording, header: { ...recording.header, revision: 'of another folder' } }, 'e');
  press('home', '.', 'f', 'enter');
  await until(() => session.state.message?.includes('has changed since this recording'));
});

it('asks the model why where a recording has no answer, and says so where it cannot', async () => {
  const model = await loadLocalModel(TINY, { threads: 1 });
  const { session, press, text } = sessionWith(async () => model);
  session.open({ kind: 'game', ...(await playOut(model, IN_ROOM)) }, 'e');
  press('end', 'w');
  await until(() => /why\? turn 2.*the failed move.*%/s.test(text()), text);

  const served = sessionWith(async () => scripted(['U']));
  served.session.open({ kind: 'game', ...(await playOut(scripted(['U']), IN_ROOM)) }, 'e');
  served.press('end', 'w');
  await until(() => served.session.state.message, served.text);
  expect(served.session.state.overlay).toBeUndefined();
});

it('plays two models on one seed, and plays each on from its own past', async () => {
  const replies = { 'org/one': ['U'], 'org/two': ['D', 'L', 'U', 'L'] };
  const { session, press, ends, text } = sessionWith(async (name) => named(name, name, replies[name]));
  const plan = { settings: withDefaults(IN_ROOM), harnesses: ['verbatim'] };
  await session.play({ plan, models: Object.keys(replies) });
  await ends(1);
  expect(text()).toMatch(/2 models.*one.*two.*✗ U.*✓ D.*✗ U.*REPEAT ×2.*✗ L.*x play on/s);
  press('x');
  const { header, playback } = await ends(2);
  expect([header.settings.maxTurns, header.parent.turn]).toEqual([12, 2]);
  const played = playback.state.map((lane) =>
    attemptsOf(lane).map(({ reply, inherited }) => (inherited ? `(${reply})` : reply)),
  );
  expect(played.map((each) => each.join(''))).toEqual(['(U)(U)UUUUUUUUUU', '(D)(L)ULDLULDLUL']);
  expect(readEpisode(session.episodes[1]).header.lanes.map(({ model }) => model.model)).toEqual(Object.keys(replies));
});

it('names each model in plain lines, and gives each the episode that it plays alone', async () => {
  const models = [TINY, checkpoint('qwen3')];
  const eventsOf = async (names) => fromLines(await output(['play', '--model', names, '--max-turns', 2, '--json']));
  const repliesIn = (events, lane) =>
    events.filter((each) => each.type === 'attempt' && each.lane === lane).map(({ reply }) => reply);
  const both = await eventsOf(models);
  expect(repliesIn(both, 1)).toEqual(repliesIn(await eventsOf(models[1]), 0));
  expect(await output(['replay', fileWith(both.map((each) => JSON.stringify(each)).join('\n'))])).toMatch(
    /^qwen3 \| /m,
  );
});

it('scores feedback as it is typed, saves it, and plays on under it', async () => {
  const model = await loadLocalModel(TINY, { device: 'cpu' });
  const { session, press, ends, text } = sessionWith(async () => model);
  await session.play({ plan: { settings: withDefaults(IN_ROOM), harnesses: ['verbatim'] }, models: [TINY] });
  await ends(1);
  press('home', 't', 'U', 'enter');
  await ends(2);
  press('home', ']', 'e', ...'Try {moves}', 'left', 'left', 'x');
  expect(text()).toContain('no placeholder {movexs}');
  press('backspace');
  await until(() => session.state.overlay.tried?.harness === session.state.overlay.harness, text);
  const { trial } = session.state.overlay.tried;
  expect(trial.trace.at(-1).text).toBe('Illegal move: a wall is in the way. Try D; R\nYour move.');

  const home = process.cwd();
  process.chdir(scratch());
  onTestFinished(() => process.chdir(home));
  press('ctrl+s', 'ctrl+s', 'end', 'x', 'ctrl+s', 'backspace');
  expect(session.harnesses).toEqual(['feedback.yaml', 'feedback.yaml', 'feedback.2.yaml']);
  expect(readFileSync('feedback.yaml', 'utf8')).toContain('ending: "Try {moves}"');

  // The saved file, in a fresh episode with the same first move, gives the probabilities that the editor showed.
  const variants = readOwn([{ name: 'mine', path: 'feedback.yaml' }]);
  const fork = { parent: { episode: 'e', lane: 0, turn: 0 }, scripts: [{ reply: 'U', actor: 'human' }] };
  const fresh = await collect(
    startEpisode(model, { settings: withDefaults({ ...IN_ROOM, variants }), harnesses: ['mine'], fork }).events,
  );
  const near = (odds) => odds.map(({ logprob }) => expect.closeTo(logprob, 3));
  const lastOdds = (events) => events.findLast(({ type }) => type === 'moves').moves.map(({ logprob }) => logprob);
  expect(lastOdds(fresh)).toEqual(near(trial.odds));
  expect(trial.logprobs.edited).toBeCloseTo(fresh.find(({ type }) => type === 'gain').kept, 3);

  press('enter');
  const { header, playback } = await ends(3);
  expect(header.lanes).toEqual([{ harness: 'edited' }]);
  expect(lastOdds(playback.events)).toEqual(near(trial.odds));
});
