// Starts the benchmark's peers. They and Backfire take turns, and never compute at the same time.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

// The model is in the cache by now, and the peer must not spend its time asking the Hub.
const env = { ...process.env, HF_HUB_OFFLINE: '1', HF_HUB_DISABLE_PROGRESS_BARS: '1', TRANSFORMERS_VERBOSITY: 'error' };

export function startPyTorch({ python, threads, peerDevice }, model) {
  const child = spawn(python, ['bench/peer.py', 'serve', model, threads, peerDevice], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask(work) {
      child.stdin.write(`${JSON.stringify(work)}\n`);
      const { value } = await lines.next();
      if (!value) throw new Error(`The peer stopped. Does ${python} have bench/requirements.txt installed?`);
      return JSON.parse(value);
    },
    close: () => child.kill(),
  };
}

/** From starting a command to the first token event that it prints. */
export async function timeFirstToken(command, args, more = {}) {
  const started = performance.now();
  const child = spawn(command, args, { env: { ...env, ...more }, stdio: ['ignore', 'pipe', 'ignore'], detached: true });
  for await (const line of createInterface({ input: child.stdout })) {
    const event = JSON.parse(line);
    if (event.type !== 'token') continue;
    const seconds = (performance.now() - started) / 1000;
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'close');
    return { seconds, logprob: event.logprob };
  }
  throw new Error(`${command} ended before its first token.`);
}

/** Seconds for a token after a prompt, with float32 weights. llama-bench's cache is at most float16, which favours it. */
export function timeLlamaCpp({ llamaBench, threads }, gguf, prompt, tokens) {
  const args = [
    '-m',
    gguf,
    '-t',
    threads,
    '-p',
    0,
    '-n',
    tokens,
    '-d',
    prompt,
    '-r',
    3,
    '-ngl',
    0,

    '-o',
    'json',
  ];
  const [{ samples_ns: samples }] = JSON.parse(
    execFileSync(llamaBench, args.map(String), { stdio: ['ignore', 'pipe', 'ignore'] }),
  );
  return Math.min(...samples) / tokens / 1e9;
}
