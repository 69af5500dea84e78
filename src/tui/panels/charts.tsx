/** Two charts of an episode's failures: their probabilities over the turns, and before against after. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { type AttemptEntry, attemptsOf, type Lane } from '../../core/lane.ts';
import { groupBy } from '../../core/lists.ts';
import { changeBetween } from '../../report/explanation.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Picture } from '../components/picture.tsx';
import { Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { TONES, type Tone } from '../draw/look.ts';
import { Plot, type PlotPoint } from '../draw/plot.ts';
import { textWidth } from '../draw/text.ts';

/** Shapes say again what colours say, for a terminal without them. */
const SERIES: { tone: Tone; glyph: string }[] = [
  { tone: 'bad', glyph: '●' },
  { tone: 'accent', glyph: '■' },
  { tone: 'warn', glyph: '▲' },
  { tone: 'other', glyph: '◆' },
  { tone: 'good', glyph: '▼' },
  { tone: 'cool', glyph: '×' },
  { tone: 'dim', glyph: '○' },
  { tone: 'bad', glyph: '+' },
];

interface Key {
  name: string;
  tone: Tone;
  glyph: string;
}

function legendRows(keys: Key[], width: number): Key[][] {
  const rows: Key[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const key of keys) {
    const needed = textWidth(key.name) + 4;
    if (used + needed > width + 2) {
      rows.push([]);
      used = 0;
    }
    rows[rows.length - 1].push(key);
    used += needed;
  }
  return rows;
}

interface ChartProps extends Area {
  title: string[];
  keys: Key[];
  draw(room: Area): ReactElement;
}

function ChartPanel({ title, keys, draw, ...area }: ChartProps): ReactElement {
  const { width, height } = inside(area);
  const rows = legendRows(keys, width);
  return (
    <Panel title={title} {...area}>
      {keys.length > 0 ? (
        draw({ width, height: height - rows.length })
      ) : (
        <Sentences sentences={['No failure has a probability yet.']} tone="dim" width={width} height={height} />
      )}
      {rows.map((row, index) => (
        <Inline key={index} columnGap={2} justifyContent="center">
          {row.map(({ name, tone, glyph }, place) => (
            <Box key={place} columnGap={1}>
              <Words tone={tone}>{glyph}</Words>
              <Words width={Math.min(width - 2, textWidth(name))}>{name}</Words>
            </Box>
          ))}
        </Inline>
      ))}
    </Panel>
  );
}

export interface NamedLane {
  name: string;
  lane: Lane;
}

/** A move's log-probability just before a reply. Where moves cannot be listed, as calls cannot, only a failed one has any. */
function logprobAt({ odds, moves, gain }: AttemptEntry, move: string): number | undefined {
  if (odds) return odds.find((each) => each.move === move)?.logprob;
  return moves[0] === move ? gain?.pre : undefined;
}

/** The moves that have failed in a lane and have probabilities, the most often failed first. */
function failedMoves(attempts: AttemptEntry[]): string[] {
  const scored = attempts.filter(
    (attempt) => attempt.failed && attempt.moves.length > 0 && logprobAt(attempt, attempt.moves[0]) !== undefined,
  );
  const groups = [...groupBy(scored, ({ moves }) => moves[0])];
  return groups.sort(([, a], [, b]) => b.length - a.length).map(([move]) => move);
}

const MOST_MOVES = 5;

/** One lane has a line for each failed move. Several lanes have one each, for the move that failed most often. */
export function TurnsChart({ lanes, ...area }: Area & { lanes: NamedLane[] }): ReactElement {
  const series = lanes.flatMap(({ name, lane }, index) => {
    const attempts = attemptsOf(lane);
    const moves = failedMoves(attempts).slice(0, lanes.length > 1 ? 1 : MOST_MOVES);
    return moves.map((move, rank) => {
      const points: PlotPoint[] = [];
      const failures: PlotPoint[] = [];
      for (const attempt of attempts) {
        const { turn, failed, moves: made } = attempt;
        const logprob = logprobAt(attempt, move);
        if (logprob === undefined) continue;
        points.push([turn, Math.exp(logprob)]);
        if (failed && made[0] === move) failures.push([turn, Math.exp(logprob)]);
      }
      return {
        name: lanes.length > 1 ? `${name} ${move}` : move,
        ...SERIES[lanes.length > 1 ? index : rank],
        points,
        failures,
      };
    });
  });
  function draw(room: Area): ReactElement {
    const first = Math.min(...series.map(({ points }) => points[0][0]));
    const last = Math.max(first + 5, ...series.map(({ points }) => points[points.length - 1][0]));
    const plot = new Plot(room, first, last);
    for (const { points, tone } of series.toReversed()) plot.line(points, { color: TONES[tone] });
    for (const { failures, tone, glyph } of series.toReversed())
      for (const point of failures) plot.mark(point, glyph, { color: TONES[tone] });
    return <Picture rows={plot.picture([`${first}`, 'turn', `${last}`])} />;
  }
  const noun = lanes[0].lane.task?.tools ? 'call' : 'move';
  const title = [`each failed ${noun}'s chance, marked where it failed`, `each failed ${noun}'s chance`, 'by turn'];
  return <ChartPanel title={title} keys={series} draw={draw} {...area} />;
}

const CHANGES = {
  rise: { name: 'raised', tone: 'bad', glyph: '▲' },
  fall: { name: 'lowered', tone: 'good', glyph: '▼' },
  none: { name: 'hardly moved', tone: 'warn', glyph: '●' },
} satisfies Record<string, Key>;

/** A trace that flattens puts the unlikely moves above the diagonal, and the likely ones below it. */
export function FlatteningChart({ lanes, ...area }: Area & { lanes: NamedLane[] }): ReactElement {
  const marks = lanes.flatMap(({ name, lane }, index) => {
    const own: Key = { name, ...SERIES[index] };
    const gains = attemptsOf(lane).flatMap(({ gain }) => gain ?? []);
    return gains.map(({ pre, kept }) => ({
      key: lanes.length > 1 ? own : CHANGES[changeBetween(pre, kept)],
      point: [Math.exp(pre), Math.exp(kept)] as PlotPoint,
    }));
  });
  function draw(room: Area): ReactElement {
    const plot = new Plot(room, 0, 1);
    plot.guide([0, 0], [1, 1], '·');
    for (const { key, point } of marks) plot.mark(point, key.glyph, { color: TONES[key.tone] });
    plot.note('↑ after: raised', 'left', 1);
    plot.note('lowered', 'right', 0);
    return <Picture rows={plot.picture(['0%', 'before', '100%'])} />;
  }
  const title = [
    "each failure's chance, before and after the feedback",
    'before and after the feedback',
    'before and after',
  ];
  return <ChartPanel title={title} keys={[...new Set(marks.map(({ key }) => key))]} draw={draw} {...area} />;
}
