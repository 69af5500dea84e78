/** What is to be routed: the built-in orders, or a user's own examples. */
import type { TaskKind } from '../../../transcripts/routing.ts';
import { say, type Wording } from '../../../transcripts/say.ts';
import { InputError } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import { range, unique } from '../../core/lists.ts';
import { seeded } from '../../core/random.ts';

export interface Example {
  input: string;
  right: string;
  /** Examples of one group have the same right choice. The measures of reuse and elimination need it. */
  group?: string;
}

export interface Task {
  subject: TaskKind;
  /** Tells one task from another in `run.json`. */
  id: string;
  /** How many examples it has, if it is a user's own. */
  size?: number;
  choices: string[];
  /** A longer list of tests, or of a stream, starts with the shorter one. No test is ever in a memory. */
  memory(seed: number, size: number): Example[];
  tests(seed: number, count: number): Example[];
  stream(run: number, count: number): Example[];
}

const REGIONS = ['Kelva', 'Orrin', 'Tavish', 'Mundo'];
const SIZES = ['S', 'M', 'L', 'XL'];
const COLORS = ['red', 'blue', 'green', 'teal', 'gray', 'orange'];
const ROUTES = ['Kiwi', 'Plum', 'Fig', 'Lime'];

export function orderTask(wording: Wording): Task {
  /** Each four orders in a row hold every region once. Test codes are even and the others odd, so they never meet. */
  function orders(world: string, purpose: string, count: number): Example[] {
    const rule = seeded('rule', world).shuffle(ROUTES);
    const random = seeded('orders', world, purpose);
    const block = (): Example[] =>
      random.shuffle(REGIONS).map((region) => {
        const code = 1000 + 2 * random.below(4500) + Number(purpose !== 'tests');
        const input = say(wording, 'routing.order', {
          region,
          size: random.pick(SIZES),
          color: random.pick(COLORS),
          code,
        });
        return { input, right: rule[REGIONS.indexOf(region)], group: region };
      });
    return range(Math.ceil(count / REGIONS.length))
      .flatMap(block)
      .slice(0, count);
  }
  return {
    subject: 'routing',
    id: 'orders',
    choices: ROUTES,
    memory: (seed, size) => seeded('shuffle', seed, size).shuffle(orders(`seed ${seed}`, `memory ${size}`, size)),
    tests: (seed, count) => orders(`seed ${seed}`, 'tests', count),
    stream: (run, count) => orders(`run ${run}`, 'stream', count),
  };
}

/** Each seed shuffles the examples, remembers from the first half and is tested on the second. */
export function ownTask(examples: Example[]): Task {
  const half = Math.floor(examples.length / 2);
  // A seed's cells follow one another and share one order, which a large task takes long to draw.
  let latest = { name: '', order: examples };
  function shuffled(kind: 'seed' | 'run', number: number): Example[] {
    const name = `${kind} ${number}`;
    if (latest.name !== name) latest = { name, order: seeded('task', kind, number).shuffle(examples) };
    return latest.order;
  }
  return {
    subject: 'task',
    id: fingerprint(examples),
    size: examples.length,
    choices: unique(examples.map(({ right }) => right)).sort(),
    memory(seed, size) {
      if (size <= half) return shuffled('seed', seed).slice(0, size);
      throw new InputError(
        `A memory of ${size} needs ${2 * size} examples, and the task has ${examples.length}. Add some, or give a smaller --memory.`,
      );
    },
    tests: (seed, count) => shuffled('seed', seed).slice(half, half + count),
    stream(run, count) {
      if (count <= examples.length) return shuffled('run', run).slice(0, count);
      throw new InputError(
        `An online run needs ${count} examples, and the task has ${examples.length}. Add some, or use --experiment fixed.`,
      );
    },
  };
}
