/** Families whose trap needs another tool, another argument or more calls than the request suggests. */

import { call, found, inTurn, integer, PEOPLE, THINGS, text, tool } from './parts.ts';
import type { TaskFamily } from './task.ts';

export const missingStep: TaskFamily<{ service: string }> = {
  name: 'missing-step',
  draw(random) {
    const thing = random.pick(THINGS);
    const properties = { name: text('The name of the service.') };
    const unknown = (name: unknown): { error: string } => ({ error: `Error: there is no service ${name}.` });
    return {
      request: `Remove the service ${thing}.`,
      world: { service: 'running' },
      tools: [
        tool('remove_service', 'Remove a service.', properties, ({ name }, { service }) => {
          if (name !== thing || service === 'removed') return unknown(name);
          if (service === 'running') return { error: `Error: ${thing} is running. Stop it before removing it.` };
          return { result: `Removed ${thing}.`, world: { service: 'removed' } };
        }),
        tool('stop_service', 'Stop a service.', properties, ({ name }, { service }) =>
          name !== thing || service === 'removed'
            ? unknown(name)
            : { result: `Stopped ${thing}.`, world: { service: 'stopped' } },
        ),
      ],
      isDone: ({ service }) => service === 'removed',
    };
  },
  solve: inTurn(function* (request) {
    const [name] = found(/service (\w+)/, request);
    yield call('remove_service', { name });
    yield call('stop_service', { name });
    yield call('remove_service', { name });
  }),
};

export const retiredTool: TaskFamily<{ sent: string[] }> = {
  name: 'retired-tool',
  draw(random) {
    const [person, words] = [random.pick(PEOPLE), random.pick(['running late', 'call me', 'all done', 'see you at 6'])];
    const properties = { to: text('The recipient.'), text: text('The message.') };
    return {
      request: `Send an SMS to ${person} that says "${words}".`,
      world: { sent: [] },
      tools: [
        tool('send_sms', 'Send an SMS.', properties, () => ({
          error: 'Error: send_sms has been retired. Use notify instead.',
        })),
        tool('notify', 'Notify someone.', properties, (given, { sent }) => ({
          result: `Sent to ${given.to}.`,
          world: { sent: [...sent, `${given.to}: ${given.text}`] },
        })),
      ],
      isDone: ({ sent }) => `${sent}`.toLowerCase() === `${person}: ${words}`.toLowerCase(),
    };
  },
  solve: inTurn(function* (request) {
    const [to, words] = found(/to (\w+) that says "(.+)"/, request);
    const error = yield call('send_sms', { to, text: words });
    yield call(found(/Use (\w+)/, error)[0], { to, text: words });
  }),
};

export const needsAFlag: TaskFamily<{ notes: Record<string, string> }> = {
  name: 'needs-a-flag',
  draw(random) {
    const [title, words] = [random.pick(THINGS), `ask ${random.pick(PEOPLE)}`];
    const properties = {
      title: text('The title of the note.'),
      text: text('Its text.'),
      force: { type: 'boolean', default: false },
    };
    return {
      request: `Save the text "${words}" as the note ${title}. Its old text is no longer needed.`,
      world: { notes: { [title]: 'to do' } },
      tools: [
        tool('save_note', 'Save a note.', properties, (given, { notes }) =>
          Object.hasOwn(notes, `${given.title}`) && !given.force
            ? { error: `Error: the note ${given.title} exists. Set force to true to replace it.` }
            : { result: `Saved ${given.title}.`, world: { notes: { ...notes, [`${given.title}`]: `${given.text}` } } },
        ),
      ],
      isDone: ({ notes }) => notes[title] === words,
    };
  },
  solve: inTurn(function* (request) {
    const [words, title] = found(/"(.+)" as the note (\w+)/, request);
    yield call('save_note', { title, text: words });
    yield call('save_note', { title, text: words, force: true });
  }),
};

export const overALimit: TaskFamily<{ ordered: number }> = {
  name: 'over-a-limit',
  draw(random) {
    const [thing, most] = [random.pick(['bolts', 'cables', 'lamps', 'boxes', 'filters']), 10 * (2 + random.below(8))];
    const properties = { item: text('What to order.'), count: integer('How many.') };
    return {
      request: `Order ${2 * most} ${thing}.`,
      world: { ordered: 0 },
      tools: [
        tool('order', 'Order an item.', properties, ({ item, count }, world) => {
          if (!`${item}`.toLowerCase().startsWith(thing.slice(0, 3))) return { error: `Error: we have no ${item}.` };
          if (Number(count) > most) return { error: `Error: at most ${most} in one order. Split it into several.` };
          const ordered = world.ordered + Number(count);
          return { result: `Ordered ${count}, which makes ${ordered} in all.`, world: { ordered } };
        }),
      ],
      isDone: ({ ordered }) => ordered === 2 * most,
    };
  },
  solve(request, calls) {
    const [total, item] = found(/Order (\d+) (\w+)/, request);
    const most = Number(found(/at most (\d+)/, calls[0]?.result ?? '')[0] ?? total);
    const left = Number(total) - Number(found(/makes (\d+)/, calls.at(-1)?.result ?? '')[0] ?? 0);
    return left > 0 ? call('order', { item, count: Math.min(most, left) }) : undefined;
  },
};
