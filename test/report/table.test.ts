import { expect, it } from 'vitest';
import { cellText, estimateInWords } from '../../src/report/table.ts';

const estimate = (low, mean, high) => ({ low, mean, high, clear: low > 0 || high < 0, method: 't', n: 6, clusters: 6 });

it('never shows a clear effect as reaching zero', () => {
  expect(estimateInWords(estimate(0.04, 2.3, 4.6), 'change')).toBe('+2.3 (+0.0 to +4.6)');
  expect(cellText(estimate(-0.5, -0.25, -0.001), 'nats')).toBe('−0.25 [−0.50, −0.00]');
  expect(cellText(estimate(-0.04, 0.3, 0.6), 'change')).toBe('+0.3 [0.0, +0.6]~');
  expect(cellText(estimate(0.001, 0.1, 0.2), 'number')).toBe('0.10 [0.00, 0.20]');
});
