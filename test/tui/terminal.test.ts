/** The built program in a real pseudo-terminal. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { describe, expect, it } from 'vitest';
import { MAIN, output, until } from '../support/cli.ts';
import { fileWith, fromLines, REAL_MODEL, readLines, scratch, TINY } from '../support/files.ts';
import { inTerminal } from '../support/terminal.ts';

const [UP, DOWN, RIGHT, END, ESCAPE] = ['\x1b[A', '\x1b[B', '\x1b[C', '\x1b[F', '\x1b'];
const childOf = (pid) => Number(execFileSync('pgrep', ['-P', `${pid}`]).toString());

async function expectRestored(terminal, status) {
  await terminal.sees(`restored with ${status}`);
  expect(terminal.screen.buffer.active.type).toBe('normal');
  expect(terminal.screen.modes.wraparoundMode).toBe(true);
  expect(terminal.screen.modes.bracketedPasteMode).toBe(false);
  expect(terminal.text()).toMatch(/^before\n/);
  expect(terminal.raw().lastIndexOf('\x1b[?25h')).toBeGreaterThan(terminal.raw().lastIndexOf('\x1b[?25l'));
}

it('shows a real model failing and repeating, with its probabilities', async () => {
  const terminal = inTerminal(['--model', REAL_MODEL, '--game', 'othello', '--harness', 'clean']);
  // A fast engine stays ahead of the screen, which then never waits for it.
  await terminal.sees('live on cpu');
  const engine = childOf(childOf(terminal.pid));
  process.kill(engine, 'SIGSTOP');
  await terminal.sees('thinking');
  process.kill(engine, 'SIGCONT');
  await terminal.press('?', 'one turn back');
  await terminal.press('?+++', 'REPEAT ×2');
  await terminal.press(' ', 'paused');
  expect(terminal.text()).toMatch(/before it failed .*%.*after .*%.*G +[−+]?\d.*Δcopy.*Δsem/s);
  expect(terminal.text()).toMatch(/[a-h]\d .*% failed/);
  await terminal.press('c', '<|im_start|>assistant');
  await terminal.press('cw', /why\? turn \d.*the board .*%/s);
  await terminal.press('wp', /twice +fail, two times.*%/);
  await terminal.press('q');
  await expectRestored(terminal, 0);
});

describe('gives the terminal back', () => {
  it('on Ctrl-C, after keys that it does not know', async () => {
    const terminal = inTerminal(['replay', 'replays/demo.jsonl']);
    await terminal.sees('instruction');
    await terminal.press('\x1b[1;5P\x1b[99~é\x00 ', 'paused');
    await terminal.press('\x03');
    await expectRestored(terminal, 0);
  });

  it('on SIGTERM', async () => {
    const terminal = inTerminal(['replay', 'replays/demo.jsonl']);
    await terminal.sees('instruction');
    process.kill(childOf(terminal.pid), 'SIGTERM');
    await expectRestored(terminal, 143);
  });

  it.each(['demo', 'play'])('or is closed under %s, which is no crash', async (command) => {
    const pty = spawn(process.execPath, [MAIN, command, ...(command === 'play' ? ['--model', TINY] : [])], {});
    const ended = new Promise((settle) => pty.onExit(settle));
    let drawn = '';
    pty.onData((data) => {
      drawn += data;
    });
    await until(() => drawn.includes('\x1b[?2026h'));
    pty.destroy();
    expect(await ended).toEqual({ exitCode: 129, signal: 0 });
  });

  it('on a crash, with the error in view', async () => {
    const bomb = fileWith("process.on('SIGUSR2', () => { throw new Error('planted fault'); });", 'bomb.cjs');
    const terminal = inTerminal(['replay', 'replays/demo.jsonl'], { node: ['--require', bomb] });
    await terminal.sees('instruction');
    process.kill(childOf(terminal.pid), 'SIGUSR2');
    await expectRestored(terminal, 1);
    expect(terminal.text()).toContain('backfire: planted fault');
  });

  it('when the model cannot be had', async () => {
    const terminal = inTerminal(['--model', './nowhere']);
    await expectRestored(terminal, 2);
    expect(terminal.text()).toContain('Unknown model');
  });
});

it('outlives its engine, and starts another', async () => {
  const terminal = inTerminal(['--model', TINY, '--game', 'sokoban']);
  await terminal.sees('turn 1/30');
  process.kill(childOf(childOf(terminal.pid)), 'SIGKILL');
  await terminal.press('+++++', 'The engine stopped');
  // At the top speed, a turn can pass between two frames.
  await terminal.press('---n', /turn 2\/30.*seed 2/s);
});

it('follows a resize, explains when too small, and uses no colour under NO_COLOR', async () => {
  const terminal = inTerminal(['replay', 'replays/demo.jsonl'], { columns: 160, rows: 50, env: { NO_COLOR: '1' } });
  await terminal.sees('instruction');
  await terminal.press(END, /11 repeats.*ended/s);
  terminal.resize(50, 10);
  await terminal.sees('needs 80×24');
  terminal.resize(80, 24);
  await terminal.sees(/clean +erases the failure.*verbatim.*instruction.*abstract.*ban/s);
  await terminal.press('\t\r', /Othello · verbatim.*next move/s);
  expect(
    terminal
      .raw()
      .split('\x1b')
      .filter((sequence) => /^\[([\d;]*m|3J)/.test(sequence)),
  ).toEqual([]);
});

it('goes on to the next game and seed, and remembers a choice from the menu', async () => {
  const env = { BACKFIRE_HOME: scratch() };
  const terminal = inTerminal(['--model', TINY, '--max-turns', 1], { env });
  await terminal.sees('Sokoban');
  await terminal.press('+++', /Connect Four.*seed 2/s);
  await terminal.press('m', 'each in turn');
  await terminal.press(`${RIGHT}${RIGHT}${RIGHT}${DOWN}${RIGHT}\r`, /Othello · instruction/);
  await terminal.press('q', 'restored');
  await inTerminal([], { env }).sees(/Othello · instruction · llama/);
});

it('takes a typed move, forks, lets a person oppose, and lists it all', async () => {
  const env = { BACKFIRE_HOME: scratch() };
  const terminal = inTerminal(['--model', TINY, '--game', 'connect4', '--max-turns', 6], { env });
  await terminal.sees('turn 1/6');
  await terminal.press('t', "as the model's turn");
  await terminal.press(
    'H\r',
    /✗ H +typed.*H failed: there is no such column|H failed: there is no such column.*✗ H +typed/s,
  );
  await terminal.press('o', 'You play the opponent');
  await terminal.press('f', 'fork after turn');
  await terminal.press(`${UP}${DOWN}${'\x1b[D'.repeat(5)}\r`, 'your move, as the opponent');
  await terminal.press('Z\r', 'not a legal move');
  await terminal.press('\x15g\r', /G +you, as/);
  await terminal.press('+++', 'your move, as the opponent');
  await terminal.press(ESCAPE, 'moves');
  await terminal.press('l', 'library:');
  await terminal.press('/saved harness:legal\r', 'library: 1 episode ');
  await terminal.press('\r', /Connect Four · legal · llama · fork at/);
  const folder = join(env.BACKFIRE_HOME, 'episodes');
  const names = readdirSync(folder);
  expect(
    names.map((name) => readLines(join(folder, name))[0].parent?.episode).filter((parent) => names.includes(parent)),
  ).toHaveLength(2);
});

it('exports a cast that plays to the end', async () => {
  const path = join(scratch(), 'demo.cast');
  await output(['replay', 'replays/demo.jsonl', '--export', path, '--size', '80x24']);
  const [header, ...frames] = fromLines(readFileSync(path, 'utf8'));
  const times = frames.map(([time]) => time);
  expect(header).toMatchObject({ version: 2, width: 80, height: 24 });
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  const screen = new xterm.Terminal({ cols: 80, rows: 24, allowProposedApi: true });
  screen.write(frames.map(([, , text]) => text).join(''));
  await until(() => screen.buffer.active.getLine(22).translateToString().includes('ended'));
});

it('shows a routing run live, and replays it', async () => {
  const path = join(scratch(), 'routing.jsonl');
  const live = inTerminal(['routing', '--watch', '--model', TINY, '--save', path]);
  await live.sees(/memory with true labels.*memory with flipped labels.*Kiwi .*%/s);
  await live.press('+++++', /trial 24\/24.*ended/s);
  const replay = inTerminal(['replay', path]);
  await replay.sees('Routing · llama · run 1 · replay');
  await replay.press(`${END},,`, 'trial 22/24');
  expect(await output(['replay', path])).toMatch(/flipped \| right on \d of the first six/);
});

it('gives a tour, where CI is set too, in which pasted text presses no key', async () => {
  const terminal = inTerminal(['demo'], { env: { CI: 'true' } });
  await terminal.sees('1 of 5');
  await terminal.press('\x1b[200~q\x1b[201~\x1b[200~l\r\x03\x1b[F\x1b[201~ ', 'paused');
  expect(terminal.text()).toContain('1 of 5');
  await terminal.press('m', 'each in turn');
  await terminal.press(`${UP}\x1b[200~org/pasted\n\x1b[201~`, /model +org\/pasted_/);
  await terminal.press(ESCAPE, '1 of 5');
  await terminal.press(END, '$ backfire remedy');
  await terminal.press('q');
  await expectRestored(terminal, 0);
});

it('shows a batch at work, and leaves only its lines and its tables', async () => {
  const args = ['probe', '--model', TINY, '--game', 'sokoban', '--format', 'chat,completion', '--positions', 60];
  const terminal = inTerminal([...args, '--out', scratch()], { rows: 40 });
  await terminal.sees(/► llama.* [\d,]+ of 6,?\d{3} records, .* left.*So far: G.*n = \d+ .*●.*nats/s);
  process.kill(childOf(terminal.pid), 'SIGINT');
  const whole = inTerminal(
    ['probe', '--model', TINY, '--game', 'sokoban', '--notation', 'code', '--positions', 1, '--out', scratch()],
    { rows: 60 },
  );
  await whole.sees('restored with 0');
  expect(whole.text()).toMatch(/Checked chat.*\n20 records in.*\n- /);
  expect(whole.text()).not.toContain('╭');
});
