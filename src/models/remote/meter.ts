/** Counts requests, tokens and money over a whole command, and says when to stop. */

import { InputError, RunError } from '../../core/errors.ts';
import type { ServerCall } from '../../core/events.ts';
import { plural } from '../../core/text.ts';
import type { RemoteFlags } from '../options.ts';

/** The user's own cap was reached. That is a clean stop, not a failure. */
export class CapReached extends RunError {}

export type Usage = Pick<ServerCall, 'inputTokens' | 'outputTokens'>;

export class Meter {
  calls = 0;
  private inputTokens = 0;
  private outputTokens = 0;
  private uncounted = false;

  constructor(private readonly caps: RemoteFlags = {}) {
    if (caps.maxCost !== undefined && this.cost === undefined)
      throw new InputError('--max-cost needs your prices: --price-in and --price-out.');
  }

  get cost(): number | undefined {
    const { priceIn, priceOut } = this.caps;
    return priceIn === undefined || priceOut === undefined
      ? undefined
      : (priceIn * this.inputTokens + priceOut * this.outputTokens) / 1e6;
  }

  /** Before each request, retries included. */
  admit(): void {
    const { maxCalls = Number.POSITIVE_INFINITY, maxCost } = this.caps;
    if (this.calls >= maxCalls) throw new CapReached(`Reached --max-calls ${maxCalls}.`);
    if (maxCost !== undefined && this.uncounted)
      throw new CapReached('The server does not count tokens, so --max-cost cannot be kept.');
    if (maxCost !== undefined && (this.cost ?? 0) >= maxCost) throw new CapReached(`Reached --max-cost ${maxCost}.`);
    this.calls++;
  }

  count({ inputTokens, outputTokens }: Usage): void {
    this.uncounted ||= inputTokens === undefined || outputTokens === undefined;
    this.inputTokens += inputTokens ?? 0;
    this.outputTokens += outputTokens ?? 0;
  }

  describe(): string {
    if (this.uncounted) return `${plural(this.calls, 'request')}; the server did not count the tokens of them all`;
    const tokens = `${plural(this.inputTokens, 'token')} in and ${this.outputTokens.toLocaleString('en')} out`;
    return `${plural(this.calls, 'request')}, ${tokens}${this.cost === undefined ? '' : `, costing ${this.cost.toFixed(4)}`}`;
  }
}
