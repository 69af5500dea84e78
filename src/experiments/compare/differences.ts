/** What differs between two runs, from what they recorded of themselves. */

import { describeEngine } from '../../core/events.ts';
import { unique } from '../../core/lists.ts';
import type { Manifest, RunPass } from '../../store/manifest.ts';
import type { Row, RowPair } from '../rows.ts';

export interface Difference {
  what: string;
  a: string;
  b: string;
}

const NONE = '(none)';

export function ifDifferent(what: string, a: unknown[], b: unknown[]): Difference[] {
  const [these, those] = [a, b].map((values) => unique(values.map((value) => `${value ?? NONE}`)));
  const same = these.length === those.length && these.every((value) => those.includes(value));
  return same ? [] : [{ what, a: these.join(', '), b: those.join(', ') }];
}

const ABOUT_A_PASS: Record<string, (pass: RunPass) => unknown> = {
  revision: ({ revision }) => revision.slice(0, 12),
  engine: describeEngine,
  'Backfire version': ({ versions }) => versions.backfire,
};

/** Only the commands of the models that were paired count. */
function passesOf({ history }: Manifest, rows: Row[]): RunPass[] {
  const revisions = new Set(rows.map(({ fields }) => fields.revision));
  return history.filter(({ revision }) => revisions.has(revision));
}

/**
 * A sentence that only one run has, such as another game's, reached none of the paired prompts. Nor did a variant or a
 * plug-in that only one has, unless a paired row is of its harness or game.
 */
export function differencesBetween(a: Manifest, b: Manifest, pairs: RowPair[]): Difference[] {
  const sides = [pairs.map((pair) => pair.a), pairs.map((pair) => pair.b)];
  const used = new Set(sides.flat().flatMap(({ fields }) => [fields.harness, fields.game]));
  function isIdle(setting: string): boolean {
    const name = /^(?:variant|the plug-in of the \w+) (.+)/.exec(setting)?.[1];
    return name !== undefined && !(setting in a.fixed && setting in b.fixed) && !used.has(name);
  }
  const settings = unique([...Object.keys(a.fixed), ...Object.keys(b.fixed)]).filter((name) => !isIdle(name));
  const sentences = Object.keys(a.wording).filter((key) => key in b.wording);
  const these = passesOf(a, sides[0]);
  const those = passesOf(b, sides[1]);
  return [
    ...Object.entries(ABOUT_A_PASS).flatMap(([what, of]) => ifDifferent(what, these.map(of), those.map(of))),
    ...sentences.flatMap((key) => ifDifferent(`the wording of ${key}`, [a.wording[key]], [b.wording[key]])),
    ...settings.flatMap((name) => ifDifferent(name, [a.fixed[name]], [b.fixed[name]])),
  ];
}
