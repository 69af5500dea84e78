/** The kinds of chart, as Vega-Lite specifications. */
import { mean, unique } from '../../core/lists.ts';
import { printable } from '../../core/text.ts';
import type { Entry } from '../lines.ts';
import { type Chart, scaleOf } from '../table.ts';

/** Okabe and Ito's colours, which stay apart for colour-blind readers. Shapes or dashes say the same again. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const WIDTH = 460;
const DOT = { type: 'point', filled: true, opacity: 1 };
const config = {
  font: 'Helvetica, Arial, sans-serif',
  view: { stroke: null },
  axis: {
    labelFontSize: 12,
    titleFontSize: 12,
    titleFontWeight: 400,
    labelLimit: 700,
    gridColor: '#e8e8ec',
    domainColor: '#999',
  },
  legend: { orient: 'top', title: null, labelFontSize: 12, symbolOpacity: 1, labelLimit: 400 },
  range: { category: COLOURS },
};

const field = (name: string, more = {}): object => ({ field: name, type: 'quantitative', ...more });
const series = (names: string[]): object => ({
  field: 'series',
  type: 'nominal',
  scale: { domain: names },
  ...(names.length < 2 && { legend: null }),
});

/** The entries that have an estimate. One with no interval is a point alone. */
function drawn(entries: Entry[]): { label: string; series: string; mean: number; low?: number; high?: number }[] {
  return entries.flatMap(({ label, series, unit, estimate }) => {
    if (!estimate) return [];
    const [mean, low, high] = [estimate.mean, estimate.low, estimate.high].map((value) => scaleOf(unit) * value);
    return [{ label, series, mean, ...(estimate.method !== 'none' && { low, high }) }];
  });
}

const hasInterval = ({ low }: { low?: number }): boolean => low !== undefined;

/** A mark for each of the values. */
const layer = (values: object[], mark: object, encoding: object): object => ({ data: { values }, mark, encoding });

/** Means with their intervals, a row for each label. */
export function intervals(entries: Entry[], title: string, showsLabels = true): Chart {
  const shown = entries
    .filter(({ estimate, published }) => estimate || published !== undefined)
    .map((entry) => ({ ...entry, label: printable(entry.label) }));
  const ours = drawn(shown);
  const singles = shown.flatMap(({ label, series, values = [] }) => values.map((value) => ({ label, series, value })));
  const published = shown.flatMap(({ label, series, published: value }) =>
    value === undefined ? [] : [{ label, series, value, mark: 'published, from other prompts and models' }],
  );
  const labels = unique(shown.map(({ label }) => label));
  const names = unique(shown.map((row) => row.series));
  const axis = showsLabels ? { ticks: false, domain: false, labelPadding: 8 } : null;
  const y = { field: 'label', type: 'nominal', title: null, scale: { domain: labels }, axis };
  const x = (name: string): object => field(name, { title, axis: { tickCount: 6, format: '~f' } });
  const at = (name: string): object => ({ x: x(name), y, yOffset: { field: 'series', scale: { domain: names } } });
  const color = series(names);
  const legend = published.length > 0 ? { symbolType: 'diamond' } : null;
  const diamond = { type: 'point', shape: 'diamond', size: 90, strokeWidth: 1.5, opacity: 1 };
  const layers = [
    layer([{ at: 0 }], { type: 'rule', color: '#555' }, { x: x('at') }),
    layer(singles, { type: 'tick', color: '#888', size: 14 }, at('value')),
    layer(ours.filter(hasInterval), { type: 'rule', strokeWidth: 2 }, { ...at('low'), x2: { field: 'high' }, color }),
    layer(ours, { ...DOT, size: 70 }, { ...at('mean'), color, shape: color }),
    layer(published, diamond, { ...at('value'), stroke: { field: 'mark', scale: { range: ['#111'] }, legend } }),
  ];
  return { config, width: WIDTH, height: labels.length * (12 + 14 * names.length), layer: layers } as Chart;
}

export interface Cloud {
  series: string;
  points: { x: number; y: number }[];
  /** Of a line through the points' mean. */
  slope?: number;
}

/** Of a larger cloud, an even sample is drawn. */
export const MOST_POINTS = 700;

/**
 * Log-probabilities after a trace against those before, with the line of no change. Each cloud has its own fitted line,
 * or else `slopeOfAll` gives one for them all.
 */
export function scatter(clouds: Cloud[], titles: [x: string, y: string], slopeOfAll?: number): Chart {
  const dots = clouds.flatMap(({ series, points }) =>
    points
      .filter((_, index) => index % Math.ceil(points.length / MOST_POINTS) === 0)
      .map(({ x, y }) => ({ x, y, series })),
  );
  const ends = [Math.min(...dots.map(({ x }) => x)), Math.max(...dots.map(({ x }) => x))];
  function lineThrough({ series, points, slope }: Cloud): object[] {
    const centre = { x: mean(points.map(({ x }) => x)), y: mean(points.map(({ y }) => y)) };
    return slope === undefined ? [] : ends.map((x) => ({ series, x, y: centre.y + slope * (x - centre.x) }));
  }
  const all = { series: '', points: clouds.flatMap(({ points }) => points), slope: slopeOfAll };
  const axes = { x: field('x', { title: titles[0] }), y: field('y', { title: titles[1] }) };
  const color = series(clouds.map((cloud) => cloud.series));
  const look = dots.length > 100 ? { size: 18, opacity: 0.4 } : { size: 26, opacity: 0.65 };
  const noChange = [ends[0], 0].map((x) => ({ x, y: x }));
  const layers = [
    layer(noChange, { type: 'line', color: '#777', strokeDash: [4, 4], strokeWidth: 1 }, axes),
    layer(dots, { ...DOT, ...look, aria: false }, { ...axes, color, shape: color }),
    layer(clouds.flatMap(lineThrough), { type: 'line', strokeWidth: 2.5 }, { ...axes, color }),
    layer(lineThrough(all), { type: 'line', color: '#222', strokeWidth: 1.5 }, axes),
  ];
  return { config, width: WIDTH, height: 320, layer: layers } as Chart;
}

export interface CurveAxes {
  x: string;
  y: string;
  xDomain: [number, number];
  yDomain?: [number, number];
  /** Where a dashed line is drawn, such as at chance. */
  level?: number;
}

/** Means over a number that grows, which is each entry's label, with a band for each interval. */
export function curves(entries: Entry[], axes: CurveAxes): Chart {
  const { xDomain, yDomain, level } = axes;
  const values = drawn(entries).map(({ label, ...value }) => ({ ...value, x: Number(label) }));
  const axis = { tickMinStep: 1, format: 'd' };
  const x = field('x', { title: axes.x, scale: { domain: xDomain, nice: false }, axis });
  const y = (name: string): object => field(name, { title: axes.y, ...(yDomain && { scale: { domain: yDomain } }) });
  const color = series(unique(values.map((value) => value.series)));
  const layers = [
    layer(values.filter(hasInterval), { type: 'area', opacity: 0.1 }, { x, y: y('low'), y2: { field: 'high' }, color }),
    layer(
      level === undefined ? [] : [{ level }],
      { type: 'rule', color: '#555', strokeDash: [4, 4] },
      { y: y('level') },
    ),
    layer(values, { type: 'line' }, { x, y: y('mean'), color }),
    layer(values, { ...DOT, size: 55 }, { x, y: y('mean'), color, shape: color }),
  ];
  return { config, width: WIDTH, height: 240, layer: layers } as Chart;
}

/** A cell for each attention head, with the layers from left to right. White is no change. */
export function headMap(
  effects: { head: [layer: number, head: number]; change: number }[],
  onOneScale = effects,
): Chart {
  const values = effects.map(({ head: [layer, head], change }) => ({ layer, head, change }));
  const most = Math.max(0, ...onOneScale.map(({ change }) => Math.abs(change)));
  const place = (name: string): object => ({
    field: name,
    type: 'ordinal',
    axis: { labelAngle: 0, labelOverlap: true, ticks: false, domain: false },
  });
  const scale = { domain: [-most, 0, most], range: [COLOURS[0], '#ffffff', COLOURS[1]], interpolate: 'lab' };
  const color = field('change', {
    scale,
    legend: { title: 'change in log-probability, nats', titleFontWeight: 400, titleLimit: 300 },
  });
  const mark = { type: 'rect', stroke: '#e8e8ec', strokeWidth: 0.5, aria: false };
  return {
    config,
    width: WIDTH,
    height: { step: 14 },
    ...layer(values, mark, { x: place('layer'), y: place('head'), color }),
  } as Chart;
}

/** Titled charts as the small panels of one figure, three to a row. Each group of them shares its scales. */
export function panels(groups: [title: string, chart: Chart][][], width: number, height: number): Chart {
  const vconcat = groups.map((group) => ({
    columns: 3,
    resolve: { scale: { x: 'shared', y: 'shared' } },
    concat: group.map(([title, { config: _, ...chart }]) => ({ ...chart, width, height, title })),
  }));
  const scale = { color: 'independent', shape: 'independent', yOffset: 'independent' };
  return { config, vconcat, resolve: { scale } } as Chart;
}
