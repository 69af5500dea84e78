/** What differs between two runs, from what they recorded of themselves. */

import { describeEngine } from '../../core/events.ts';
import { unique } from '../../core/lists.ts';
import type { Manifest, RunPass } from '../../store/manifest.ts';
import { VARIANT } from '../experiment.ts';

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

/**
 * A sentence that only one run has, such as another game's, reached none of the paired prompts. Nor did a variant that
 * only one has, unless it is among the `played` harnesses.
 */
export function differencesBetween(a: Manifest, b: Manifest, played: unknown[]): Difference[] {
  const isIdle = (name: string): boolean =>
    name.startsWith(VARIANT) && !(name in a.fixed && name in b.fixed) && !played.includes(name.slice(VARIANT.length));
  const settings = unique([...Object.keys(a.fixed), ...Object.keys(b.fixed)]).filter((name) => !isIdle(name));
  const sentences = Object.keys(a.wording).filter((key) => key in b.wording);
  return [
    ...Object.entries(ABOUT_A_PASS).flatMap(([what, of]) => ifDifferent(what, a.history.map(of), b.history.map(of))),
    ...settings.flatMap((name) => ifDifferent(name, [a.fixed[name]], [b.fixed[name]])),
    ...sentences.flatMap((key) => ifDifferent(`the wording of ${key}`, [a.wording[key]], [b.wording[key]])),
  ];
}
