/** The single lines above and below the panels. */

import { describeEngine, isServed, type ModelInfo } from '../../core/events.ts';
import { describeLayout } from '../../core/formats.ts';
import type { Lane } from '../../core/lane.ts';
import { range } from '../../core/lists.ts';
import { mostlyUnreadable, tally } from '../../core/measures.ts';
import { rightCount } from '../../core/routing.ts';
import { shortModel } from '../../report/names.ts';
import { badge, bold, dim, type Line, lineWidth, span, spread } from '../draw/line.ts';
import { type Binding, bindings, footerLabel, type Scope } from '../keys.ts';
import type { GameShow } from '../state/game-show.ts';
import type { Player } from '../state/player.ts';
import type { RoutingShow } from '../state/routing-show.ts';

type Playback = Pick<Player<unknown, unknown>, 'finished' | 'paused' | 'atHead' | 'speed'>;

const LOGO = badge('backfire', 'bad');

/** Parts in order; the later ones are left out where there is no room. */
function joined(parts: Line[], separator: Line, width: number): Line {
  const line: Line = [];
  for (const part of parts) {
    const longer = [...(line.length > 0 ? separator : []), ...part];
    if (line.length === 0 || lineWidth([...line, ...longer]) <= width) line.push(...longer);
  }
  return line;
}

function playbackStatus({ finished, paused, atHead, speed }: Playback): Line {
  const pace = speed === 1 ? '' : ` ${speed}×`;
  if (finished) return [dim('ended')];
  if (paused) return [bold(`‖ paused${pace}`, 'warn')];
  return [atHead ? span(`… thinking${pace}`, 'accent') : span(`► playing${pace}`, 'good')];
}

export function titleLine(parts: Line[], right: Line, width: number): Line {
  const room = width - lineWidth([LOGO, ...right]) - 2;
  return spread([LOGO, ' ', ...joined(parts, [dim(' · ')], room)], right, width);
}

export function gameTitle(show: GameShow, width: number): Line {
  const { title, model, device, server, settings, lanes, parent } = show.header;
  const turn = Math.max(...(show.open ? [show.current] : show.player.state).map((lane) => lane.turn));
  const parts = [
    [bold(title)],
    [bold(show.open ? show.harness : `${lanes.length} harnesses`, 'accent')],
    [shortModel(model)],
    ...(parent ? [[span(`fork at ${parent.turn}`, 'warn')]] : []),
    ...(settings.temperature > 0 ? [[dim(`temperature ${settings.temperature}`)]] : []),
    [dim(describeLayout(settings))],
    [dim(show.player.live ? `live on ${server?.name ?? device}` : 'replay')],
  ];
  return titleLine(parts, [`turn ${turn}/${settings.maxTurns}`], width);
}

export function routingTitle({ header, player }: RoutingShow, width: number): Line {
  const parts = [
    [bold(header.title)],
    [shortModel(header.model)],
    [dim(`run ${header.seed}`)],
    [dim(player.live ? `live on ${header.server?.name ?? header.device}` : 'replay')],
  ];
  return titleLine(parts, [`trial ${player.state[0].length}/${header.trials}`], width);
}

export function routingMeasures({ header, player }: RoutingShow): Line {
  const scores = header.lanes.flatMap(({ labels }, lane) => [
    dim(` ${labels} `),
    bold(`${rightCount(player.state[lane])}/${player.state[lane].length}`),
    ' ',
  ]);
  return [...scores, dim(` chance is 1 in ${header.choices.length}; only the rewards differ`)];
}

/** A narrow screen has room for the precision alone. */
function engineOf(info: ModelInfo, width: number): string {
  if (!isServed(info)) return `float32 ${info.device}`;
  const whole = describeEngine(info);
  return whole.length <= width - 60 ? whole : (info.server?.precision ?? 'precision unknown');
}

export function measuresLine(show: GameShow, lane: Lane | undefined, width: number): Line {
  const right = [dim(`seed ${show.header.settings.seed} · ${engineOf(show.header, width)}`)];
  if (!lane) return spread([dim('✓ legal  ! losing  ✗ illegal  ? unreadable  ↻ repeat')], right, width);
  const { attempts, failures, repeats, repeatsHere, unreadable, losing } = tally(lane);
  const measure = (name: string, value: string, alarming = false): Line => [
    dim(`${name} `),
    bold(value, alarming ? 'bad' : undefined),
  ];
  const parts = [
    mostlyUnreadable({ attempts, unreadable })
      ? [bold('most replies are unreadable', 'warn')]
      : measure('repeats', `${repeats}/${failures}`, repeats > 0),
    measure('illegal', `${failures}/${attempts}`),
    measure('unreadable', `${unreadable}`),
    measure('losing', `${losing}`),
    measure('repeats at the same position', `${repeatsHere}`),
  ];
  return spread([' ', ...joined(parts, ['  '], width - lineWidth(right) - 2)], right, width);
}

export function timeline<Event, State>(player: Player<Event, State>, width: number): Line {
  const { events, cursor, reel } = player;
  const length = width - 17;
  const place = (index: number): number =>
    Math.min(length - 1, Math.floor((index / Math.max(1, events.length)) * length));
  const failures = new Set(events.flatMap((event, index) => (reel.marks(event) ? [place(index)] : [])));
  const track = range(length).map((cell) => {
    if (cell === place(cursor)) return bold('◆', 'accent');
    const past = cell < place(cursor);
    return failures.has(cell) ? span('✗', past ? 'bad' : 'dim') : past ? span('━', 'accent') : dim('─');
  });
  return spread([' ', ...track], playbackStatus(player), width);
}

/** The keys in force, in the table's order: as many as fit, by rank. */
export function footer(scopes: Scope[], closable: boolean, width: number): Line {
  const all: readonly Binding[] = bindings;
  const wordOf = (binding: Binding): Binding['footer'] =>
    binding.action === 'close' && closable ? ['back', 0] : binding.footer;
  const hint = (binding: Binding): Line => [
    ' ',
    bold(footerLabel(binding), 'accent'),
    dim(` ${wordOf(binding)?.[0]} `),
  ];
  const offered = all.filter(
    (binding) => wordOf(binding) && (scopes.includes(binding.scope) || binding.action === 'close'),
  );
  const chosen: Binding[] = [];
  for (const binding of offered.toSorted((a, b) => Number(wordOf(a)?.[1]) - Number(wordOf(b)?.[1]))) {
    if (lineWidth([...chosen, binding].flatMap(hint)) <= width + 1) chosen.push(binding);
  }
  const line = offered.filter((binding) => chosen.includes(binding)).flatMap(hint);
  return lineWidth(line) > width ? line.slice(1) : line;
}
