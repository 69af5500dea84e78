/** What each key does. */
import { gameNames, harnessNames, hasOpponent, SIDE_BY_SIDE } from '../../arena/catalog.ts';
import { type ForkChanges, forkPlan } from '../../arena/fork.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { DEFAULT_HARNESS } from '../../core/settings.ts';
import { rememberChoice } from '../../store/choice.ts';
import { readEpisode } from '../../store/episodes.ts';
import { arrange, libraryOrders, listLibrary } from '../../store/library.ts';
import { type Action, actionFor, type Scope } from '../keys.ts';
import type { Arena, LibraryState, Show } from './arena.ts';
import { changeValue, cycle, edited, type Form, moveField, typeInto } from './form.ts';
import { forkForm, menuForm, typeForm } from './forms.ts';
import type { GameShow } from './game-show.ts';

const PAGE = 15;
const FAR = 1e9;
const DISTANCES: Record<string, number> = {
  up: -1,
  down: 1,
  pageup: -PAGE,
  pagedown: PAGE,
  home: -FAR,
  end: FAR,
  left: -1,
  right: 1,
  tab: 1,
};

/** Whose keys are in force, the strongest first. */
export function scopesOf({ overlay, show }: Arena): Scope[] {
  if (overlay?.kind === 'form') return ['form'];
  if (overlay?.kind === 'library') return overlay.filtering ? [] : ['library', 'always'];
  if (!show || overlay?.kind === 'help') return ['always'];
  if (show.kind === 'routing') return ['playback', 'always'];
  const when = (holds: boolean, scope: Scope): Scope[] => (holds ? [scope] : []);
  return [
    ...when(overlay?.kind === 'context', 'scroll'),
    'playback',
    ...when(show.header.lanes.length > 1, 'lanes'),
    'game',
    ...when(show.player.live, 'live'),
    'always',
  ];
}

export function openLibrary(arena: Arena, start: Partial<LibraryState> = {}): void {
  arena.show?.player.pause();
  arena.shelf = {
    kind: 'library',
    query: '',
    order: 'newest',
    selected: 0,
    ...arena.shelf,
    ...start,
    entries: listLibrary(arena.folder),
  };
  arena.overlay = arena.shelf;
}

function ask(arena: Arena, form: Form): void {
  const player = arena.show?.player;
  const playing = player && !player.paused;
  player?.pause();
  arena.overlay = { kind: 'form', form: { ...form, cancel: () => playing && player.play() } };
}

function fork(arena: Arena, show: GameShow, changes: ForkChanges, model: string): void {
  const plan = forkPlan(show.point(), changes);
  arena.attempt(() => (model === show.header.model ? arena.playFork(plan, show.header) : arena.playPlan(plan, model)));
}

function openMenu(arena: Arena): void {
  const { settings, harnesses, model, rotates } = arena.programme;
  const form = menuForm({ game: rotates ? undefined : settings.game, harnesses, model }, (choice) => {
    const started = arena.play({
      ...choice,
      settings: arena.settingsFor(choice.game ?? settings.game),
      rotates: !choice.game,
    });
    // A choice that does not start would stop the next plain `backfire` too.
    arena.attempt(() => started.then(() => arena.show && rememberChoice(choice)));
  });
  ask(arena, form);
}

function close(arena: Arena): void {
  const { overlay, show } = arena;
  if (overlay) arena.overlay = undefined;
  else if (show?.kind === 'game' && show.open && show.header.lanes.length > 1) show.open = false;
  else if (!show?.player.live && arena.shelf) openLibrary(arena);
}

function onForm(arena: Arena, form: Form, key: string): void {
  const action = actionFor(key, ['form']);
  form.error = undefined;
  if (action === 'field') moveField(form, DISTANCES[key]);
  else if (action === 'value') changeValue(form, DISTANCES[key]);
  else if (action === 'submit' || key === 'escape') {
    try {
      if (key === 'escape') form.cancel?.();
      else form.submit(form.fields.map(({ value }) => value));
      arena.overlay = undefined;
    } catch (error) {
      form.error = messageOf(error);
    }
  } else typeInto(form, key);
}

function onFilter(library: LibraryState, key: string): void {
  library.filtering = !['enter', 'escape', 'down', 'up'].includes(key);
  library.query = key === 'escape' ? '' : (edited(library.query, key) ?? library.query);
  library.selected = 0;
}

type Handlers = Partial<Record<Action, () => unknown>>;

function libraryHandlers(arena: Arena, library: LibraryState, key: string): Handlers {
  const listed = arrange(library.entries, library.query, library.order);
  return {
    move: () =>
      Object.assign(library, { selected: Math.max(0, Math.min(listed.length - 1, library.selected + DISTANCES[key])) }),
    filter: () => Object.assign(library, { filtering: true }),
    sort: () => Object.assign(library, { order: cycle(libraryOrders, library.order), selected: 0 }),
    open() {
      const entry = listed[library.selected];
      if (!entry) return;
      arena.open(readEpisode(entry.path), entry.path).player.play();
      arena.overlay = undefined;
    },
  };
}

function playbackHandlers({ player }: Show, key: string): Handlers {
  return {
    pause: () => player.togglePause(),
    step: () => player.step(),
    back: () => player.back(),
    nextFailure: () => player.nextMark(),
    lastFailure: () => player.lastMark(),
    faster: () => player.changeSpeed(1),
    slower: () => player.changeSpeed(-1),
    toStart: () => player.seek(0),
    toEnd: () => player.seek(player.events.length),
    seek: () => player.seek(Math.round((Number(key) / 10) * player.events.length)),
  };
}

function gameHandlers(arena: Arena, show: GameShow, key: string): Handlers {
  const { header } = show;
  const { settings, harnesses } = arena.programme;
  const { overlay } = arena;
  const turnLane = (by: number) => (): unknown =>
    Object.assign(show, { lane: cycle([...header.lanes.keys()], show.lane, by) });
  return {
    nextLane: turnLane(1),
    lastLane: turnLane(-1),
    toggleLane: () => Object.assign(show, { open: !show.open }),
    context: () =>
      Object.assign(arena, { overlay: overlay?.kind === 'context' ? undefined : { kind: 'context', back: 0 } }),
    scroll: () =>
      overlay?.kind === 'context' && Object.assign(overlay, { back: Math.max(0, overlay.back - DISTANCES[key]) }),
    probe: () => (overlay?.kind === 'probe' ? close(arena) : arena.probe(show)),
    fork: () =>
      ask(
        arena,
        forkForm(show, (changes, model) => fork(arena, show, changes, model)),
      ),
    type() {
      const lanes = show.open ? undefined : header.lanes.map(({ harness }) => harness);
      ask(
        arena,
        typeForm(show, (typed) => fork(arena, show, { typed, harnesses: lanes }, header.model)),
      );
    },
    oppose() {
      if (!hasOpponent(header.settings.game)) throw new InputError(`${header.title} has no opponent.`);
      if (header.lanes.length > 1) throw new InputError('Play the opponent in one lane: f forks this one alone.');
      arena.opposing = !arena.opposing;
      arena.message = arena.opposing
        ? "You play the opponent from the model's next legal move."
        : 'The seeded opponent plays again.';
    },
    nextGame: () => arena.play({ settings: arena.settingsFor(cycle(gameNames(), settings.game)) }),
    nextHarness: () => arena.play({ harnesses: [cycle(harnessNames(settings.variants), show.harness)] }),
    nextSeed: () => arena.play({ settings: { ...settings, seed: settings.seed + 1 } }),
    sideBySide: () => arena.play({ harnesses: harnesses.length > 1 ? [DEFAULT_HARNESS] : SIDE_BY_SIDE }),
    restart: () => arena.play(),
  };
}

export function handleKey(arena: Arena, key: string, quit: () => void): void {
  const { overlay, show } = arena;
  arena.message = undefined;
  if (key === 'ctrl+c') quit();
  else if (overlay?.kind === 'form') onForm(arena, overlay.form, key);
  else if (overlay?.kind === 'library' && overlay.filtering) onFilter(overlay, key);
  else {
    const handlers: Handlers = {
      ...(show && playbackHandlers(show, key)),
      ...(show?.kind === 'game' && gameHandlers(arena, show, key)),
      ...(overlay?.kind === 'library' && libraryHandlers(arena, overlay, key)),
      pick: () => openMenu(arena),
      library: () => openLibrary(arena),
      close: () => close(arena),
      help: () => Object.assign(arena, { overlay: overlay?.kind === 'help' ? undefined : { kind: 'help' } }),
      quit,
    };
    const action = actionFor(key, scopesOf(arena));
    if (action) arena.attempt(() => handlers[action]?.());
  }
  arena.follow();
}
