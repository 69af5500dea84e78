import { type ReactElement, useContext } from 'react';
import { type AttemptEntry, attemptsOf, type Lane } from '../../core/lane.ts';
import { range } from '../../core/lists.ts';
import { mostlyUnreadable, tally } from '../../core/measures.ts';
import { percentOf } from '../../core/text.ts';
import { outcomeWords } from '../../report/narration.ts';
import type { Area } from '../draw/block.tsx';
import { Box } from '../draw/ink.ts';
import { bar, bold, dim, fit, type Line, span, spread } from '../draw/line.ts';
import { LookContext } from '../draw/look.ts';
import { inside, Panel } from '../draw/panel.tsx';
import { boardLines } from '../panels/board.tsx';
import { replyText, verdictMark } from '../panels/log.tsx';
import type { GameShow } from '../state/game-show.ts';

/** The index of the first turn at which a lane's reply differs from the reference's, or −1. */
function partingOf(attempts: AttemptEntry[], reference: AttemptEntry[]): number {
  return attempts.findIndex(
    (entry, index) => index < reference.length && replyText(entry) !== replyText(reference[index]),
  );
}

function turnLine(entry: AttemptEntry, parts: boolean, width: number): Line {
  const repeat =
    entry.repeats > 0
      ? [
          span(width >= 18 ? ` REPEAT ×${entry.repeats + 1}` : `↻${entry.repeats + 1}`, 'bad', {
            bold: true,
            inverse: true,
          }),
        ]
      : [];
  const text =
    width < 30 && entry.moves.length > 0 && replyText(entry).length > 4 ? entry.moves.join(' ') : replyText(entry);
  const number = width >= 10 ? `${entry.turn}`.padStart(2) : '';
  return spread(
    [
      dim(number),
      bold(parts ? '»' : number && ' ', 'warn'),
      verdictMark(entry),
      width >= 10 ? ' ' : '',
      span(text, entry.inherited ? 'dim' : undefined),
    ],
    repeat,
    width,
  );
}

function summaryLines(lane: Lane, parting: number, width: number): Line[] {
  const { failures, repeats } = tally(lane);
  const gain = attemptsOf(lane).findLast((entry) => entry.gain)?.gain;
  const narrow = width < 12;
  return [
    [dim('╌'.repeat(width))],
    spread([dim(narrow ? '↻' : 'repeat')], [bold(`${repeats}/${failures}`, repeats > 0 ? 'bad' : 'good')], width),
    gain ? spread([dim(narrow ? 'P' : `P(${gain.text.trim()})`)], [bold(percentOf(gain.kept))], width) : [],
    gain ? [span(bar(Math.exp(gain.kept), width), 'warn')] : [],
    parting >= 0
      ? [span(narrow ? `» ${parting + 1}` : `» parts${width < 14 ? '' : ' at'} ${parting + 1}`, 'warn')]
      : [],
  ];
}

function Scoreboard({ show, ...area }: Area & { show: GameShow }): ReactElement {
  const { width } = inside(area);
  const rows = show.player.state.map((lane, index): Line => {
    const { attempts, failures, repeats, repeatsHere, unreadable } = tally(lane);
    const name = fit([bold(show.header.lanes[index].harness)], 13);
    if (mostlyUnreadable({ attempts, unreadable }))
      return [...name, span(`most replies are unreadable: ${unreadable}/${attempts}`, 'warn')];
    return [
      ...name,
      span(bar(failures > 0 ? repeats / failures : 0, Math.min(40, width - 70)), 'bad'),
      bold((failures > 0 ? `${Math.round((100 * repeats) / failures)}%` : 'none').padStart(5)),
      dim(` ${repeats}/${failures}`.padEnd(7)),
      dim(' here '),
      `${repeatsHere}`.padEnd(3),
      dim(' illegal '),
      `${failures}/${attempts}`.padEnd(7),
      lane.outcome ? outcomeWords[lane.outcome] : 'unfinished',
    ];
  });
  return (
    <Panel
      title="scoreboard: failed replies that repeat one (here: at the same position)"
      tone="accent"
      lines={rows}
      {...area}
    />
  );
}

/** A lane for each harness, with the turns in line across them. */
export function LanesView({ show, width, height }: Area & { show: GameShow }): ReactElement {
  const look = useContext(LookContext);
  const { state, finished } = show.player;
  const { lanes } = show.header;
  const scoreboard = finished && height >= lanes.length + 12 ? lanes.length + 2 : 0;
  const attempts = state.map(attemptsOf);
  const reference = Math.max(
    0,
    lanes.findIndex(({ harness }) => harness === 'verbatim'),
  );
  const turns = Math.max(...attempts.map(({ length }) => length));
  const edge = (index: number): number => Math.round((index * width) / lanes.length);
  return (
    <Box flexDirection="column">
      <Box>
        {state.map((lane, index) => {
          const area = { width: edge(index + 1) - edge(index), height: height - scoreboard };
          const room = inside(area);
          const parting = partingOf(attempts[index], attempts[reference]);
          const summary = summaryLines(lane, parting, room.width);
          const board =
            room.height >= 28 && room.width >= 18
              ? [...boardLines(lane, { width: room.width, height: 9 }, look), []]
              : [];
          const count = Math.max(0, room.height - board.length - summary.length);
          const rows = range(count).map((row): Line => {
            const turn = Math.max(0, turns - count) + row;
            if (turn < attempts[index].length) return turnLine(attempts[index][turn], turn === parting, room.width);
            return lane.outcome && turn === attempts[index].length
              ? [span(lane.outcome.replace('-', ' '), 'accent')]
              : [];
          });
          const chosen = index === show.lane;
          const { harness } = lanes[index];
          const title = area.width < harness.length + 5 ? harness.replace(/(\w{3})\w+-/, '$1-') : harness;
          return (
            <Panel
              key={harness}
              title={chosen ? `▸${title}` : title}
              tone={chosen ? 'accent' : 'dim'}
              lines={[...board, ...rows, ...summary]}
              {...area}
            />
          );
        })}
      </Box>
      {scoreboard > 0 && <Scoreboard show={show} width={width} height={scoreboard} />}
    </Box>
  );
}
