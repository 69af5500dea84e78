/** A served model's replies cost money, so an episode that was stopped goes on from the replies in its log. */
import { statSync } from 'node:fs';
import { replyIn } from '../../arena/fork.ts';
import type { EventOf, GameEvent } from '../../core/events.ts';
import { type Model, modelWith } from '../../models/model.ts';
import { readEpisode } from '../../store/episodes.ts';

const isAttempt = (event: GameEvent): event is EventOf<'attempt'> => event.type === 'attempt';

/** The log's events up to its last reply. */
export function paidEvents(path: string): GameEvent[] {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return [];
  const events = readEpisode(path).events as GameEvent[];
  return events.slice(0, events.findLastIndex(isAttempt) + 1);
}

/** The model, which first gives the replies that it gave before, and asks its server for none of them. */
export function repeating(model: Model, paid: GameEvent[]): Model {
  const attempts = paid.filter(isAttempt);
  return modelWith(model, {
    async *generate(prompt, options) {
      const attempt = attempts.shift();
      return attempt ? replyIn(attempt) : yield* model.generate(prompt, options);
    },
  });
}

/** The events that follow the paid ones, in an episode that is played again from its start. */
export async function* eventsAfter(paid: GameEvent[], events: AsyncIterable<GameEvent>): AsyncGenerator<GameEvent> {
  let toSkip = paid.filter(isAttempt).length;
  for await (const event of events) {
    if (toSkip === 0) yield event;
    else if (isAttempt(event)) toSkip--;
  }
}
