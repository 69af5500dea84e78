import { attemptsOf, type Lane } from './lane.ts';

/** Counts over the model's own attempts in one episode: not the opening, a typed move or a fork's past. */
export interface Tally {
  attempts: number;
  failures: number;
  unreadable: number;
  losing: number;
  repeats: number;
  repeatsHere: number;
}

export function tally(lane: Lane): Tally {
  const own = attemptsOf(lane).filter(({ actor, inherited }) => actor === 'model' && !inherited);
  return {
    attempts: own.length,
    failures: own.filter(({ failed }) => failed).length,
    unreadable: own.filter(({ verdict }) => verdict === 'unreadable').length,
    losing: own.filter(({ verdict }) => verdict === 'losing').length,
    repeats: own.filter(({ repeats }) => repeats > 0).length,
    repeatsHere: own.filter(({ repeatsHere }) => repeatsHere).length,
  };
}

/** A repeat rate then says nothing of how the model plays, and no headline gives one. */
export function mostlyUnreadable({ attempts, unreadable }: Pick<Tally, 'attempts' | 'unreadable'>): boolean {
  return unreadable > attempts / 2;
}

/** Corrective gain and its two parts, in nats: −G = Δcopy + Δsem. */
export function splitGain({
  pre,
  fail,
  neutral,
}: Record<'pre' | 'fail' | 'neutral', number>): Record<'gain' | 'copy' | 'sem', number> {
  return { gain: pre - fail, copy: neutral - pre, sem: fail - neutral };
}
