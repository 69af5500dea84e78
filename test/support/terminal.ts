import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { MAIN, until } from './cli.ts';

/** The built program in a pseudo-terminal, between two shell commands that show whether the terminal is given back. */
export function inTerminal(args, { columns = 80, rows = 24, env = {}, node = [] } = {}) {
  const screen = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const script =
    'echo before; was=$(stty -g); "$@"; status=$?; [ "$was" = "$(stty -g)" ] && echo "restored with $status"; sleep 600';
  const { NO_COLOR, FORCE_COLOR, CI, ...inherited } = process.env;
  const pty = spawn('sh', ['-c', script, 'sh', process.execPath, ...node, MAIN, ...args.map(String)], {
    name: 'xterm-256color',
    cols: columns,
    rows,
    env: { ...inherited, COLORTERM: 'truecolor', ...env },
  });
  let raw = '';
  pty.onData((data) => {
    raw += data;
    screen.write(data);
  });
  onTestFinished(() => process.kill(-pty.pid, 'SIGKILL'));
  const text = () =>
    Array.from({ length: screen.rows }, (_, row) =>
      screen.buffer.active.getLine(screen.buffer.active.baseY + row).translateToString(true),
    ).join('\n');
  const sees = (wanted) =>
    until(
      () => (typeof wanted === 'string' ? text().includes(wanted) : wanted.test(text())),
      () => `${wanted}\n${text()}`,
    );
  return {
    screen,
    text,
    sees,
    pid: pty.pid,
    raw: () => raw,
    async press(keys, wanted) {
      pty.write(keys);
      if (wanted) await sees(wanted);
    },
    resize(width, height) {
      screen.resize(width, height);
      pty.resize(width, height);
    },
  };
}
