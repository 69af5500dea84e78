/** The one table of keys. Dispatch, the footer, the help screen and docs/arena.md all come from it. */

/** `game` is a game that is live or replayed, and `live` one that a model is playing now. */
export type Scope = 'always' | 'playback' | 'game' | 'lanes' | 'live' | 'library' | 'scroll' | 'form';

export interface Binding {
  action: string;
  scope: Scope;
  keys: readonly string[];
  help: string;
  /** Its word in the footer, and how early it is given room there. */
  footer?: readonly [word: string, rank: number];
}

export const bindings = [
  { action: 'pause', scope: 'playback', keys: [' '], help: 'pause or play', footer: ['pause', 2] },
  { action: 'step', scope: 'playback', keys: ['.', 'right'], help: 'one turn on', footer: ['step', 3] },
  { action: 'back', scope: 'playback', keys: [',', 'left'], help: 'one turn back', footer: ['back', 9] },
  { action: 'nextFailure', scope: 'playback', keys: [']'], help: 'to the next failure', footer: ['failure', 7] },
  { action: 'lastFailure', scope: 'playback', keys: ['['], help: 'to the failure before' },
  { action: 'faster', scope: 'playback', keys: ['+', '='], help: 'faster' },
  { action: 'slower', scope: 'playback', keys: ['-'], help: 'slower' },
  { action: 'toStart', scope: 'playback', keys: ['home'], help: 'to the start' },
  { action: 'toEnd', scope: 'playback', keys: ['end'], help: 'to the end' },
  { action: 'seek', scope: 'playback', keys: [...'0123456789'], help: 'jump along the timeline' },
  { action: 'nextLane', scope: 'lanes', keys: ['tab', 'down'], help: 'the next lane', footer: ['lane', 4] },
  { action: 'lastLane', scope: 'lanes', keys: ['up'], help: 'the lane before' },
  { action: 'toggleLane', scope: 'lanes', keys: ['enter'], help: 'open or close the lane', footer: ['open', 4] },
  { action: 'context', scope: 'game', keys: ['c'], help: 'the exact context', footer: ['context', 6] },
  { action: 'probe', scope: 'game', keys: ['p'], help: 'probe the last failure', footer: ['probe', 8] },
  { action: 'fork', scope: 'game', keys: ['f'], help: 'fork from this turn', footer: ['fork', 5] },
  { action: 'type', scope: 'game', keys: ['t'], help: "type the model's next move", footer: ['type', 10] },
  { action: 'oppose', scope: 'live', keys: ['o'], help: 'play the opponent, or stop' },
  { action: 'nextGame', scope: 'live', keys: ['g'], help: 'restart: next game', footer: ['game', 11] },
  { action: 'nextHarness', scope: 'live', keys: ['h'], help: 'restart: next harness', footer: ['harness', 11] },
  { action: 'nextSeed', scope: 'live', keys: ['n'], help: 'restart: next seed', footer: ['seed', 12] },
  { action: 'sideBySide', scope: 'live', keys: ['a'], help: 'restart: five side by side', footer: ['compare', 7] },
  { action: 'restart', scope: 'live', keys: ['r'], help: 'restart as it is' },
  {
    action: 'move',
    scope: 'library',
    keys: ['up', 'down', 'pageup', 'pagedown', 'home', 'end'],
    help: 'library: choose',
    footer: ['choose', 2],
  },
  { action: 'open', scope: 'library', keys: ['enter'], help: 'library: replay it', footer: ['replay', 2] },
  { action: 'filter', scope: 'library', keys: ['/'], help: 'library: filter', footer: ['filter', 3] },
  { action: 'sort', scope: 'library', keys: ['s'], help: 'library: sort', footer: ['sort', 3] },
  {
    action: 'scroll',
    scope: 'scroll',
    keys: ['up', 'down', 'pageup', 'pagedown', 'home', 'end'],
    help: 'scroll the context',
    footer: ['scroll', 1],
  },
  { action: 'field', scope: 'form', keys: ['up', 'down', 'tab'], help: 'form: another field', footer: ['field', 2] },
  { action: 'value', scope: 'form', keys: ['left', 'right'], help: 'form: another value', footer: ['change', 2] },
  { action: 'submit', scope: 'form', keys: ['enter'], help: 'form: go', footer: ['go', 1] },
  { action: 'pick', scope: 'always', keys: ['m'], help: 'menu: game, harness, model', footer: ['menu', 4] },
  { action: 'library', scope: 'always', keys: ['l'], help: 'the library of episodes', footer: ['library', 12] },
  { action: 'close', scope: 'always', keys: ['escape'], help: 'back' },
  { action: 'help', scope: 'always', keys: ['?'], help: 'help', footer: ['help', 0] },
  { action: 'quit', scope: 'always', keys: ['q', 'ctrl+c'], help: 'quit', footer: ['quit', 0] },
] as const satisfies readonly Binding[];

export type Action = (typeof bindings)[number]['action'];

/** The earlier scope wins a key that two have. */
export function actionFor(key: string, scopes: Scope[]): Action | undefined {
  const inScope = scopes.flatMap((scope) => bindings.filter((binding) => binding.scope === scope));
  return inScope.find(({ keys }) => (keys as readonly string[]).includes(key))?.action;
}

const LABELS: Record<string, string | undefined> = {
  ' ': 'space',
  left: '←',
  right: '→',
  up: '↑',
  down: '↓',
  escape: 'esc',
};

/** At most two keys, or a range of digits. */
export function keyLabel({ keys }: Binding): string {
  return keys[0] === '0'
    ? '0-9'
    : keys
        .slice(0, 2)
        .map((key) => LABELS[key] ?? key)
        .join(' ');
}

/** A pair of arrows stands whole; of other keys, the first. */
export function footerLabel(binding: Binding): string {
  return /^[←↑]/.test(keyLabel(binding)) ? keyLabel(binding).replace(' ', '') : keyLabel(binding).split(' ')[0];
}
