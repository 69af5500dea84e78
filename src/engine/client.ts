/** The parent's side of the engine. It loads no native code, so a crash there is only an error here. */
import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { InputError, RunError } from '../core/errors.ts';
import type {
  Device,
  DeviceTrial,
  Distribution,
  EngineCommand,
  EngineSettings,
  EngineUsage,
  FromChild,
  OnProgress,
  Request,
  ToChild,
} from './protocol.ts';

export interface RunOptions {
  /** Use the plain, uncached pass. */
  plain?: boolean;
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

interface Pending {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  onProgress?: OnProgress;
}

const childEnvironment = {
  // Set to 1, as some clusters set it, this would overrule the session's own refusal of TF32.
  NVIDIA_TF32_OVERRIDE: '0',
  ORT_DISABLE_TELEMETRY: '1',
};

export class Engine {
  private readonly child: ChildProcess;
  private readonly pending = new Map<number, Pending>();
  private nextId = 0;
  private lastWords = '';
  private ended?: Error;

  /** Starts the process, which can then boot while the parent reads the checkpoint. */
  constructor() {
    this.child = fork(createRequire(import.meta.url).resolve('#engine'), {
      // The default turns −Infinity and NaN into null.
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      execArgv: [],
      env: { ...process.env, ...childEnvironment },
    });
    this.child.stderr?.on('data', (text: Buffer) => {
      this.lastWords = (this.lastWords + text).slice(-400);
    });
    this.child.on('message', (message: FromChild) => this.receive(message));
    this.child.on('error', (error) => this.end(new RunError(`The engine did not start: ${error.message}`)));
    this.child.on('close', (code, signal) => {
      const hint = signal === 'SIGKILL' ? 'The machine may have run out of memory.' : this.lastWords.trim();
      this.end(new RunError(`The engine stopped (${signal ?? `exit status ${code}`}). ${hint}`.trim()));
    });
  }

  load(settings: EngineSettings, options: RunOptions = {}): Promise<void> {
    return this.call({ type: 'load', settings }, options);
  }

  /** For each request, a row for each of its wants. */
  run(requests: Request[], options: RunOptions = {}): Promise<Distribution[][]> {
    return this.call({ type: 'run', requests, plain: options.plain ?? false }, options);
  }

  trial(device: Device, threads: number, options: RunOptions): Promise<DeviceTrial> {
    return this.call({ type: 'trial', device, threads }, options);
  }

  usage(): Promise<EngineUsage> {
    return this.call({ type: 'usage' }, {});
  }

  close(): void {
    this.end(new RunError('The model was closed.'));
    this.child.kill('SIGKILL');
  }

  private call<T>(call: EngineCommand, { signal, onProgress }: RunOptions): Promise<T> {
    const id = this.nextId++;
    const cancel = (): void => {
      this.pending.get(id)?.reject(signal?.reason);
      this.send({ id, type: 'cancel' });
    };
    return new Promise<T>((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.ended) throw this.ended;
      signal?.addEventListener('abort', cancel);
      this.pending.set(id, { resolve: resolve as Pending['resolve'], reject, onProgress });
      this.send({ id, ...call });
    }).finally(() => {
      this.pending.delete(id);
      signal?.removeEventListener('abort', cancel);
    });
  }

  private send(message: ToChild): void {
    // A failed send means that the child has gone, which "close" reports with its cause.
    this.child.send(message, () => {});
  }

  private receive(message: FromChild): void {
    const pending = this.pending.get(message.id);
    if (message.type === 'progress') pending?.onProgress?.(message.progress);
    else if (message.type === 'result') pending?.resolve(message.value);
    else pending?.reject(message.badInput ? new InputError(message.message) : new RunError(message.message));
  }

  private end(error: Error): void {
    this.ended ??= error;
    for (const { reject } of this.pending.values()) reject(this.ended);
  }
}
