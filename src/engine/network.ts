/** A loaded model: one forward pass at a time, with no memory of earlier ones. */
import { openSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import ort, { type InferenceSession, type Tensor } from 'onnxruntime-node';
import { RunError } from '../core/errors.ts';
import { range, unique } from '../core/lists.ts';
import type { Architecture } from './families/architecture.ts';
import { type CacheSite, cacheSiteOf, presentName } from './graph/attention.ts';
import { buildDecoder } from './graph/decoder.ts';
import type { Device, Row, Want } from './protocol.ts';
import { openSession } from './runtime.ts';
import { planWeights, type WeightPlan, weightName } from './weights/plan.ts';

/** Added to a hidden score. It is finite because shaders need not handle infinities. */
export const HIDDEN = -1e30;

export interface Pass {
  ids: number[];
  positions: number[];
  /** The position of each column: the past tokens, then the pass's own. */
  columns: number[];
  /** [tokens, columns]: 0 where a token sees the column, HIDDEN where not. */
  mask: Float32Array;
  /** `at` is an index into `ids`. */
  wants: Want[];
  past: Record<string, Tensor>;
}

export interface PassResult {
  rows: Row[];
  /** For each plane of the cache. */
  present: Tensor[];
}

export function indices(values: number[]): Tensor {
  return new ort.Tensor('int32', Int32Array.from(values), [values.length]);
}

/** No provider is handed an empty tensor: where nothing is wanted, the first entry is, and is ignored. */
function someIndices(values: number[]): Tensor {
  return indices(values.length > 0 ? values : [0]);
}

type Turn = Record<'cos' | 'sin', Float32Array>;

export class Network {
  /** For each set of rotary frequencies, the positions met so far. */
  private readonly turns = new Map<number[], Turn[]>();

  private constructor(
    readonly model: Architecture,
    readonly site: CacheSite,
    private readonly session: InferenceSession,
    private readonly plan: WeightPlan,
    private readonly weightsFile: number,
  ) {}

  /** `path` is a file of float32 weights, laid out as `planWeights` says. */
  static async open(model: Architecture, path: string, device: Device, threads: number): Promise<Network> {
    const plan = planWeights(model);
    const site = cacheSiteOf(device);
    const session = await openSession(buildDecoder(model, plan, basename(path), device), {
      device,
      threads,
      weightsFolder: dirname(path),
      resident: site === 'device' ? range(2 * model.layers).map(presentName) : [],
    });
    return new Network(model, site, session, plan, openSync(path, 'r'));
  }

  async forward(pass: Pass): Promise<PassResult> {
    const { vocabulary, layers } = this.model;
    const { wants } = pass;
    const k = Math.min(vocabulary, Math.max(1, ...wants.map(({ top = 1 }) => top)));
    const outputs = await this.session.run({
      ...pass.past,
      ...this.positionInputs(pass),
      embedded: this.embed(pass),
      rows: someIndices(wants.map(({ at }) => at)),
      picks: someIndices(wants.flatMap(({ ids = [] }, row) => ids.map((id) => row * vocabulary + id))),
      fullRows: someIndices(wants.flatMap(({ full }, row) => (full ? [row] : []))),
      k: new ort.Tensor('int64', [k], [1]),
    });
    const [topLogprobs, picked, full] = ['top.logprobs', 'picked', 'full'].map(
      (name) => outputs[name].data as Float32Array,
    );
    if (!topLogprobs.every(Number.isFinite) || !picked.every(Number.isFinite)) {
      throw new RunError('The model gave scores that are not finite numbers. Its weights may be damaged.');
    }
    const topIds = outputs['top.ids'].data as BigInt64Array;
    let [nextPick, nextFull] = [0, 0];
    const rows = wants.map((want, row) => ({
      logprobs: (want.ids ?? []).map(() => picked[nextPick++]),
      top: range(Math.min(k, want.top ?? 1)).map((rank) => ({
        id: Number(topIds[row * k + rank]),
        logprob: topLogprobs[row * k + rank],
      })),
      full: want.full ? full.slice(nextFull * vocabulary, ++nextFull * vocabulary) : undefined,
    }));
    return { rows, present: range(2 * layers).map((plane) => outputs[presentName(plane)]) };
  }

  /** Rows are read from the file as needed, so a tied embedding is not held in memory a second time. */
  private lookUp(table: 'embedding' | 'positions', ids: number[]): Float32Array {
    const width = 4 * this.model.hidden;
    const { offset } = this.plan.get(weightName(table, 0, 'table')) as { offset: number };
    const bytes = new Uint8Array(ids.length * width);
    ids.forEach((id, index) => {
      readSync(this.weightsFile, bytes, index * width, width, offset + id * width);
    });
    return new Float32Array(bytes.buffer);
  }

  private embed({ ids, positions }: Pass): Tensor {
    const values = this.lookUp('embedding', ids);
    const learned = this.model.rotary ? undefined : this.lookUp('positions', positions);
    const scale = Math.fround(this.model.embeddingScale);
    for (let index = 0; index < values.length; index++) values[index] = values[index] * scale + (learned?.[index] ?? 0);
    return new ort.Tensor(values, [ids.length, this.model.hidden]);
  }

  private turnAt(rates: number[], position: number): Turn {
    const known = this.turns.get(rates) ?? [];
    this.turns.set(rates, known);
    if (!known[position]) {
      const angles = Float32Array.from(rates, (rate) => position * rate);
      known[position] = { cos: angles.map(Math.cos), sin: angles.map(Math.sin) };
    }
    return known[position];
  }

  /** The mask and the rotary tables, for each reach that the model's layers have. */
  private positionInputs({ positions, columns, mask }: Pass): Record<string, Tensor> {
    const inputs: Record<string, Tensor> = {};
    const { slidingWindow, rotary } = this.model;
    for (const reach of unique(this.model.reach)) {
      const distance = (cell: number): number =>
        positions[Math.floor(cell / columns.length)] - columns[cell % columns.length];
      const seen =
        reach === 'global' ? mask : mask.map((open, cell) => (distance(cell) < slidingWindow ? open : HIDDEN));
      inputs[`mask.${reach}`] = new ort.Tensor(seen, [positions.length, columns.length]);
      if (!rotary) continue;
      const turns = positions.map((position) => this.turnAt(rotary[reach], position));
      for (const name of ['cos', 'sin'] as const) {
        const table = new Float32Array(positions.length * rotary[reach].length);
        for (const [row, turn] of turns.entries()) table.set(turn[name], row * turn[name].length);
        inputs[`${name}.${reach}`] = new ort.Tensor(table, [positions.length, rotary[reach].length]);
      }
    }
    return inputs;
  }
}
