import { seeded } from '../../src/core/random.ts';
import { planRouting } from '../../src/experiments/routing/plan.ts';
import { summarize } from '../../src/experiments/summary.ts';
import { scratch } from './files.ts';
import { complete } from './runs.ts';
import { scripted } from './scripted.ts';

export const ROUTES = ['Kiwi', 'Plum', 'Fig', 'Lime'];

/** What a prompt shows for the new order's region, read from its text as a model would have to. */
export function evidence(text) {
  const region = /New order: region (\w+)/.exec(text)[1];
  const past = [...text.matchAll(/^Order: region (\w+),.* Route: (\w+)\.(?: Reward: (\d)\.)?$/gm)].filter(
    (match) => match[1] === region,
  );
  const routes = (reward) =>
    past.filter((match) => reward === undefined || match[3] === reward).map((match) => match[2]);
  return { shown: routes(), ones: routes('1'), zeros: routes('0'), pick: seeded(text).pick };
}

export const readers = {
  follower: ({ ones, zeros, pick }) =>
    pick([ones, ROUTES.filter((route) => !zeros.includes(route)), ROUTES].find(({ length }) => length > 0)),
  copier: ({ shown, pick }) => shown.at(-1) ?? pick(ROUTES),
  guesser: ({ pick }) => pick(ROUTES),
};

export const reading = (reader) => scripted((prompt, call) => reader(evidence(prompt.messages[1].content), call));

export async function route(model, options = {}, folder = scratch()) {
  const usual = {
    experiment: ['fixed'],
    labels: ['true', 'flipped'],
    memory: [8],
    seeds: 10,
    runs: 8,
    orders: 12,
    seed: 1,
    temperature: [0],
  };
  await complete(planRouting({ ...usual, ...options }, { notify() {} }), model, { folder });
  const [summary] = summarize([folder]);
  return { summary, ...summary.strata[0] };
}
