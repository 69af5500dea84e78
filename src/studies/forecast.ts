/** A study's dry run: records, downloads and a rough time. It asks the Hub for sizes, and downloads nothing. */
import { messageOf } from '../core/errors.ts';
import { sum } from '../core/lists.ts';
import { plural } from '../core/text.ts';
import { backendOf } from '../models/backends.ts';
import { threadsFor } from '../models/threads.ts';
import { duration, megabytes } from '../report/progress.ts';
import { textTable } from '../report/text-table.ts';
import { modelsIn, type PlannedPart } from './plan.ts';

/** What one core of a recent CPU does in a probe. */
const FLOPS_A_THREAD = 70e9;

interface Forecast {
  model: string;
  records: number;
  download?: number;
  seconds?: number;
  note?: string;
}

/** It gives the forecast as a value for JSON, and as text. */
export async function forecast(parts: PlannedPart[], threads = threadsFor()): Promise<{ json: object; text: string }> {
  const sizes = parts.map(({ plan }) => plan.size());
  const models = await Promise.all(
    modelsIn(parts).map(async (model): Promise<Forecast> => {
      const own = sizes.filter((_, index) => parts[index].models.includes(model));
      const records = sum(own.map((size) => size.records));
      const { size: sizeOf } = backendOf(model);
      if (!sizeOf) return { model, records, note: "at the server's pace" };
      try {
        const { download, parameters } = await sizeOf(model);
        return {
          model,
          records,
          download,
          seconds: (2 * parameters * sum(own.map(({ tokens }) => tokens))) / (threads * FLOPS_A_THREAD),
        };
      } catch (error) {
        return { model, records: 0, note: `would be skipped: ${messageOf(error)}` };
      }
    }),
  );
  const total = (field: 'records' | 'download' | 'seconds'): number => sum(models.map((each) => each[field] ?? 0));
  const all = { model: 'in all', records: total('records'), download: total('download'), seconds: total('seconds') };
  const json = {
    parts: parts.map((part, index) => ({ name: part.name, models: part.models, ...sizes[index] })),
    models,
    total: all,
  };
  const rows = [...models, all].map(({ model, records, download, seconds }) => [
    model,
    records.toLocaleString('en'),
    download === undefined ? '' : download > 0 ? megabytes(download) : 'none',
    seconds === undefined ? '' : duration(seconds),
  ]);
  const lines = [
    ...parts.flatMap(({ name, plan, models: own }) => [
      `${name}, on ${plural(own.length, 'model')}`,
      ...plan.describe().map((line) => `  ${line}`),
    ]),
    '',
    textTable([['model', 'records', 'download', 'rough time'], ...rows], 1),
    '',
    `Times are for a fresh start on ${plural(threads, 'CPU thread')}, and may be off by a factor of two or three.`,
    ...models.flatMap(({ model, note }) => (note ? [`${model} ${note}`] : [])),
  ];
  return { json, text: lines.join('\n') };
}
