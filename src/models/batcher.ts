/** Joins the engine calls that are made in one turn of the event loop, so that work done side by side shares its passes. */
import { groupBy } from '../core/lists.ts';
import type { Engine } from '../engine/client.ts';
import type { Request, Row } from '../engine/protocol.ts';

interface Waiting {
  requests: Request[];
  signal?: AbortSignal;
  resolve(rows: Row[][]): void;
  reject(error: unknown): void;
}

export function batcher(engine: Engine): (requests: Request[], signal?: AbortSignal) => Promise<Row[][]> {
  const waiting: Waiting[] = [];

  function send(): void {
    for (const [signal, calls] of groupBy(waiting.splice(0), (call) => call.signal)) {
      engine
        .run(
          calls.flatMap(({ requests }) => requests),
          { signal },
        )
        .then(
          (rows) => {
            for (const { requests, resolve } of calls) resolve(rows.splice(0, requests.length));
          },
          (error) => {
            for (const { reject } of calls) reject(error);
          },
        );
    }
  }

  return (requests, signal) =>
    new Promise((resolve, reject) => {
      if (waiting.push({ requests, signal, resolve, reject }) === 1) setImmediate(send);
    });
}
