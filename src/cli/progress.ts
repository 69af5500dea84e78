/** How a batch command shows its progress: a live view on a terminal, and lines anywhere else. */
import { relative } from 'node:path';
import { InputError } from '../core/errors.ts';
import { realPath } from '../core/paths.ts';
import { plural } from '../core/text.ts';
import type { Run } from '../experiments/runner.ts';
import { runsIn } from '../experiments/runs.ts';
import { experimentOf } from '../experiments/summary.ts';
import { loadScoringModel } from '../models/backends.ts';
import type { LoadOptions } from '../models/load.ts';
import type { Model, ScoringModel } from '../models/model.ts';
import { duration } from '../report/progress.ts';
import type { BatchScreen } from '../tui/batch/show.tsx';
import type { ViewOptions } from './arena.ts';
import { type ModelFlags, modelFlagsIn } from './model-options.ts';
import { divertNotes, isInteractive, ProgressLine, tell } from './output.ts';
import type { PluginOptions } from './plugin-options.ts';

/** Runs `work` under the live view, where there is a terminal for one. */
export async function withLiveView(
  parts: { name: string; unit: string }[],
  { json, plain, ascii }: ViewOptions,
  work: (screen?: BatchScreen) => Promise<void>,
): Promise<void> {
  if (json || plain || !isInteractive() || !process.stderr.isTTY || parts.length === 0) return work();
  const screen = (await import('../tui/batch/show.tsx')).showBatch(parts, ascii);
  divertNotes(screen);
  try {
    await work(screen);
  } finally {
    divertNotes(undefined);
    screen.close();
  }
}

/** The estimate reads all the records, so it waits this many times as long as it took before it is made again. */
const WAIT_FOR_EACH_MS = 100;

function estimator(run: Run, model: Model, screen: BatchScreen): () => void {
  let dueAt = performance.now() + 2000;
  return () => {
    const started = performance.now();
    if (started < dueAt) return;
    try {
      const headline = experimentOf(run.plan).headline?.(runsIn(run.path), model.info.model);
      if (headline) screen.showEstimate(headline);
    } catch (error) {
      // The report at the end says what is wrong with the records. The run need not stop for it.
      if (!(error instanceof InputError)) throw error;
    }
    dueAt = performance.now() + Math.max(1000, WAIT_FOR_EACH_MS * (performance.now() - started));
  };
}

interface RunToComplete {
  run: Run;
  model: Model;
  /** As `--model` gave it, and the part's name in the live view. */
  name: string;
  part: string;
}

export async function completeWithProgress(
  { run, model, name, part }: RunToComplete,
  options: LoadOptions & ModelFlags & PluginOptions,
  screen?: BatchScreen,
): Promise<void> {
  const line = new ProgressLine();
  const { unit } = run.plan;
  const estimate = screen && estimator(run, model, screen);
  let started = 0;
  let summary = '';

  function endRound(): void {
    line.clear();
    if (summary) tell(summary);
    started = 0;
    summary = '';
  }
  function onRound(title: string): void {
    endRound();
    if (screen) screen.update({ round: title });
    else tell(title);
  }
  function onProgress(done: number, total: number): void {
    started ||= performance.now();
    const seconds = (performance.now() - started) / 1000;
    const rate = done / seconds;
    summary = `${plural(done, unit.slice(0, -1))} in ${duration(seconds)}`;
    screen?.update({ done, total, seconds });
    estimate?.();
    if (screen || done === 0) return;
    const left = duration((total - done) / rate);
    line.update(`${done} of ${total} ${unit}, ${rate.toFixed(rate < 1 ? 2 : 1)} a second, ${left} left`, done / total);
  }

  screen?.start(part);
  try {
    const loadOnCpu = (): Promise<ScoringModel> =>
      loadScoringModel(name, { ...options, device: 'cpu', cacheTokens: 0, longRun: false });
    const from = relative(realPath(run.path), process.cwd());
    const invocation = { from, model: name, plugins: options.plugin ?? [], flags: modelFlagsIn(options) };
    await run.complete(model, { invocation, loadOnCpu, onNote: tell, onRound, onProgress });
    screen?.update({ status: 'done', round: undefined });
  } catch (error) {
    screen?.update({ status: 'stopped', round: undefined });
    throw error;
  } finally {
    endRound();
  }
}
