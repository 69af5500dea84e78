/** Time-outs, retries and caps for every request to a server, and what each kind of failure means for a run. */
import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf, NoReply, Refusal, TooLong } from '../../core/errors.ts';
import type { Meter } from './meter.ts';

interface TransportSettings {
  model: string;
  /** Kept out of every message. */
  key?: string;
  meter: Meter;
  timeoutSeconds: number;
  retries: number;
}

/** A server that asks for a longer wait is taken to be closed for now. */
const LONGEST_WAIT_MS = 120_000;

/** How OpenAI, Anthropic, llama.cpp, vLLM, SGLang and Ollama say that a request does not fit the window. */
const TOO_LONG = /context[ _](length|size|window|limit)|(prompt|input) is too long|maximum (model|allowed) length/i;

/** An HTTP error, with the fields that the vendors' clients give it. */
interface HttpFailure {
  status?: number;
  headers?: Headers;
}

function waitAsked({ headers }: HttpFailure): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    after ? 1000 * Number(after) : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

export interface Sending {
  signal?: AbortSignal;
  /** It runs no model, as tokenizing does not, and so counts toward no cap. */
  free?: boolean;
}

export class Transport {
  readonly meter: Meter;
  /** One request's Retry-After holds back the others too. */
  private quietUntil = 0;

  constructor(private readonly settings: TransportSettings) {
    this.meter = settings.meter;
  }

  /** `request` is made until it succeeds, is refused, or has failed too often. */
  async send<T>(request: (signal: AbortSignal) => Promise<T>, { signal: caller, free }: Sending = {}): Promise<T> {
    const { timeoutSeconds } = this.settings;
    for (let failures = 0; ; failures++) {
      while (Date.now() < this.quietUntil)
        await setTimeout(this.quietUntil - Date.now(), undefined, { signal: caller });
      if (!free) this.meter.admit();
      const timeout = AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds));
      try {
        return await request(caller ? AbortSignal.any([caller, timeout]) : timeout);
      } catch (error) {
        caller?.throwIfAborted();
        if (error instanceof InputError) throw error;
        this.backOff(timeout.aborted ? new Error(`no answer in ${timeoutSeconds} s`) : (error as Error), failures);
      }
    }
  }

  /** Sets the time of the next try, or throws where there is to be none. */
  private backOff(error: Error & HttpFailure, failures: number): void {
    const { model, key, retries } = this.settings;
    const { status } = error;
    // A refusal of a key may quote part of it, so its text is never repeated.
    if (status === 401)
      throw new InputError(`The server refused the key for ${model} (401). Check it in the environment.`);
    const said = (key ? messageOf(error).replaceAll(key, '[key]') : messageOf(error)).slice(0, 300);
    if (status && status < 500 && ![408, 409, 429].includes(status)) {
      const message = `The server refused a request for ${model}: ${said}`;
      if (status === 413 || TOO_LONG.test(said)) throw new TooLong(message);
      // The others, such as 404, are about the model or the account, and would meet every request.
      throw [400, 403, 422].includes(status) ? new Refusal(message) : new InputError(message);
    }
    const wait = waitAsked(error) ?? 500 * 2 ** failures;
    if (failures >= retries || wait > LONGEST_WAIT_MS)
      throw new NoReply(`No reply from ${model} after ${failures + 1} tries: ${said}`);
    this.quietUntil = Math.max(this.quietUntil, Date.now() + wait);
  }
}
