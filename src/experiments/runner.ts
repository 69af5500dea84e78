/** Does the missing keys of an experiment, one model at a time. */

import { cpus } from 'node:os';
import { wordingHash } from '../../transcripts/wording.ts';
import { InputError, NoReply, Refusal, TooLong } from '../core/errors.ts';
import type { ModelInfo } from '../core/events.ts';
import { RUNTIME_VERSION, VERSION } from '../core/version.ts';
import { type Model, modelWith, type ScoringModel } from '../models/model.ts';
import { knownAs, type RunPass } from '../store/manifest.ts';
import { type Keyed, type RefusedKey, RunFolder } from '../store/run-folder.ts';
import { checkAgreement, describeCheck } from './agreement.ts';
import type { Plan, Round, Work } from './plan.ts';
import { checkSameServedModel, heldToOneServedModel, type ServedNames, servedNamesIn } from './served.ts';
import { type RemainingJob, remainingJobs, type Shard, writePlan } from './shards.ts';
import { runAll } from './workers.ts';

/** A server that refuses so many requests and has answered none is refusing the settings, not the keys. */
const REFUSALS_AT_THE_START = 20;

export interface RunHooks {
  invocation?: RunPass['invocation'];
  /** The same model on the CPU, to check a GPU against. */
  loadOnCpu(): Promise<ScoringModel>;
  /** Progress starts again from 0 in each round. */
  onRound?(title: string): void;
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
  private readonly served: ServedNames;
  /** Two names can load one model, whose keys must still be written once. */
  private readonly finished = new Set<string>();

  constructor(
    readonly plan: Plan,
    readonly path: string,
    private readonly shard?: Shard,
  ) {
    this.folder = new RunFolder(path, plan);
    try {
      this.earlier = [...this.folder.manifest.history];
      this.served = servedNamesIn(path, this.folder.manifest);
      this.work = plan.open(path);
    } catch (error) {
      this.folder.close();
      throw error;
    }
  }

  /** A shard lists its keys before any model loads, so that a merge misses them even if none ever does. */
  listKeys(models: ModelInfo[]): void {
    if (!this.shard) return;
    for (const info of models) checkSameServedModel(this.earlier, info, this.folder.folder);
    this.folder.begin();
    for (const info of models) writePlan(this.folder.folder, this.plan, this.work, knownAs(this.earlier, info));
  }

  async complete(loaded: Model, hooks: RunHooks): Promise<void> {
    const { plan, folder } = this;
    checkSameServedModel(this.earlier, loaded.info, folder.folder);
    const model = modelWith(loaded, {
      info: knownAs(this.earlier, loaded.info),
      generate: heldToOneServedModel(loaded, this.served, folder.folder),
    });
    const identity = `${model.info.model}@${model.info.revision}`;
    if (this.finished.has(identity)) return;
    this.finished.add(identity);
    plan.check(model);
    if ([...this.rounds(model)].every((round) => this.remaining(round).next().done)) {
      hooks.onNote?.(`Nothing is missing for ${model.info.model}.`);
      folder.finish(model.info.model);
      this.work.begin?.();
      return;
    }
    const pass = await this.start(model, hooks);
    try {
      for (const round of this.rounds(model)) await this.doRound(model, round, hooks);
    } finally {
      // Only now are the later rounds' keys known.
      if (this.work.rounds) this.listKeys([model.info]);
      pass.notices = this.noticesOf(model);
      folder.begin();
    }
    folder.finish(model.info.model);
  }

  private rounds({ info, can }: Model): Iterable<Round> {
    return this.work.rounds?.(info, can) ?? [{ together: this.plan.together, jobs: () => this.work.jobs(info) }];
  }

  private noticesOf(model: Model): string[] {
    return [...(this.plan.notices ?? []), ...(model.notices ?? [])];
  }

  /** Checks the engine, and records the command before any of its work. */
  private async start(model: Model, { invocation, loadOnCpu, onNote }: RunHooks): Promise<RunPass> {
    const { plan } = this;
    const checks = await checkAgreement(model, plan.samples(), loadOnCpu);
    for (const check of checks) onNote?.(`Checked ${check.format}: ${describeCheck(check)}`);
    const pass: RunPass = {
      ...model.info,
      started: new Date().toISOString(),
      settings: plan.settings,
      wordingHash: wordingHash(plan.wording),
      versions: { backfire: VERSION, node: process.versions.node, onnxruntime: RUNTIME_VERSION },
      hardware: hardware(),
      checks,
      shard: this.shard && `${this.shard.index}/${this.shard.count}`,
      invocation,
      notices: this.noticesOf(model),
    };
    this.folder.start(pass);
    this.work.begin?.();
    return pass;
  }

  private async doRound(model: Model, round: Round, { onProgress, onRound }: RunHooks): Promise<void> {
    const { plan, folder } = this;
    let total = 0;
    for (const { missing } of this.remaining(round)) total += missing.size;
    if (total === 0) return;
    let done = 0;
    let left = total;
    let answered = this.hasRecords(round);
    let firstRefusal: string | undefined;
    let refusedOutright = 0;

    const save = (records: Keyed[], refused: RefusedKey[], open: Set<string>): void => {
      folder.append(records);
      folder.markRefused(refused);
      for (const { key } of [...records, ...refused]) open.delete(key);
      answered ||= records.length > 0;
      firstRefusal ??= refused[0] && `${refused[0].key}: ${refused[0].reason}`;
      done += records.length;
      left -= records.length + refused.length;
      onProgress?.(done, done + left);
    };

    const doJob = async ({ job, missing }: RemainingJob): Promise<void> => {
      const open = new Set(missing);
      try {
        for await (const { records, refused = [] } of job.run(model, missing)) save(records, refused, open);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        save(
          [],
          [...open].map((key) => ({ key, reason: error.message })),
          open,
        );
        if (!answered && !(error instanceof TooLong) && ++refusedOutright >= REFUSALS_AT_THE_START) throw error;
      }
      folder.markVoid([...open]);
      left -= open.size;
    };

    if (round.title) onRound?.(round.title);
    onProgress?.(0, total);
    const lost = await runAll(this.refusedLast(round), model.concurrency ?? round.together ?? 1, doJob);
    if (lost)
      throw new NoReply(
        `Missing for lack of a reply: ${left} of ${done + left} ${plan.unit}. The last failure: ${lost.message}`,
      );
    if (firstRefusal && !answered) throw new InputError(`Every key was refused. The first is ${firstRefusal}`);
  }

  private hasRecords(round: Round): boolean {
    for (const { keys } of round.jobs()) if (keys.some((key) => this.folder.done.has(key))) return true;
    return false;
  }

  /** A refused key is tried again, since a server may have been given more room, but never at the cost of a new one. */
  private *refusedLast(round: Round): Generator<RemainingJob> {
    const again: RemainingJob[] = [];
    for (const each of this.remaining(round)) {
      if ([...each.missing].every((key) => this.folder.refused.has(key))) again.push(each);
      else yield each;
    }
    yield* again;
  }

  close(): void {
    this.work.close?.();
    this.folder.close();
  }

  private remaining(round: Round): Generator<RemainingJob> {
    return remainingJobs(round.jobs(), this.folder.done, this.shard);
  }
}
