/** Joins the engine calls that are made in one turn of the event loop, so that work done side by side shares its passes. */
import { groupBy } from '../core/lists.ts';
import type { Engine } from '../engine/client.ts';
import type { Distribution, Request } from '../engine/protocol.ts';

interface Waiting {
  requests: Request[];
  signal?: AbortSignal;
  resolve(rows: Distribution[][]): void;
  reject(error: unknown): void;
}

export function batcher(engine: Engine): (requests: Request[], signal?: AbortSignal) => Promise<Distribution[][]> {
  const waiting: Waiting[] = [];

  async function sendTogether(calls: Waiting[], signal?: AbortSignal): Promise<void> {
    try {
      const rows = await engine.run(
        calls.flatMap(({ requests }) => requests),
        { signal },
      );
      for (const { requests, resolve } of calls) resolve(rows.splice(0, requests.length));
    } catch (error) {
      for (const { reject } of calls) reject(error);
    }
  }

  /** Calls under different signals go apart, so that cancelling one does not cancel another. */
  function sendWaiting(): void {
    for (const [signal, calls] of groupBy(waiting.splice(0), (call) => call.signal)) sendTogether(calls, signal);
  }

  return (requests, signal) =>
    new Promise((resolve, reject) => {
      if (waiting.length === 0) setImmediate(sendWaiting);
      waiting.push({ requests, signal, resolve, reject });
    });
}
