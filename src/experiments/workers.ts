/** Runs jobs side by side, and decides which failures end a run. */

import { NoReply } from '../core/errors.ts';
import { CapReached } from '../models/remote/meter.ts';

/** After this many jobs in a row with no reply, the server is taken to be down. */
const PATIENCE = 5;

/** A job that gets no reply is passed over. Any other error stops new jobs, lets those under way finish, and is thrown. */
export async function runAll<Job>(
  jobs: Iterator<Job>,
  width: number,
  run: (job: Job) => Promise<void>,
): Promise<NoReply | undefined> {
  const errors: unknown[] = [];
  let lastLost: NoReply | undefined;
  let lostInARow = 0;

  async function work(): Promise<void> {
    while (errors.length === 0 && lostInARow < PATIENCE) {
      try {
        const next = jobs.next();
        if (next.done) return;
        await run(next.value);
        lostInARow = 0;
      } catch (error) {
        if (error instanceof NoReply) {
          lastLost = error;
          lostInARow++;
        } else errors.push(error);
      }
    }
  }

  await Promise.all(Array.from({ length: width }, work));
  if (errors.length > 0) throw errors.find((error) => !(error instanceof CapReached)) ?? errors[0];
  return lastLost;
}
