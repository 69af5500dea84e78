/** Time-outs, retries and caps for every request to a server. */
import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf, NoReply } from '../../core/errors.ts';
import { finalError } from './failures.ts';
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

const LONGEST_QUOTE = 1000;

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

/** A failure to connect names its cause only at the end of a chain. */
function wordsOf(error: unknown): string {
  const { cause } = error as Error;
  return cause instanceof Error ? `${messageOf(error)} (${wordsOf(cause)})` : messageOf(error);
}

/** A server that refuses a key may quote only its start, or its end after stars. */
function withoutKey(text: string, key?: string): string {
  if (!key) return text;
  const quotesIt = (word: string): boolean =>
    word.includes(key.slice(0, 8)) || (/\*\*|\.\.\.|…/.test(word) && word.includes(key.slice(-4)));
  return text.replace(/\S+/g, (word) => (quotesIt(word) ? '[key]' : word));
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
    const said = withoutKey(wordsOf(error), key).slice(0, LONGEST_QUOTE);
    const final = finalError(model, error.status, said);
    if (final) throw final;
    const wait = waitAsked(error) ?? 500 * 2 ** failures;
    if (failures >= retries || wait > LONGEST_WAIT_MS)
      throw new NoReply(`No reply from ${model} after ${failures + 1} tries: ${said}`);
    this.quietUntil = Math.max(this.quietUntil, Date.now() + wait);
  }
}
