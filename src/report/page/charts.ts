/** The kinds of chart, as Vega-Lite specifications. */
import type { TopLevelSpec } from 'vega-lite';
import { unique } from '../../core/lists.ts';
import { printable } from '../../core/text.ts';
import type { Estimate } from '../../stats/estimate.ts';

export type Chart = TopLevelSpec;

/** Okabe and Ito's colours, which stay apart for colour-blind readers. Shapes or dashes say the same again. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const WIDTH = 460;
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

/** An estimate with no interval is a point alone. */
function drawn({ mean, low, high, method }: Estimate, scale: number): { mean: number; low?: number; high?: number } {
  return { mean: scale * mean, ...(method !== 'none' && { low: scale * low, high: scale * high }) };
}

export interface IntervalEntry {
  label: string;
  series?: string;
  estimate?: Estimate;
  /** Single values, such as each seed's, drawn as ticks. */
  values?: number[];
  /** A published figure in the same unit. */
  published?: number;
}

/** Means with their intervals, a row each. `scale` turns shares into percent. */
export function intervals(rows: IntervalEntry[], title: string, { scale = 1, zero = true } = {}): Chart {
  const shown = rows
    .filter(({ estimate, published }) => estimate || published !== undefined)
    .map((row) => ({ ...row, label: printable(row.label), series: row.series ?? 'ours' }));
  const ours = shown.flatMap(({ label, series: name, estimate }) =>
    estimate ? [{ label, series: name, ...drawn(estimate, scale) }] : [],
  );
  const singles = shown.flatMap(({ label, series: name, values = [] }) =>
    values.map((value) => ({ label, series: name, value })),
  );
  const published = shown.flatMap(({ label, series: name, published: value }) =>
    value === undefined ? [] : [{ label, series: name, value, mark: 'published, from other prompts and models' }],
  );
  const labels = unique(shown.map(({ label }) => label));
  const names = unique(shown.map((row) => row.series));
  const place = {
    y: {
      field: 'label',
      type: 'nominal',
      title: null,
      scale: { domain: labels },
      axis: { ticks: false, domain: false, labelPadding: 8 },
    },
    yOffset: { field: 'series', scale: { domain: names } },
  };
  const x = (name: string): object => field(name, { title, axis: { tickCount: 6, format: '~f' } });
  return {
    config,
    width: WIDTH,
    height: labels.length * (12 + 14 * names.length),
    layer: [
      ...(zero
        ? [{ data: { values: [{ at: 0 }] }, mark: { type: 'rule', color: '#555' }, encoding: { x: x('at') } }]
        : []),
      {
        data: { values: singles },
        mark: { type: 'tick', color: '#888', size: 14 },
        encoding: { ...place, x: x('value') },
      },
      {
        data: { values: ours.filter(({ low }) => low !== undefined) },
        mark: { type: 'rule', strokeWidth: 2 },
        encoding: { ...place, x: x('low'), x2: { field: 'high' }, color: series(names) },
      },
      {
        data: { values: ours },
        mark: { type: 'point', filled: true, size: 70, opacity: 1 },
        encoding: { ...place, x: x('mean'), color: series(names), shape: series(names) },
      },
      {
        data: { values: published },
        mark: { type: 'point', shape: 'diamond', size: 90, strokeWidth: 1.5, opacity: 1 },
        encoding: {
          ...place,
          x: x('value'),
          stroke: {
            field: 'mark',
            scale: { range: ['#111'] },
            legend: published.length > 0 ? { symbolType: 'diamond' } : null,
          },
        },
      },
    ],
  } as Chart;
}

export interface Cloud {
  series: string;
  points: { x: number; y: number }[];
  slope: number;
  /** The fitted line goes through the mean of all points, of which `points` may be a sample. */
  centre: { x: number; y: number };
}

/** Log-probabilities after a record against those before, with the fitted lines and the line of no change. */
export function scatter(clouds: Cloud[], titles: [x: string, y: string]): Chart {
  const points = clouds.flatMap((cloud) => cloud.points.map((point) => ({ ...point, series: cloud.series })));
  const ends = [Math.min(...points.map(({ x }) => x)), Math.max(...points.map(({ x }) => x))];
  const fits = clouds.flatMap(({ series: name, slope, centre }) =>
    ends.map((x) => ({ series: name, x, y: centre.y + slope * (x - centre.x) })),
  );
  const axes = { x: field('x', { title: titles[0] }), y: field('y', { title: titles[1] }) };
  const color = series(clouds.map((cloud) => cloud.series));
  return {
    config,
    width: WIDTH,
    height: 320,
    layer: [
      {
        data: { values: [ends[0], 0].map((x) => ({ x, y: x })) },
        mark: { type: 'line', color: '#777', strokeDash: [4, 4], strokeWidth: 1 },
        encoding: axes,
      },
      {
        data: { values: points },
        mark: { type: 'point', filled: true, size: 18, opacity: 0.4, aria: false },
        encoding: { ...axes, color, shape: color },
      },
      { data: { values: fits }, mark: { type: 'line', strokeWidth: 2.5 }, encoding: { ...axes, color } },
    ],
  } as Chart;
}

export interface CurveAxes {
  x: string;
  y: string;
  xDomain: [number, number];
  yDomain?: [number, number];
  /** Where a dashed line is drawn, such as at chance. */
  level?: number;
  /** Turns shares into percent. */
  scale?: number;
}

/** Means over a number that grows, with a band for each interval. */
export function curves(lines: { series: string; x: number; estimate?: Estimate }[], axes: CurveAxes): Chart {
  const { xDomain, yDomain, level, scale = 1 } = axes;
  const values = lines.flatMap(({ estimate, ...rest }) => (estimate ? [{ ...rest, ...drawn(estimate, scale) }] : []));
  const x = field('x', {
    title: axes.x,
    scale: { domain: xDomain, nice: false },
    axis: { tickMinStep: 1, format: 'd' },
  });
  const y = (name: string): object => field(name, { title: axes.y, ...(yDomain && { scale: { domain: yDomain } }) });
  const color = series(unique(values.map((value) => value.series)));
  return {
    config,
    width: WIDTH,
    height: 240,
    layer: [
      {
        data: { values: values.filter(({ low }) => low !== undefined) },
        mark: { type: 'area', opacity: 0.1 },
        encoding: { x, y: y('low'), y2: { field: 'high' }, color },
      },
      {
        data: { values: level === undefined ? [] : [{ level }] },
        mark: { type: 'rule', color: '#555', strokeDash: [4, 4] },
        encoding: { y: y('level') },
      },
      { data: { values }, mark: 'line', encoding: { x, y: y('mean'), color } },
      {
        data: { values },
        mark: { type: 'point', filled: true, size: 55, opacity: 1 },
        encoding: { x, y: y('mean'), color, shape: color },
      },
    ],
  } as Chart;
}
