/** Each part of the design that has no records yet is run, small, on a tiny checkpoint, so its tables are known to draw. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { answerAll, drawFindings, PAGE, TABLES_PAGE } from '../findings/page.ts';
import { runsUnder, unpackRecords } from '../findings/records.ts';
import { BUILT_IN } from '../src/arena/catalog.ts';
import { withLadder } from '../src/experiments/for-models.ts';
import { loadLocalModel } from '../src/models/load.ts';
import { modelWith } from '../src/models/model.ts';
import { readStudy } from '../src/studies/file.ts';
import { planStudy } from '../src/studies/plan.ts';
import { scratch, TINY } from './support/files.ts';
import { complete } from './support/runs.ts';

const SMALL = {
  findings: ['positions=3', 'episodes=2', 'max-turns=2', 'seeds=2', 'orders=4', 'runs=1'],
  training: ['positions=2', 'episodes=1', 'max-turns=2'],
};

it('draws every table and every published row once each part has records', async () => {
  const out = scratch();
  unpackRecords(out);
  const tiny = await loadLocalModel(TINY, { threads: 1 });
  const named = (model) => modelWith(tiny, { info: { ...tiny.info, model, revision: model } });
  for (const [name, set] of Object.entries(SMALL)) {
    const study = readStudy(name, { set });
    const parts = study.parts.filter((part) => !existsSync(join(out, part.name)));
    for (const part of await planStudy({ ...study, parts }, { out, catalog: BUILT_IN, notify() {} })) {
      const models = part.models.map(named);
      const identities = models.map(({ info }) => info);
      for (const model of models)
        await complete(withLadder(part.plan, identities), model, { folder: join(out, part.name) });
    }
  }
  tiny.close();

  const files = await drawFindings(answerAll(runsUnder(out)));
  const text = files.get(PAGE) + files.get(TABLES_PAGE);
  expect(text).not.toMatch(/not run yet|no such item|NaN|undefined/i);
  expect(text).toMatch(/dpo-2 less sham-2 \| [−+\d]/);
  expect(files.has('docs/images/training.svg')).toBe(true);
});
