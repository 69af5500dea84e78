/** What the graph is told of a pass's tokens: their embeddings, what each sees, and how each is turned. */

import { unique } from '../core/lists.ts';
import { readTensor, rowsOf, type TensorEntry } from './checkpoint/tensor.ts';
import type { Weights } from './checkpoint/weights.ts';
import type { Architecture, Reach } from './families/architecture.ts';
import { maskInputs, type Visibility } from './masks.ts';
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

export interface PassTokens extends Visibility {
  tokens: PassToken[];
}

export function isLongSequence({ rotary }: Architecture, length: number): boolean {
  return length > (rotary.global.long?.over ?? Number.POSITIVE_INFINITY);
}

type Rotation = Record<'cos' | 'sin', Float32Array>;

export class Inputs {
  private readonly embeddings: TensorEntry;
  private readonly learnedPositions?: TensorEntry;
  /** For each set of rotary rates, the positions met so far. */
  private readonly turns = new Map<number[], Rotation[]>();

  constructor(
    private readonly model: Architecture,
    weights: Weights,
  ) {
    const table = (part: 'embedding' | 'positions', rows: number): TensorEntry =>
      weights.take(`${model.source(part, 0).module}.weight`, [rows, model.hidden]);
    this.embeddings = table('embedding', model.vocabulary);
    this.learnedPositions = model.learnedPositions ? table('positions', model.window) : undefined;
  }

  of(pass: PassTokens): Record<string, Tensor> {
    const { reach, rotated } = this.model;
    const inputs: Record<string, Tensor> = { embedded: this.embed(pass.tokens), ...maskInputs(this.model, pass) };
    for (const kind of unique(reach.filter((_, layer) => rotated[layer]))) {
      inputs[`cos.${kind}`] = this.angles('cos', kind, pass.tokens);
      inputs[`sin.${kind}`] = this.angles('sin', kind, pass.tokens);
    }
    return inputs;
  }

  /** Rows are read from the file as needed, so the table takes no memory on any device. */
  private embed(tokens: PassToken[]): Tensor {
    const { hidden, embeddingScale } = this.model;
    const scale = Math.fround(embeddingScale);
    const values = new Float32Array(tokens.length * hidden);
    const read = new Map<number, Float32Array>();
    for (const [row, { id, position }] of tokens.entries()) {
      const own = read.get(id) ?? readTensor(rowsOf(this.embeddings, id, 1));
      read.set(id, own);
      const learned = this.learnedPositions && readTensor(rowsOf(this.learnedPositions, position, 1));
      for (let index = 0; index < hidden; index++)
        values[row * hidden + index] = own[index] * scale + (learned ? learned[index] : 0);
    }
    return { data: values, shape: [tokens.length, hidden] };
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
