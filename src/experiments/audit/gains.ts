/** Each failure of an audit as a probe item. This measures the scoring model, not the one that made the calls. */

import { conditionsNamed } from '../../../harnesses/listed.ts';
import { callIdentity } from '../../agents/identity.ts';
import type { NamedConversation } from '../../agents/lists.ts';
import type { ModelInfo } from '../../core/events.ts';
import type { ScoringModel } from '../../models/model.ts';
import { type ConditionResult, conditionResultOf, type Gains, gainsOf } from '../probe/analysis.ts';
import type { ProbeRecord } from '../probe/records.ts';
import { itemRows } from '../probe/rows.ts';
import { scoreScene } from '../probe/scene.ts';
import { type CutCounts, countCuts } from './cuts.ts';
import { failuresOf, fittedScene } from './scenes.ts';

const CONDITIONS = conditionsNamed(['pre', 'fail', 'neutral', 'abstract']);

export interface AuditGains extends ModelInfo {
  scored: number;
  /** How many of them were cut to fit, and how many did not fit at all or lay past the limit on items. */
  shortened: number;
  left: number;
  cuts: CutCounts;
  pooled: Gains;
  /** The same for each call's first failure, whose context does not hold it yet. */
  first: Gains;
  abstract: ConditionResult;
}

export async function scoreFailures(
  model: ScoringModel,
  conversations: NamedConversation[],
  limits: { items: number; tokens: number },
  onProgress: (done: number, total: number) => void,
): Promise<AuditGains> {
  await model.show({ messages: [{ role: 'user', content: 'Is there a chat template?' }] });
  const all = conversations.flatMap(failuresOf);
  const chosen = all.slice(0, limits.items);
  const records: ProbeRecord[] = [];
  const firsts = new Map<string, string | undefined>();
  let shortened = 0;
  const cuts: CutCounts = {};
  for (const [done, failure] of chosen.entries()) {
    onProgress(done, chosen.length);
    const scene = await fittedScene(model, failure, CONDITIONS, limits.tokens);
    const same = `${failure.conversation.label} ${callIdentity(failure.call)}`;
    if (!firsts.has(same)) firsts.set(same, scene?.about.item);
    if (!scene) continue;
    shortened += Number(scene.cuts.length > 0);
    countCuts(cuts, scene.cuts);
    records.push(...(await scoreScene(model, scene, CONDITIONS)).records);
  }
  const pairs = itemRows(records);
  const firstItems = new Set(firsts.values());
  return {
    ...model.info,
    scored: pairs.length,
    shortened,
    cuts,
    left: all.length - pairs.length,
    pooled: gainsOf(pairs),
    first: gainsOf(pairs.filter(({ pair }) => firstItems.has(pair.about.item))),
    abstract: conditionResultOf(pairs, 'abstract'),
  };
}
