/** Progress in words, for the terminal's screens and for standard error alike. */
import type { Progress } from '../models/load.ts';

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function megabytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

export function describeLoading({ stage, done, total }: Progress): string {
  return stage === 'download' ? `Downloading ${megabytes(done)} of ${megabytes(total)}` : 'Loading';
}
