/** Does the missing keys of an experiment, one model at a time. */
import { cpus } from 'node:os';
import { wordingHash } from '../../transcripts/wording.ts';
import type { ModelInfo } from '../core/events.ts';
import { RUNTIME_VERSION, VERSION } from '../core/version.ts';
import type { Model, ScoringModel } from '../models/model.ts';
import { NoReply } from '../models/remote/meter.ts';
import { knownAs, type RunPass, readManifest } from '../store/manifest.ts';
import { RunFolder } from '../store/run-folder.ts';
import { checkAgreement } from './agreement.ts';
import type { Experiment, Work } from './experiment.ts';
import { remainingJobs, type Shard, writePlan } from './shards.ts';
import { runAll } from './workers.ts';

export interface RunHooks {
  /** The same model on the CPU, to check a GPU against. */
  loadOnCpu(): Promise<ScoringModel>;
  onProgress?(done: number, total: number): void;
  onNote?(text: string): void;
}

export function hardware(): string {
  return `${cpus()[0]?.model.trim() ?? 'unknown CPU'}, ${cpus().length} cores, ${process.platform} ${process.arch}`;
}

export class Run {
  private readonly folder: RunFolder;
  private readonly work: Work;
  private readonly earlier: RunPass[];
  /** Two names can load one model, whose keys must still be written once. */
  private readonly finished = new Set<string>();

  constructor(
    readonly experiment: Experiment,
    path: string,
    private readonly shard?: Shard,
  ) {
    this.folder = new RunFolder(path, experiment);
    try {
      this.earlier = readManifest(path)?.history ?? [];
      this.work = experiment.open(path);
    } catch (error) {
      this.folder.close();
      throw error;
    }
  }

  /** A shard lists its keys before any model loads, so that a merge misses them even if none ever does. */
  plan(models: ModelInfo[]): void {
    if (!this.shard) return;
    this.folder.begin();
    for (const info of models) writePlan(this.folder.folder, this.experiment, this.work, knownAs(this.earlier, info));
  }

  async complete(loaded: Model, { loadOnCpu, onProgress, onNote }: RunHooks): Promise<void> {
    const model: Model = Object.create(loaded, { info: { value: knownAs(this.earlier, loaded.info) } });
    const { experiment, folder, work } = this;
    const identity = `${model.info.model}@${model.info.revision}`;
    if (this.finished.has(identity)) return;
    this.finished.add(identity);
    experiment.check(model);
    let total = 0;
    for (const { missing } of this.remaining(model)) total += missing.size;
    if (total === 0) {
      onNote?.(`Nothing is missing for ${model.info.model}.`);
      folder.finish(model.info.model);
      return;
    }
    const checks = await checkAgreement(model, experiment.samples(), loadOnCpu);
    for (const { format, cached, cpu } of checks) {
      onNote?.(
        `Checked ${format}: cached against uncached ${cached.toExponential(1)}${cpu === undefined ? '' : `, against the CPU ${cpu.toExponential(1)}`} nats`,
      );
    }
    folder.start({
      ...model.info,
      started: new Date().toISOString(),
      settings: experiment.settings,
      wordingHash: wordingHash(experiment.wording),
      versions: { backfire: VERSION, node: process.versions.node, onnxruntime: RUNTIME_VERSION },
      hardware: hardware(),
      checks,
      shard: this.shard && `${this.shard.index}/${this.shard.count}`,
    });
    work.begin?.();
    let done = 0;
    onProgress?.(done, total);
    const lost = await runAll(
      this.remaining(model),
      model.concurrency ?? experiment.together ?? 1,
      async ({ job, missing }) => {
        const unanswered = new Set(missing);
        for await (const records of job.run(model, missing)) {
          folder.append(records);
          for (const { key } of records) unanswered.delete(key);
          done += records.length;
          onProgress?.(done, total);
        }
        folder.markVoid([...unanswered]);
        total -= unanswered.size;
      },
    );
    if (lost)
      throw new NoReply(
        `Missing for lack of a reply: ${total - done} of ${total} ${experiment.unit}. The last failure: ${lost.message}`,
      );
    folder.finish(model.info.model);
  }

  close(): void {
    this.work.close?.();
    this.folder.close();
  }

  private remaining(model: Model): ReturnType<typeof remainingJobs> {
    return remainingJobs(this.work, model.info, this.folder.done, this.shard);
  }
}
