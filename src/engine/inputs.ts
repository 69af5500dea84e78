/** What the graph is told of a pass's tokens: their embeddings, what each sees, and how each is turned. */

import { unique } from '../core/lists.ts';
import { readTensor, rowsOf, type TensorEntry } from './checkpoint/tensor.ts';
import type { Weights } from './checkpoint/weights.ts';
import type { Architecture, Reach, Table } from './families/architecture.ts';
import { maskInputs, type Visibility } from './masks.ts';
import { type Ancestry, mixerInputs } from './mixer-inputs.ts';
import type { HiddenTokens } from './protocol.ts';
import type { Tensor } from './runtime/session.ts';

export interface PassToken {
  id: number;
  position: number;
  /** Whether it belongs to a sequence that takes LongRoPE's rates for long ones. */
  inLongSequence: boolean;
  /** What it does not see, though that comes before it. */
  hidden?: HiddenTokens[];
}

export interface PassTokens extends Visibility, Ancestry {
  tokens: PassToken[];
}

export function isLongSequence({ rotary }: Architecture, length: number): boolean {
  return length > (rotary.global.long?.over ?? Number.POSITIVE_INFINITY);
}

type Rotation = Record<'cos' | 'sin', Float32Array>;

/** Rows are read from the file as needed, so the table takes no memory on any device. */
function embed(tokens: PassToken[], table: TensorEntry, factor: number, positions?: TensorEntry): Tensor {
  const [, width] = table.shape;
  const scale = Math.fround(factor);
  const values = new Float32Array(tokens.length * width);
  const read = new Map<number, Float32Array>();
  for (const [row, { id, position }] of tokens.entries()) {
    const own = read.get(id) ?? readTensor(rowsOf(table, id, 1));
    read.set(id, own);
    const learned = positions && readTensor(rowsOf(positions, position, 1));
    for (let index = 0; index < width; index++)
      values[row * width + index] = own[index] * scale + (learned ? learned[index] : 0);
  }
  return { data: values, shape: [tokens.length, width] };
}

export class Inputs {
  private readonly embeddings: TensorEntry;
  private readonly learnedPositions?: TensorEntry;
  private readonly layerEmbeddings?: TensorEntry;
  /** For each set of rotary rates, the positions met so far. */
  private readonly turns = new Map<number[], Rotation[]>();

  constructor(
    private readonly model: Architecture,
    weights: Weights,
  ) {
    const table = (part: Table, rows: number, width: number = model.hidden): TensorEntry =>
      weights.take(`${model.source(part, 0).module}.weight`, [rows, width]);
    this.embeddings = table('embedding', model.vocabulary);
    this.learnedPositions = model.learnedPositions ? table('positions', model.window) : undefined;
    if (model.layerEmbedding)
      this.layerEmbeddings = table('layer-embedding', model.vocabulary, model.layers * model.layerEmbedding);
  }

  of(pass: PassTokens): Record<string, Tensor> {
    const { reach, rotated, embeddingScale, layerEmbedding = 0, queryGrowth } = this.model;
    const { tokens } = pass;
    const inputs: Record<string, Tensor> = {
      embedded: embed(tokens, this.embeddings, embeddingScale, this.learnedPositions),
      ...maskInputs(this.model, pass),
      ...mixerInputs(this.model, pass, tokens.length),
    };
    if (this.layerEmbeddings) inputs.layerEmbedded = embed(tokens, this.layerEmbeddings, Math.sqrt(layerEmbedding));
    if (queryGrowth) {
      const { rate, every } = queryGrowth;
      const data = Float32Array.from(tokens, ({ position }) => 1 + rate * Math.log(1 + Math.floor(position / every)));
      inputs.queryGrowth = { data, shape: [tokens.length, 1] };
    }
    for (const kind of unique(reach.filter((_, layer) => rotated[layer]))) {
      inputs[`cos.${kind}`] = this.angles('cos', kind, tokens);
      inputs[`sin.${kind}`] = this.angles('sin', kind, tokens);
    }
    return inputs;
  }

  private angles(name: keyof Rotation, reach: Reach, tokens: PassToken[]): Tensor {
    const { rates, long, scale } = this.model.rotary[reach];
    const table = new Float32Array(tokens.length * rates.length);
    for (const [row, { position, inLongSequence }] of tokens.entries()) {
      const turn = this.turnAt(inLongSequence && long ? long.rates : rates, scale, position);
      table.set(turn[name], row * rates.length);
    }
    return { data: table, shape: [tokens.length, rates.length] };
  }

  private turnAt(rates: number[], scale: number, position: number): Rotation {
    const known = this.turns.get(rates) ?? [];
    this.turns.set(rates, known);
    if (!known[position]) {
      const angles = Float32Array.from(rates, (rate) => position * rate);
      known[position] = {
        cos: angles.map((angle) => scale * Math.cos(angle)),
        sin: angles.map((angle) => scale * Math.sin(angle)),
      };
    }
    return known[position];
  }
}
