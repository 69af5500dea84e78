/** From `PREFIX:NAME`, the options and the environment to a server that is asked with time-outs, retries and caps. */
import { setTimeout } from 'node:timers/promises';
import { InputError, NoReply } from '../../core/errors.ts';
import type { RemoteFlags } from '../options.ts';
import { finalError, type HttpFailure, waitAsked, withoutKey, wordsOf } from './failures.ts';
import { Meter } from './meter.ts';

export interface RemoteOptions extends RemoteFlags {
  meter?: Meter;
  /** Refused up front where the API has none. */
  temperature?: number;
  onNotice?(notice: string): void;
}

export const USUAL_CONCURRENCY = 4;

export interface Address {
  /** In capitals, it also begins the names of the variables for the key and the URL. */
  prefix: string;
  /** Where a server of one's own listens by default. A vendor's API has its URL in its client, and needs a key. */
  usualUrl?: string;
}

/** A server that asks for a longer wait is taken to be closed for now. */
const LONGEST_WAIT_MS = 120_000;

const LONGEST_QUOTE = 1000;

interface Sending {
  signal?: AbortSignal;
  /** It runs no model, as tokenizing does not, and so counts toward no cap. */
  free?: boolean;
}

function checkUrl(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('The base URL must start with http:// or https://.');
  if (url.username || url.password)
    throw new InputError('The base URL must hold no password. Give the key in the environment.');
}

export class Connection {
  /** The model as the server knows it. */
  readonly name: string;
  readonly baseUrl?: string;
  /** Kept out of every message. */
  readonly key?: string;
  readonly meter: Meter;
  /** One request's Retry-After holds back the others too. */
  private quietUntil = 0;

  constructor(
    { prefix, usualUrl }: Address,
    /** As the user wrote it. */
    readonly model: string,
    readonly options: RemoteOptions,
  ) {
    const keyVariable = `${prefix.toUpperCase()}_API_KEY`;
    this.name = model.slice(prefix.length + 1);
    this.key = process.env[keyVariable]?.trim() || undefined;
    const given = options.baseUrl ?? (process.env[`${prefix.toUpperCase()}_BASE_URL`] || usualUrl);
    // A vendor's manual gives the whole endpoint, and each client adds the end of it again.
    this.baseUrl = given?.replace(/\/(chat\/completions|messages)\/?$/, '');
    this.meter = options.meter ?? new Meter();
    if (!this.name) throw new InputError(`Name the model, as in ${prefix}:NAME.`);
    if (this.baseUrl) checkUrl(this.baseUrl);
    else if (!this.key)
      throw new InputError(`${model} needs ${keyVariable} in the environment, or --base-url for a server of your own.`);
    if (this.key && /[^!-~]/.test(this.key))
      throw new InputError(`${keyVariable} holds a space or a character that no key has.`);
  }

  /** `request` is made until it succeeds, is refused, or has failed too often. */
  async send<T>(request: (signal: AbortSignal) => Promise<T>, { signal: caller, free }: Sending = {}): Promise<T> {
    const { timeout: seconds = 120 } = this.options;
    for (let failures = 0; ; failures++) {
      while (Date.now() < this.quietUntil)
        await setTimeout(this.quietUntil - Date.now(), undefined, { signal: caller });
      if (!free) this.meter.admit();
      const timeout = AbortSignal.timeout(Math.ceil(1000 * seconds));
      try {
        return await request(caller ? AbortSignal.any([caller, timeout]) : timeout);
      } catch (error) {
        caller?.throwIfAborted();
        if (error instanceof InputError) throw error;
        this.backOff(timeout.aborted ? new Error(`no answer in ${seconds} s`) : (error as Error), failures);
      }
    }
  }

  /** Sets the time of the next try, or throws where there is to be none. */
  private backOff(error: Error & HttpFailure, failures: number): void {
    const { retries = 4 } = this.options;
    const said = withoutKey(wordsOf(error), this.key).slice(0, LONGEST_QUOTE);
    const final = finalError(this.model, error.status, said);
    if (final) throw final;
    const wait = waitAsked(error) ?? 500 * 2 ** failures;
    if (failures >= retries || wait > LONGEST_WAIT_MS)
      throw new NoReply(`No reply from ${this.model} after ${failures + 1} tries: ${said}`);
    this.quietUntil = Math.max(this.quietUntil, Date.now() + wait);
  }
}
