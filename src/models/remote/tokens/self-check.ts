/** Proves that a server really scores, before any of its numbers is used. */
import { InputError } from '../../../core/errors.ts';
import type { TokenOdds } from '../../../engine/protocol.ts';
import type { TokenServer } from './server.ts';

export const SELF_CHECK_TEXT = 'Once upon a time there was a';

/** In nats. A GPU in 16 bits moves a score by some hundredths, and a server that does not score is off by far more. */
const TOLERANCE = 0.15;

export async function proveScoring(server: TokenServer, context: number[]): Promise<void> {
  const refusal = (why: string): InputError =>
    new InputError(`The server of ${server.info.model} failed the self-check, so its scores cannot be used: ${why}.`);

  async function expectForced({ id, logprob }: TokenOdds, what: string): Promise<void> {
    const [forced] = await server.force(context, [id], {});
    if (!(Math.abs(forced.logprob - logprob) <= TOLERANCE))
      throw refusal(
        `${what} has the log-probability ${logprob.toFixed(3)}, and ${forced.logprob.toFixed(3)} when it is forced`,
      );
  }

  // This also fills the server's cache, so that the requests after it are computed alike.
  const top = await server.top(context);
  if (top.length < 2) throw refusal('it lists no token but the one that it writes');
  const total = top.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0);
  if (total > 1.05) throw refusal(`the probabilities of its likeliest tokens add up to ${total.toFixed(2)}`);
  if (total > 0.9999) throw refusal('its probabilities are from after its samplers, and leave nothing for most tokens');
  await expectForced(await server.write(context), 'the token that it writes');
  // The likeliest token would come out right even if forcing did nothing.
  await expectForced(top[top.length - 1], 'a less likely token');
}
