import { spawn } from 'node:child_process';
import { resolve } from 'node:path';

export const MAIN = resolve('dist/src/cli/main.js');

/** Starts the built program. `done` gives its status and output. */
export function start(args, { input = '', env = {}, command = [process.execPath, MAIN] } = {}) {
  const child = spawn(command[0], [...command.slice(1), ...args.map(String)], { env: { ...process.env, ...env } });
  const result = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      result[stream] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return { child, result, done: new Promise((settle) => child.on('close', (status) => settle({ ...result, status }))) };
}

export const backfire = (args, options = {}) => start(args, options).done;

/** Standard output of a command that must succeed. */
export async function output(args, options = {}) {
  const { status, stdout, stderr } = await backfire(args, options);
  if (status !== 0) throw new Error(`backfire ${args.join(' ')} gave ${status}: ${stderr}`);
  return stdout;
}

export async function until(holds, describe = () => '') {
  for (const deadline = Date.now() + 240_000; !holds(); ) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${holds}\n${describe()}`);
    await new Promise((wake) => setTimeout(wake, 10));
  }
}
