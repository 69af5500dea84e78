/** The one model that the arena holds at a time. */
import type { ModelInfo } from '../../core/events.ts';
import type { Progress } from '../../models/load.ts';
import type { Model } from '../../models/model.ts';

export type Loader = (name: string, onProgress: (progress: Progress) => void, signal: AbortSignal) => Promise<Model>;

export interface Loading {
  name: string;
  progress?: Progress;
}

export class ModelSlot {
  loading?: Loading;
  private held?: { name: string; model: Promise<Model>; abort: AbortController; ready?: Model };

  constructor(
    private readonly load: Loader,
    private readonly onChange: () => void,
  ) {}

  /** Whether `get` would answer without closing the model that is held. */
  private holds(name: string): boolean {
    return this.held?.name === name;
  }

  /** The name that gives the very model which a recording names, at its revision. */
  nameFor({ model, revision }: ModelInfo): string {
    const { name = model, ready } = this.held ?? {};
    if (ready?.info.model === model && ready.info.revision === revision) return name;
    // An adapter's revision is its own commit, then its base's.
    const commit = /^[0-9a-f]{40}(?=\+|$)/.exec(revision)?.[0];
    return commit ? `${model}@${commit}` : model;
  }

  get(name: string): Promise<Model> {
    if (this.held && this.holds(name)) return this.held.model;
    this.close();
    const abort = new AbortController();
    const loading: Loading = { name };
    const onProgress = (progress: Progress): void => {
      loading.progress = progress;
      this.onChange();
    };
    const held: NonNullable<typeof this.held> = { name, abort, model: this.load(name, onProgress, abort.signal) };
    this.held = held;
    this.loading = loading;
    held.model
      .then(
        (model) => {
          held.ready = model;
        },
        () => this.held === held && this.close(),
      )
      .finally(() => {
        if (this.loading === loading) this.loading = undefined;
        this.onChange();
      });
    return held.model;
  }

  close(): void {
    this.held?.abort.abort();
    this.held?.model.then(
      (model) => model.close(),
      () => {},
    );
    this.held = undefined;
    this.loading = undefined;
  }
}
