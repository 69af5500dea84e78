/** A loaded model: one forward pass at a time, with no memory of earlier ones. */

import { RunError } from '../core/errors.ts';
import { range } from '../core/lists.ts';
import type { Weights } from './checkpoint/weights.ts';
import { checkBuffers } from './devices/buffers.ts';
import type { Architecture } from './families/architecture.ts';
import { type Plane, planesOf, statePlanesOf } from './families/shapes.ts';
import { buildDecoder } from './graph/decoder.ts';
import { type CacheSite, cacheSiteOf, presentName } from './graph/past.ts';
import { Inputs, type PassTokens } from './inputs.ts';
import { type Distribution, type Placement, TOP, type Want } from './protocol.ts';
import { openSession } from './runtime/open.ts';
import { indices, type Operand, type Output, type Session, type Tensor } from './runtime/session.ts';

export interface Pass extends PassTokens {
  /** `at` is an index into `tokens`. */
  wants: Want[];
  past: Record<string, Operand>;
}

export interface PassResult {
  rows: Distribution[];
  /** For each plane of the cache. */
  present: Output[];
  /** For each plane of the recurrent layers' states. */
  states: Output[];
}

/** No provider is handed an empty tensor: where nothing is wanted, the first entry is, and is ignored. */
function someIndices(values: number[]): Tensor {
  return indices(values.length > 0 ? values : [0]);
}

export class Network {
  readonly site: CacheSite;

  private constructor(
    readonly model: Architecture,
    readonly placement: Placement,
    private readonly session: Session,
    private readonly inputs: Inputs,
  ) {
    this.site = cacheSiteOf(placement.device);
  }

  static async open(model: Architecture, weights: Weights, placement: Placement): Promise<Network> {
    const inputs = new Inputs(model, weights);
    const graph = buildDecoder(model, weights, placement);
    weights.checkAllTaken(model.family, model.unusedTensors);
    const resident = cacheSiteOf(placement.device) === 'device' ? planesOf(model).map(presentName) : [];
    return new Network(model, placement, await openSession(graph, { ...placement, resident }), inputs);
  }

  async forward(pass: Pass): Promise<PassResult> {
    const { vocabulary } = this.model;
    const { wants } = pass;
    if (this.placement.device === 'webgpu')
      checkBuffers(this.model, pass.tokens.length, pass.columns.length, wants.length);
    const outputs = await this.session.run({
      ...pass.past,
      ...this.inputs.of(pass),
      rows: someIndices(wants.map(({ at }) => at)),
      picks: someIndices(wants.flatMap(({ ids = [] }, row) => ids.map((id) => row * vocabulary + id))),
      fullRows: someIndices(wants.flatMap(({ full }, row) => (full ? [row] : []))),
    });
    const [topLogprobs, topIds, picked, full] = ['top.logprobs', 'top.ids', 'picked', 'full'].map(
      (name) => outputs[name] as Float32Array,
    );
    if (!topLogprobs.every(Number.isFinite) || !picked.every(Number.isFinite)) {
      throw new RunError('The model gave scores that are not finite numbers. Its weights may be damaged.');
    }
    let nextPick = 0;
    let nextFull = 0;
    const takeFullRow = (): Float32Array => {
      const start = nextFull * vocabulary;
      nextFull++;
      return full.slice(start, start + vocabulary);
    };
    const rows = wants.map((want, row) => ({
      logprobs: (want.ids ?? []).map(() => picked[nextPick++]),
      top: range(TOP).map((rank) => ({ id: topIds[row * TOP + rank], logprob: topLogprobs[row * TOP + rank] })),
      full: want.full ? takeFullRow() : undefined,
    }));
    const outputOf = (plane: Plane): Output => outputs[presentName(plane)];
    return { rows, present: planesOf(this.model).map(outputOf), states: statePlanesOf(this.model).map(outputOf) };
  }

  close(): Promise<void> {
    return this.session.close();
  }
}
