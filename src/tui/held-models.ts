/** The models that the arena holds: those of one episode. */
import { InputError } from '../core/errors.ts';
import type { ModelInfo } from '../core/events.ts';
import type { Progress } from '../models/load.ts';
import type { Model } from '../models/model.ts';
import type { Loading } from './state/state.ts';

export type Loader = (name: string, onProgress: (progress: Progress) => void, signal: AbortSignal) => Promise<Model>;

interface Held {
  model: Promise<Model>;
  abort: AbortController;
  ready?: Model;
}

/** A folder's files can change under its name. */
function checkSameRevision({ info }: Model, recorded: ModelInfo): void {
  if (info.revision === recorded.revision) return;
  const [was, is] = [recorded, info].map(({ revision }) => revision.slice(0, 8));
  throw new InputError(`${recorded.model} has changed since this recording: it was revision ${was}, and is now ${is}.`);
}

export class HeldModels {
  private readonly held = new Map<string, Held>();
  private loadingName?: string;

  constructor(
    private readonly load: Loader,
    private readonly onLoading: (loading?: Loading) => void,
  ) {}

  /** Loads these, and closes any other that is held. */
  async only(wanted: (string | ModelInfo)[]): Promise<Model[]> {
    const names = wanted.map((each) => this.nameFor(each));
    for (const name of this.held.keys()) if (!names.includes(name)) this.release(name);
    const models: Model[] = [];
    for (const each of wanted) models.push(await this.get(each));
    return models;
  }

  /** Loads one beside those that are held. */
  async get(wanted: string | ModelInfo): Promise<Model> {
    const name = this.nameFor(wanted);
    const model = await (this.held.get(name) ?? this.begin(name)).model;
    if (typeof wanted !== 'string') checkSameRevision(model, wanted);
    return model;
  }

  close(): void {
    for (const name of this.held.keys()) this.release(name);
  }

  /** For a recording's model: the name that gives that very model, at its revision. */
  private nameFor(wanted: string | ModelInfo): string {
    if (typeof wanted === 'string') return wanted;
    const { model, revision } = wanted;
    for (const [name, { ready }] of this.held)
      if (ready?.info.model === model && ready.info.revision === revision) return name;
    // An adapter's revision is its own commit, then its base's.
    const commit = /^[0-9a-f]{40}(?=\+|$)/.exec(revision)?.[0];
    return commit ? `${model}@${commit}` : model;
  }

  private begin(name: string): Held {
    const abort = new AbortController();
    const onProgress = (progress: Progress): void => {
      if (this.loadingName === name) this.onLoading({ name, progress });
    };
    const held: Held = { abort, model: this.load(name, onProgress, abort.signal) };
    this.held.set(name, held);
    this.loadingName = name;
    this.onLoading({ name });
    held.model.then(
      (model) => {
        held.ready = model;
        if (this.held.get(name) === held) this.endLoading(name);
      },
      () => this.held.get(name) === held && this.release(name),
    );
    return held;
  }

  private endLoading(name: string): void {
    if (this.loadingName !== name) return;
    this.loadingName = undefined;
    this.onLoading(undefined);
  }

  private release(name: string): void {
    const held = this.held.get(name);
    held?.abort.abort();
    held?.model.then(
      (model) => model.close(),
      () => {},
    );
    this.held.delete(name);
    this.endLoading(name);
  }
}
