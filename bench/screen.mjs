// What the arena's own process costs at 200×55, as a share of one core. The engine's process is not counted. Linux only.
//   node bench/screen.mjs [path of another build's main.js]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from '@lydell/node-pty';

const main = process.argv[2] ?? 'dist/src/cli/main.js';
const SECONDS = 12;
const LIVE = ['--model', 'HuggingFaceTB/SmolLM2-135M-Instruct', '--threads', '1', '--game', 'othello', '--harness'];

const SCENES = [
  { name: 'paused', args: ['replay', 'replays/othello-verbatim.jsonl'], keys: '5' },
  { name: 'finished', args: ['replay', 'replays/demo.jsonl'], keys: '\x1b[F' },
  { name: 'waiting for a model', args: [...LIVE, 'verbatim'], keys: '+++++', holdsEngine: true },
  { name: 'a replay, one lane', args: ['replay', 'replays/othello-verbatim.jsonl'] },
  { name: 'a replay, five lanes', args: ['replay', 'replays/demo.jsonl'] },
  { name: 'a replay, thinking', args: ['replay', 'replays/sokoban-thinking.jsonl'] },
  { name: 'live, one lane', args: [...LIVE, 'verbatim'] },
  { name: 'live, two lanes', args: [...LIVE, 'verbatim,ban'] },
];

/** User and system time, which the kernel counts in hundredths of a second. */
function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const home = mkdtempSync(join(tmpdir(), 'backfire-bench-'));
const { NO_COLOR, ...env } = { ...process.env, BACKFIRE_HOME: home, COLORTERM: 'truecolor' };

for (const { name, args, keys = '', holdsEngine } of SCENES) {
  const pty = spawn(process.execPath, [main, ...args], { name: 'xterm-256color', cols: 200, rows: 55, env });
  let drawn = '';
  pty.onData((data) => {
    drawn += data;
  });
  while (!/turn [1-9]/.test(drawn)) await sleep(100);
  const engine = holdsEngine && Number(execFileSync('pgrep', ['-P', `${pty.pid}`]));
  if (engine) process.kill(engine, 'SIGSTOP');
  pty.write(keys);
  await sleep(3000);
  drawn = '';
  const before = cpuSeconds(pty.pid);
  await sleep(1000 * SECONDS);
  const used = cpuSeconds(pty.pid) - before;
  const frames = drawn.split('\x1b[?2026h').length - 1;
  console.log(`${name.padEnd(22)} ${((100 * used) / SECONDS).toFixed(1).padStart(5)}% of a core, ${frames} frames`);
  if (engine) process.kill(engine, 'SIGCONT');
  pty.kill();
  await new Promise((resolve) => pty.onExit(resolve));
}
rmSync(home, { recursive: true });
