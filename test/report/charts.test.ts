import { expect, it } from 'vitest';
import { intervals } from '../../src/report/page/charts.ts';
import { drawChart } from '../../src/report/page/draw.ts';

it.each([
  [0, 100, '60'],
  [-60, -20, '−40'],
  [0, 0.05, '0.02'],
])('labels an axis from %d to %d in plain numbers', async (low, high, tick) => {
  const svg = await drawChart(
    intervals([{ label: 'a', series: 'G', unit: 'nats', estimate: { mean: low, low, high } }], 'nats'),
  );
  expect([...svg.matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text)).toContain(tick);
});
