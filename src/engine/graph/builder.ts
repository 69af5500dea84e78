/** Writes ONNX graphs. Knows the file format and nothing about transformers. */
import { dirname, isAbsolute, relative, sep } from 'node:path';
import onnxProto, { type onnx as Schema } from 'onnx-proto';
import { InputError } from '../../core/errors.ts';
import { unique } from '../../core/lists.ts';
import { bytesOf, type TensorEntry } from '../checkpoint/tensor.ts';

const { onnx } = onnxProto;
const { AttributeType } = onnx.AttributeProto;

const elementTypes = {
  float32: onnx.TensorProto.DataType.FLOAT,
  int32: onnx.TensorProto.DataType.INT32,
  int64: onnx.TensorProto.DataType.INT64,
} as const;

type ElementType = keyof typeof elementTypes;
type Attribute = number | number[] | string | { float: number };
type Attributes = Record<string, Attribute>;

/** The name of a tensor in the graph. */
export type Value = string;

const storedTypes: Record<string, number> = {
  F32: onnx.TensorProto.DataType.FLOAT,
  F16: onnx.TensorProto.DataType.FLOAT16,
  BF16: onnx.TensorProto.DataType.BFLOAT16,
};

export interface EncodedGraph {
  bytes: Uint8Array;
  /** The paths of the graph's weights start from here. */
  weightsFolder: string;
}

/** The deepest folder that holds all the files. */
function folderHolding(paths: string[]): string {
  let folder = dirname(paths[0]);
  for (const path of paths) {
    if (isAbsolute(relative(folder, path))) throw new InputError(`${path} must be on the same drive as ${folder}.`);
    while (relative(folder, path).startsWith(`..${sep}`)) folder = dirname(folder);
  }
  return folder;
}

function attribute([name, value]: [string, Attribute]): Schema.IAttributeProto {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: value };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

function external(name: string, entry: TensorEntry, folder: string): Schema.ITensorProto {
  const place = { location: relative(folder, entry.path), offset: entry.offset, length: bytesOf(entry) };
  return {
    name,
    dataType: storedTypes[entry.dtype],
    dims: entry.shape,
    dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
    externalData: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })),
  };
}

export class GraphBuilder {
  private readonly nodes: Schema.INodeProto[] = [];
  private readonly inputs = new Map<string, Schema.IValueInfoProto>();
  private readonly renamed = new Map<Value, string>();
  private readonly outputs: Schema.IValueInfoProto[] = [];
  private readonly initializers = new Map<string, Schema.ITensorProto>();
  private readonly weights: TensorEntry[] = [];

  /** Declares an input on first use. A string in the shape names a size that varies. */
  input(name: string, type: ElementType, shape: (number | string)[]): Value {
    const dim = shape.map((size) => (typeof size === 'string' ? { dimParam: size } : { dimValue: size }));
    this.inputs.set(name, { name, type: { tensorType: { elemType: elementTypes[type], shape: { dim } } } });
    return name;
  }

  /** The value itself takes the name when the graph is encoded, which saves an operator and a copy. */
  output(name: string, value: Value): void {
    this.renamed.set(value, name);
    this.outputs.push({ name, type: { tensorType: { elemType: elementTypes.float32 } } });
  }

  ints(values: number[]): Value {
    return this.initializer({
      name: `ints(${values})`,
      dataType: elementTypes.int64,
      dims: [values.length],
      int64Data: values,
    });
  }

  float(value: number): Value {
    return this.initializer({ name: `float(${value})`, dataType: elementTypes.float32, floatData: [value] });
  }

  /** The numbers from 0 up to `count`, as floats. */
  countUp(count: number): Value {
    const rawData = new Uint8Array(Float32Array.from({ length: count }, (_, index) => index).buffer);
    return this.initializer({ name: `countUp(${count})`, dataType: elementTypes.float32, dims: [count], rawData });
  }

  /** A tensor that stays in its file, as float32. Widening bfloat16 or float16 loses nothing. */
  stored(entry: TensorEntry): Value {
    const name = `weight.${this.weights.push(entry) - 1}`;
    return entry.dtype === 'F32' ? name : this.asFloats(name);
  }

  asFloats(value: Value): Value {
    return this.op('Cast', [value], { to: elementTypes.float32 });
  }

  /** Leaves out a product with 1. */
  scale(value: Value, factor: number): Value {
    return factor === 1 ? value : this.op('Mul', [value, this.float(factor)]);
  }

  softCap(value: Value, cap: number | undefined): Value {
    return cap ? this.scale(this.op('Tanh', [this.op('Div', [value, this.float(cap)])]), cap) : value;
  }

  concat(values: Value[], axis: number): Value {
    return values.length === 1 ? values[0] : this.op('Concat', values, { axis });
  }

  /** An operator with one result. `ms.Name` is one of ONNX Runtime's own (com.microsoft). */
  op(type: string, inputs: Value[], attributes: Attributes = {}): Value {
    return this.ops(1, type, inputs, attributes)[0];
  }

  ops(results: number, type: string, input: Value[], attributes: Attributes = {}): Value[] {
    const opType = type.replace(/^ms\./, '');
    const name = `${opType}_${this.nodes.length}`;
    const output = Array.from({ length: results }, (_, index) => `${name}:${index}`);
    const domain = opType === type ? '' : 'com.microsoft';
    this.nodes.push({ name, opType, domain, input, output, attribute: Object.entries(attributes).map(attribute) });
    return output;
  }

  reshape(value: Value, shape: number[]): Value {
    return this.op('Reshape', [value, this.ints(shape)]);
  }

  encode(opset: number): EncodedGraph {
    const weightsFolder = folderHolding(unique(this.weights.map(({ path }) => path)));
    const weights = this.weights.map((entry, index) => external(`weight.${index}`, entry, weightsFolder));
    const final = (values?: Value[] | null): Value[] | undefined =>
      values?.map((value) => this.renamed.get(value) ?? value);
    // The runtime works back from the outputs, and of a node's operands computes the one listed last first. Listed
    // first, each cast runs just before its product. Otherwise all would run at the start, and hold 4 bytes a weight.
    const widens = ({ opType }: Schema.INodeProto): number => Number(opType === 'Cast');
    const castsFirst = this.nodes.toSorted((a, b) => widens(b) - widens(a));
    const bytes = onnx.ModelProto.encode({
      irVersion: 9,
      opsetImport: [
        { domain: '', version: opset },
        { domain: 'com.microsoft', version: 1 },
      ],
      graph: {
        name: 'backfire',
        node: castsFirst.map((node) => ({ ...node, input: final(node.input), output: final(node.output) })),
        input: [...this.inputs.values()],
        output: this.outputs,
        initializer: [...this.initializers.values(), ...weights],
      },
    }).finish();
    return { bytes, weightsFolder };
  }

  private initializer(tensor: Schema.ITensorProto & { name: string }): Value {
    this.initializers.set(tensor.name, tensor);
    return tensor.name;
  }
}
