/** The one table of keys. Dispatch, the footer, the help screen and docs/arena.md all come from it. */

/** `game` is a game that is live or replayed, `live` one that a model is playing now, and `ended` one at its turn limit. */
export type Scope =
  | 'always'
  | 'elsewhere'
  | 'playback'
  | 'game'
  | 'lanes'
  | 'agent'
  | 'conversations'
  | 'live'
  | 'ended'
  | 'library'
  | 'scroll'
  | 'form'
  | 'editor'
  | 'tour';

export interface Binding {
  command: string;
  scope: Scope;
  keys: readonly string[];
  help: string;
  /** Its word in the footer, and how early it is given room there. */
  footer?: readonly [word: string, rank: number];
}

export const bindings = [
  { command: 'pause', scope: 'playback', keys: [' '], help: 'pause or play', footer: ['pause', 2] },
  { command: 'step', scope: 'playback', keys: ['.', 'right'], help: 'one turn on', footer: ['step', 6] },
  { command: 'back', scope: 'playback', keys: [',', 'left'], help: 'one turn back', footer: ['back', 9] },
  { command: 'nextFailure', scope: 'playback', keys: [']'], help: 'to the next failure', footer: ['failure', 5] },
  { command: 'lastFailure', scope: 'playback', keys: ['['], help: 'to the failure before' },
  { command: 'faster', scope: 'playback', keys: ['+', '='], help: 'faster' },
  { command: 'slower', scope: 'playback', keys: ['-'], help: 'slower' },
  { command: 'toStart', scope: 'playback', keys: ['home'], help: 'to the start' },
  { command: 'toEnd', scope: 'playback', keys: ['end'], help: 'to the end' },
  { command: 'seek', scope: 'playback', keys: [...'0123456789'], help: 'jump along the timeline' },
  { command: 'nextLane', scope: 'lanes', keys: ['tab', 'down'], help: 'the next lane', footer: ['lane', 4] },
  { command: 'lastLane', scope: 'lanes', keys: ['up'], help: 'the lane before' },
  { command: 'toggleLane', scope: 'lanes', keys: ['enter'], help: 'one lane in full, or all', footer: ['open', 4] },
  { command: 'why', scope: 'game', keys: ['w'], help: 'why might it repeat?', footer: ['why?', 2] },
  { command: 'context', scope: 'game', keys: ['c'], help: 'what the model reads', footer: ['context', 6] },
  { command: 'charts', scope: 'game', keys: ['v'], help: 'the charts', footer: ['charts', 5] },
  { command: 'edit', scope: 'game', keys: ['e'], help: 'reword the error, and see', footer: ['edit', 3] },
  { command: 'playOn', scope: 'ended', keys: ['x'], help: 'play on past the turn limit', footer: ['play on', 1] },
  { command: 'probe', scope: 'game', keys: ['p'], help: 'try other kinds of feedback', footer: ['probe', 8] },
  { command: 'fork', scope: 'game', keys: ['f'], help: 'go on from here, with changes', footer: ['fork', 7] },
  { command: 'type', scope: 'game', keys: ['t'], help: "type the model's next move", footer: ['type', 4] },
  { command: 'why', scope: 'agent', keys: ['w'], help: 'agent: why might it repeat?', footer: ['why?', 3] },
  {
    command: 'probeCall',
    scope: 'agent',
    keys: ['p'],
    help: 'agent: try other kinds of feedback',
    footer: ['probe', 4],
  },
  {
    command: 'nextConversation',
    scope: 'conversations',
    keys: ['tab', 'down'],
    help: 'agent: the next conversation',
    footer: ['conversation', 4],
  },
  { command: 'lastConversation', scope: 'conversations', keys: ['up'], help: 'agent: the conversation before' },
  { command: 'oppose', scope: 'live', keys: ['o'], help: 'be the opponent, or stop' },
  { command: 'nextGame', scope: 'live', keys: ['g'], help: 'restart: next game', footer: ['game', 11] },
  { command: 'nextHarness', scope: 'live', keys: ['h'], help: 'restart: next harness', footer: ['harness', 11] },
  { command: 'nextSeed', scope: 'live', keys: ['n'], help: 'restart: next seed', footer: ['seed', 12] },
  { command: 'sideBySide', scope: 'live', keys: ['a'], help: 'restart: five harnesses', footer: ['compare', 7] },
  { command: 'restart', scope: 'live', keys: ['r'], help: 'restart as it is' },
  {
    command: 'move',
    scope: 'library',
    keys: ['up', 'down', 'pageup', 'pagedown', 'home', 'end'],
    help: 'library: choose',
    footer: ['choose', 2],
  },
  { command: 'open', scope: 'library', keys: ['enter'], help: 'library: replay it', footer: ['replay', 2] },
  { command: 'filter', scope: 'library', keys: ['/'], help: 'library: filter', footer: ['filter', 3] },
  { command: 'sort', scope: 'library', keys: ['s'], help: 'library: sort', footer: ['sort', 3] },
  {
    command: 'scroll',
    scope: 'scroll',
    keys: ['up', 'down', 'pageup', 'pagedown', 'home', 'end'],
    help: 'scroll the context',
    footer: ['scroll', 1],
  },
  { command: 'field', scope: 'form', keys: ['up', 'down', 'tab'], help: 'form: another field', footer: ['field', 2] },
  { command: 'value', scope: 'form', keys: ['left', 'right'], help: 'form: another value', footer: ['change', 2] },
  { command: 'submit', scope: 'form', keys: ['enter'], help: 'form: go', footer: ['go', 1] },
  {
    command: 'editField',
    scope: 'editor',
    keys: ['up', 'down', 'tab'],
    help: 'editor: another field',
    footer: ['field', 2],
  },
  {
    command: 'playEdited',
    scope: 'editor',
    keys: ['enter'],
    help: 'editor: play on under this wording',
    footer: ['play on with it', 1],
  },
  {
    command: 'saveEdited',
    scope: 'editor',
    keys: ['ctrl+s'],
    help: 'editor: save it as a harness file',
    footer: ['save as a harness', 1],
  },
  { command: 'pauseTour', scope: 'tour', keys: [' '], help: 'tour: pause or play', footer: ['pause', 1] },
  { command: 'nextBeat', scope: 'tour', keys: ['right', '.'], help: 'tour: the next caption', footer: ['next', 1] },
  { command: 'lastBeat', scope: 'tour', keys: ['left', ','], help: 'tour: the caption before', footer: ['back', 2] },
  { command: 'firstBeat', scope: 'tour', keys: ['home'], help: 'tour: to the start' },
  { command: 'finalBeat', scope: 'tour', keys: ['end'], help: 'tour: to the end' },
  {
    command: 'explore',
    scope: 'tour',
    keys: ['enter'],
    help: 'tour: explore this recording',
    footer: ['explore this', 2],
  },
  { command: 'pick', scope: 'elsewhere', keys: ['m'], help: 'menu: game, harness, model', footer: ['menu', 4] },
  { command: 'library', scope: 'elsewhere', keys: ['l'], help: 'the library of episodes', footer: ['library', 12] },
  { command: 'close', scope: 'always', keys: ['escape'], help: 'back' },
  { command: 'help', scope: 'always', keys: ['?'], help: 'help', footer: ['help', 0] },
  { command: 'quit', scope: 'always', keys: ['q', 'ctrl+c'], help: 'quit', footer: ['quit', 0] },
] as const satisfies readonly Binding[];

export type Command = (typeof bindings)[number]['command'];

/** The earlier scope wins a key that two have. */
export function commandFor(key: string, scopes: Scope[]): Command | undefined {
  const inScope = scopes.flatMap((scope) => bindings.filter((binding) => binding.scope === scope));
  return inScope.find(({ keys }) => (keys as readonly string[]).includes(key))?.command;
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
  return /^(← →|↑ ↓)/.test(keyLabel(binding)) ? keyLabel(binding).replace(' ', '') : keyLabel(binding).split(' ')[0];
}
