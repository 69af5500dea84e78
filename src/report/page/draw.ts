import { parse, View } from 'vega';
import { compile } from 'vega-lite';
import type { Chart } from '../table.ts';

export function drawChart(chart: Chart): Promise<string> {
  return new View(parse(compile(chart).spec), { renderer: 'none' }).toSVG();
}
