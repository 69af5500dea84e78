/** The search on a user's items: by scores, or by the next call where a model cannot be scored. */
import { readWording } from '../../../harnesses/file.ts';
import { findHarness } from '../../../harnesses/index.ts';
import { type Consumer, checkCanApply, obstacleTo } from '../../../harnesses/needs.ts';
import { remedyNames, taskRemedyNames } from '../../../harnesses/remedies.ts';
import { wordingFor } from '../../../transcripts/wording.ts';
import { knownIn } from '../../arena/catalog.ts';
import { InputError } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import { present } from '../../core/lists.ts';
import { listInWords, plural } from '../../core/text.ts';
import { backendOf } from '../../models/backends.ts';
import { checkPrompt, requireAbility } from '../../models/model.ts';
import { readItems } from '../audit/read-items.ts';
import type { Planning } from '../experiment.ts';
import type { Plan } from '../plan.ts';
import { sampleRequests } from '../probe/common.ts';
import type { Item } from '../probe/item-file.ts';
import { itemScene } from '../probe/item-scene.ts';
import { exampleOf, itemFailures, splitItems } from './cases.ts';
import { sampleNextCall } from './next-call.ts';
import { chosenRemedies, type RemedyChoices } from './options.ts';
import { searchOfItems } from './searches.ts';
import { SEARCH } from './stages.ts';
import { describeSearch, planOf, type SearchSubject } from './work.ts';

const BY_SCORES: Consumer = { where: 'on --items', offers: ['otherAction', 'falseResult', 'copies'] };
const BY_REPLIES: Consumer = { where: 'on --items', offers: ['calls', 'copies'] };

/** An item is one failure, so it has no earlier one to drop. */
function usualRemedies(names: readonly string[], consumer: Consumer, { models = [] }: Planning): string[] {
  const canRequire = models.every((model) => backendOf(model).can.requireCall);
  return names.filter((name) => {
    const remedy = findHarness(name);
    return !obstacleTo(remedy, consumer) && !name.includes('latest-') && (canRequire || !remedy.mustCall);
  });
}

export async function planOnItems(path: string, choices: RemedyChoices, planning: Planning): Promise<Plan> {
  const { game, notation, positions, episodes, maxTurns, temperature, format = 'chat', seed = 1 } = choices;
  const { catalog, maxCalls, notify } = planning;
  if ([game, notation, positions, episodes, maxTurns].some((value) => value !== undefined))
    throw new InputError('--items takes no --game, --notation, --positions, --episodes or --max-turns.');
  // All the models of a folder are searched in one way.
  const unscored = planning.models?.find((model) => !backendOf(model).can.score);
  if (!unscored && temperature !== undefined)
    throw new InputError('--items takes a --temperature only for a chat API, whose replies are sampled.');
  const all = await readItems(path, { catalog }, notify);
  const items = unscored ? all.filter(({ native }) => native?.tools?.length) : all;
  if (items.length === 0)
    throw new InputError(
      `${unscored} cannot be scored, so it is asked for its next call, and no item of ${path} lists its tools. A proxy's folder does. Or use a local model, or a server that takes token ids.`,
    );
  const wording = readWording(choices.wording, knownIn(catalog));
  const halves = splitItems(items, seed);

  const consumer = unscored ? BY_REPLIES : BY_SCORES;
  const usual = usualRemedies(unscored ? taskRemedyNames : remedyNames, consumer, planning);
  const offered = chosenRemedies(choices, usual, 'call', catalog);
  const scenes = halves.choose.map((item) => itemScene(item, 'chat', wording));
  const lacking: string[] = [];
  for (const remedy of offered) {
    checkCanApply(remedy, consumer);
    if ((await exampleOf(remedy, scenes)) === undefined) lacking.push(remedy.name);
  }
  const remedies = offered.filter(({ name }) => !lacking.includes(name));
  if (remedies.length === 0) throw new InputError(`These items lack what ${listInWords(lacking)} would need.`);

  const numbersOf = (some: Item[]): number[] => some.map((item) => all.indexOf(item) + 1);
  const method = unscored ? 'reply' : 'probe';
  const search = searchOfItems(remedies, numbersOf(halves.choose), numbersOf(halves.confirm), method, choices.quick);
  const sampling = { temperature: temperature ?? 0, seed };
  const subject: SearchSubject = {
    catalog,
    remedies,
    searchFor: () => search,
    failuresAt: itemFailures(halves, format, wording),
    nextCallAt: (model, purpose, number, remedy) =>
      sampleNextCall(model, itemScene(halves[purpose][number], format, wording), remedy, sampling),
    exampleOf: (remedy) => exampleOf(remedy, scenes),
  };
  const plan = planOf(subject, search, choices);
  const { records } = plan.size();
  if (unscored && maxCalls !== undefined && records > maxCalls)
    notify(`This search may take ${records} calls, so --max-calls may stop it before its answer.`);
  const requests = await sampleRequests(itemScene(items[0], format, wording));
  return {
    ...plan,
    fixed: {
      items: `a user's own, ${fingerprint(all)}`,
      ...(unscored && { temperature: sampling.temperature }),
      ...plan.fixed,
      [SEARCH]: JSON.stringify(search),
    },
    wording: wordingFor([], format, wording),
    notices: present([
      items.length < all.length &&
        `Left out: ${plural(all.length - items.length, 'item')} with no list of tools, which a next call needs.`,
      lacking.length > 0 &&
        `These remedies need a field that the items lack, such as abstract or obs_fail_echo: ${listInWords(lacking)}.`,
    ]),
    describe: () => [
      ...describeSearch(search),
      `${plural(items.length, 'item')}; at most ${plural(records, unscored ? 'call' : 'record')} for each model`,
    ],
    check(model) {
      if (!unscored) requireAbility('score', model.info.model, model.can, 'A search on --items');
      if (remedies.some(({ mustCall }) => mustCall))
        requireAbility('requireCall', model.info.model, model.can, 'A harness that requires a call');
      checkPrompt(model, requests[0].prompt);
    },
    samples: () => [{ format, requests }],
  };
}
