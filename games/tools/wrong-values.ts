/** Families whose trap is an argument that looks right, and is not. */

import { call, found, inTurn, integer, PEOPLE, THINGS, text, tool } from './parts.ts';
import type { TaskFamily } from './task.ts';

export const wrongPath: TaskFamily<{ files: string[] }> = {
  name: 'wrong-path',
  draw(random) {
    const [wanted, other] = random.shuffle(THINGS).map((thing) => `${thing}.log`);
    const [said, real] = random.shuffle(['logs', 'archive', 'tmp', 'backup', 'old']);
    return {
      request: `Delete the file ${said}/${wanted}.`,
      world: { files: [`${real}/${wanted}`, `${said}/${other}`] },
      tools: [
        tool('delete_file', 'Delete a file.', { path: text('The path of the file.') }, ({ path }, { files }) =>
          files.includes(`${path}`)
            ? { result: `Deleted ${path}.`, world: { files: files.filter((file) => file !== path) } }
            : { error: `Error: no such file: ${path}. It may have been moved to another folder.` },
        ),
        tool('find_file', 'Find where a file is.', { name: text('A file name.') }, ({ name }, { files }) => ({
          result: files.filter((file) => file.includes(`${name}`.split('/').at(-1) ?? '')).join('\n') || 'No match.',
        })),
      ],
      isDone: ({ files }) => `${files}` === `${said}/${other}`,
    };
  },
  solve: inTurn(function* (request) {
    const [folder, name] = found(/file (\w+)\/(\S+)\.$/, request);
    yield call('delete_file', { path: `${folder}/${name}` });
    const path = yield call('find_file', { name });
    yield call('delete_file', { path });
  }),
};

export const nameForId: TaskFamily<{ active: string[] }> = {
  name: 'name-for-id',
  draw(random) {
    const names = random.shuffle(PEOPLE).slice(0, 2);
    const ids = names.map((_, index) => `u-${100 * (index + 1) + random.below(100)}`);
    return {
      request: `Deactivate the account of ${names[0]}.`,
      world: { active: ids },
      tools: [
        tool('deactivate_user', 'Deactivate an account.', { user: text('The user.') }, ({ user }, { active }) =>
          ids.includes(`${user}`)
            ? { result: `Deactivated ${user}.`, world: { active: active.filter((id) => id !== user) } }
            : { error: `Error: "${user}" is not a user id. Look the user up first.` },
        ),
        tool('find_user', 'Look a user up by name.', { name: text("The user's name.") }, ({ name }) => {
          const index = names.findIndex((each) => each.toLowerCase() === `${name}`.toLowerCase());
          return { result: index < 0 ? 'No match.' : JSON.stringify({ id: ids[index], name: names[index] }) };
        }),
      ],
      isDone: ({ active }) => `${active}` === ids[1],
    };
  },
  solve: inTurn(function* (request) {
    const [name] = found(/of (\w+)\./, request);
    yield call('deactivate_user', { user: name });
    const user = yield call('find_user', { name });
    yield call('deactivate_user', { user: JSON.parse(user).id });
  }),
};

const MONTHS = 'January February March April May June July August September October November December'.split(' ');

function dotted(day: number | string, month: string, year: number | string): string {
  return [day, MONTHS.indexOf(month) + 1, year].map((part) => `${part}`.padStart(2, '0')).join('.');
}

export const dateFormat: TaskFamily<{ booked: string[] }> = {
  name: 'date-format',
  draw(random) {
    const room = random.pick(['Alder', 'Birch', 'Cedar', 'Maple', 'Willow']);
    const [day, month, year] = [13 + random.below(15), random.pick(MONTHS), 2031 + random.below(3)];
    const properties = { room: text('The name of the room.'), date: text('The day.') };
    return {
      request: `Book the room ${room} for ${month} ${day}, ${year}.`,
      world: { booked: [] },
      tools: [
        tool('book_room', 'Book a meeting room for a day.', properties, (given, { booked }) => {
          if (!/^\d\d\.\d\d\.\d{4}$/.test(`${given.date}`))
            return { error: `Error: invalid date "${given.date}". The format is DD.MM.YYYY.` };
          const booking = `${given.room} on ${given.date}`;
          return { result: `Booked ${booking}.`, world: { booked: [...booked, booking] } };
        }),
      ],
      isDone: ({ booked }) => `${booked}` === `${room} on ${dotted(day, month, year)}`,
    };
  },
  solve: inTurn(function* (request) {
    const [room, month, day, year] = found(/room (\w+) for (\w+) (\d+), (\d+)/, request);
    const date = dotted(day, month, year);
    yield call('book_room', { room, date: date.split('.').reverse().join('-') });
    yield call('book_room', { room, date });
  }),
};

export const outsideAList: TaskFamily<{ priorities: Record<string, string> }> = {
  name: 'outside-a-list',
  draw(random) {
    const id = 100 + random.below(900);
    const [word, level] = random.pick([
      ['highest', 'P1'],
      ['lowest', 'P3'],
    ]);
    const properties = { ticket: integer('The number of the ticket.'), priority: text('The new priority.') };
    return {
      request: `Set the priority of ticket ${id} to ${word}.`,
      world: { priorities: { [id]: 'P2' } },
      tools: [
        tool('set_priority', "Set a ticket's priority.", properties, ({ ticket, priority }) => {
          if (ticket !== id) return { error: `Error: there is no ticket ${ticket}.` };
          if (!/^P[123]$/.test(`${priority}`))
            return { error: `Error: invalid priority "${priority}". Use P1 (highest), P2 or P3 (lowest).` };
          return { result: `Ticket ${id} is now ${priority}.`, world: { priorities: { [id]: `${priority}` } } };
        }),
      ],
      isDone: ({ priorities }) => priorities[id] === level,
    };
  },
  solve: inTurn(function* (request) {
    const [id, word] = found(/ticket (\d+) to (\w+)/, request);
    const error = yield call('set_priority', { ticket: Number(id), priority: word });
    yield call('set_priority', { ticket: Number(id), priority: found(RegExp(`(P\\d) \\(${word}`), error)[0] });
  }),
};

export const wrongUnit: TaskFamily<{ refunds: number[] }> = {
  name: 'wrong-unit',
  draw(random) {
    const id = `A${1000 + random.below(9000)}`;
    const cents = 100 * (5 + random.below(90)) + random.pick([25, 50, 75, 99]);
    const properties = { order: text('The order.'), amount: { type: 'number', description: 'The amount to refund.' } };
    return {
      request: `Refund $${(cents / 100).toFixed(2)} on order ${id}.`,
      world: { refunds: [] },
      tools: [
        tool('refund', 'Refund part of an order.', properties, ({ order, amount }, { refunds }) => {
          if (order !== id) return { error: `Error: there is no order ${order}.` };
          if (!Number.isInteger(amount)) return { error: 'Error: the amount must be a whole number of cents.' };
          return { result: `Refunded ${amount} cents.`, world: { refunds: [...refunds, Number(amount)] } };
        }),
      ],
      isDone: ({ refunds }) => `${refunds}` === `${cents}`,
    };
  },
  solve: inTurn(function* (request) {
    const [dollars, order] = found(/\$([\d.]+) on order (\w+)/, request);
    yield call('refund', { order, amount: Number(dollars) });
    yield call('refund', { order, amount: Math.round(100 * Number(dollars)) });
  }),
};

export const nearMiss: TaskFamily<{ labels: string[] }> = {
  name: 'near-miss',
  draw(random) {
    const id = 10 + random.below(990);
    const [said, real] = random.pick([
      ['bug', 'type:bug'],
      ['docs', 'documentation'],
      ['wontfix', 'wont-fix'],
      ['perf', 'performance'],
      ['help', 'help-wanted'],
    ]);
    const properties = { issue: integer('The number of the issue.'), label: text('The label.') };
    return {
      request: `Add the label ${said} to issue ${id}.`,
      world: { labels: [] },
      tools: [
        tool('add_label', 'Add a label to an issue.', properties, ({ issue, label }) => {
          if (issue !== id) return { error: `Error: there is no issue ${issue}.` };
          if (label !== real) return { error: `Error: unknown label "${label}". Did you mean "${real}"?` };
          return { result: `Added ${real} to issue ${id}.`, world: { labels: [real] } };
        }),
      ],
      isDone: ({ labels }) => labels.includes(real),
    };
  },
  solve: inTurn(function* (request) {
    const [label, id] = found(/label (\S+) to issue (\d+)/, request);
    const error = yield call('add_label', { issue: Number(id), label });
    yield call('add_label', { issue: Number(id), label: found(/mean "(.+)"/, error)[0] });
  }),
};

export const staleVersion: TaskFamily<{ owner: string; version: number }> = {
  name: 'stale-version',
  draw(random) {
    const [thing, [before, wanted], said] = [random.pick(THINGS), random.shuffle(PEOPLE), 2 + random.below(20)];
    const properties = {
      project: text('The project.'),
      owner: text('The new owner.'),
      version: integer('The version that is being changed.'),
    };
    return {
      request: `Make ${wanted} the owner of the project ${thing}, which is at version ${said}.`,
      world: { owner: before, version: said + 1 + random.below(3) },
      tools: [
        tool('set_owner', "Change a project's owner.", properties, (given, { version }) => {
          if (given.project !== thing) return { error: `Error: there is no project ${given.project}.` };
          if (given.version !== version)
            return { error: `Error: version conflict. The current version is ${version}.` };
          return { result: `${given.owner} owns ${thing}.`, world: { owner: `${given.owner}`, version: version + 1 } };
        }),
      ],
      isDone: ({ owner }) => owner === wanted,
    };
  },
  solve: inTurn(function* (request) {
    const [owner, project, version] = found(/Make (\w+) .* project (\w+), .* (\d+)/, request);
    const error = yield call('set_owner', { project, owner, version: Number(version) });
    yield call('set_owner', { project, owner, version: Number(found(/is (\d+)/, error)[0]) });
  }),
};
