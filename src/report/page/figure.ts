import type { Estimate } from '../../stats/estimate.ts';
import { estimateInWords, type Unit } from '../table.ts';
import type { Chart } from './charts.ts';

export interface Figure {
  /** The id of the table that it draws. */
  table: string;
  caption: string;
  chart: Chart;
  /** Rows of what is measured, our figure and the published one. */
  beside?: string[][];
}

export function besidePublished(what: string, ours: Estimate | undefined, unit: Unit, published: string): string[] {
  return [what, ours ? estimateInWords(ours, unit) : 'not measured', published];
}
