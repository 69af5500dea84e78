/** Writes ONNX graphs. Knows the file format and nothing about transformers. */
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';
import { InputError } from '../../core/errors.ts';
import { unique } from '../../core/lists.ts';
import { bytesOf, readTensor, type TensorEntry } from '../checkpoint/tensor.ts';

type OnnxAttribute = MessageInitShape<typeof AttributeProtoSchema>;
type OnnxNode = MessageInitShape<typeof NodeProtoSchema>;
type OnnxTensor = MessageInitShape<typeof TensorProtoSchema>;
type OnnxValueInfo = MessageInitShape<typeof ValueInfoProtoSchema>;

const elementTypes = {
  float32: DataType.FLOAT,
  int32: DataType.INT32,
  int64: DataType.INT64,
} as const;

type ElementType = keyof typeof elementTypes;
type Attribute = number | number[] | string | { float: number };
type Attributes = Record<string, Attribute>;

/** The name of a tensor in the graph. */
export type Value = string;

const storedTypes: Record<string, number> = {
  F32: DataType.FLOAT,
  F16: DataType.FLOAT16,
  BF16: DataType.BFLOAT16,
};

const domains: Record<string, string> = { ms: 'com.microsoft', backfire: 'backfire' };

export interface EncodedGraph {
  bytes: Uint8Array;
  /** The paths of the graph's weights start from here. */
  weightsFolder: string;
  inputs: string[];
  outputs: string[];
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

function attribute([name, value]: [string, Attribute]): OnnxAttribute {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

function external(name: string, entry: TensorEntry, folder: string): OnnxTensor {
  const place = { location: relative(folder, entry.path), offset: entry.offset, length: bytesOf(entry) };
  return {
    name,
    dataType: storedTypes[entry.dtype],
    dims: entry.shape.map(BigInt),
    dataLocation: DataLocation.EXTERNAL,
    externalData: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })),
  };
}

function valueInfo(name: string, type: ElementType, shape?: (number | string)[]): OnnxValueInfo {
  const dim = shape?.map((size) =>
    typeof size === 'string'
      ? { value: { case: 'dimParam' as const, value: size } }
      : { value: { case: 'dimValue' as const, value: BigInt(size) } },
  );
  return {
    name,
    type: { value: { case: 'tensorType', value: { elemType: elementTypes[type], shape: dim && { dim } } } },
  };
}

export class GraphBuilder {
  private readonly nodes: OnnxNode[] = [];
  private readonly inputs = new Map<string, OnnxValueInfo>();
  private readonly renamed = new Map<Value, string>();
  private readonly outputs: OnnxValueInfo[] = [];
  private readonly initializers = new Map<string, OnnxTensor>();
  private readonly weights: TensorEntry[] = [];

  /** Declares an input on first use. A string in the shape names a size that varies. */
  input(name: string, type: ElementType, shape: (number | string)[]): Value {
    this.inputs.set(name, valueInfo(name, type, shape));
    return name;
  }

  /** The value itself takes the name when the graph is encoded, which saves an operator and a copy. */
  output(name: string, value: Value): void {
    this.renamed.set(value, name);
    this.outputs.push(valueInfo(name, 'float32'));
  }

  ints(values: number[]): Value {
    return this.initializer({
      name: `ints(${values})`,
      dataType: elementTypes.int64,
      dims: [BigInt(values.length)],
      int64Data: values.map(BigInt),
    });
  }

  float(value: number): Value {
    return this.initializer({ name: `float(${value})`, dataType: elementTypes.float32, floatData: [value] });
  }

  /** The numbers from 0 up to `count`, as floats. */
  countUp(count: number): Value {
    const values = Float32Array.from({ length: count }, (_, index) => index);
    return this.floats(`countUp(${count})`, values);
  }

  filled(count: number, value: number): Value {
    return this.floats(`filled(${count},${value})`, new Float32Array(count).fill(value));
  }

  /**
   * A checkpoint's tensor as float32, which loses nothing of bfloat16 or float16. A matrix stays in its file. A vector is
   * widened now, which saves an operator in every pass.
   */
  stored(entry: TensorEntry): Value {
    if (entry.shape.length === 1) return this.floats(`vector.${this.initializers.size}`, readTensor(entry));
    const name = this.asStored(entry);
    return entry.dtype === 'F32' ? name : this.asFloats(name);
  }

  /** The same, in the type that its file has. */
  asStored(entry: TensorEntry): Value {
    this.weights.push(entry);
    return `weight.${this.weights.length - 1}`;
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

  /** An operator with one result. `ms.Name` is one of ONNX Runtime's own (com.microsoft), and `backfire.Name` one of ours. */
  op(type: string, inputs: Value[], attributes: Attributes = {}): Value {
    return this.ops(1, type, inputs, attributes)[0];
  }

  ops(results: number, type: string, input: Value[], attributes: Attributes = {}): Value[] {
    const [opType, prefix] = type.split('.').reverse();
    const name = `${opType}_${this.nodes.length}`;
    const output = Array.from({ length: results }, (_, index) => `${name}:${index}`);
    const domain = domains[prefix] ?? '';
    this.nodes.push({ name, opType, domain, input, output, attribute: Object.entries(attributes).map(attribute) });
    return output;
  }

  reshape(value: Value, shape: number[]): Value {
    return this.op('Reshape', [value, this.ints(shape)]);
  }

  encode(opset: number): EncodedGraph {
    const weightsFolder = folderHolding(unique(this.weights.map(({ path }) => path)));
    const weights = this.weights.map((entry, index) => external(`weight.${index}`, entry, weightsFolder));
    const finalNames = (values: Value[] = []): Value[] => values.map((value) => this.renamed.get(value) ?? value);
    // The runtime works back from the outputs, and of a node's operands computes the one listed last first. Listed
    // first, each cast runs just before its product. Otherwise all would run at the start, and hold 4 bytes a weight.
    const casts = this.nodes.filter(({ opType }) => opType === 'Cast');
    const others = this.nodes.filter(({ opType }) => opType !== 'Cast');
    const nodes = [...casts, ...others].map(({ name, opType, domain, attribute: attributes, input, output }) => ({
      name,
      opType,
      domain,
      attribute: attributes,
      input: finalNames(input),
      output: finalNames(output),
    }));
    const model = create(ModelProtoSchema, {
      irVersion: 9n,
      opsetImport: [
        { domain: '', version: BigInt(opset) },
        ...Object.values(domains).map((domain) => ({ domain, version: 1n })),
      ],
      graph: {
        name: 'backfire',
        node: nodes,
        input: [...this.inputs.values()],
        output: this.outputs,
        initializer: [...this.initializers.values(), ...weights],
      },
    });
    const outputs = [...this.renamed.values()];
    return { bytes: toBinary(ModelProtoSchema, model), weightsFolder, inputs: [...this.inputs.keys()], outputs };
  }

  private floats(name: string, values: Float32Array): Value {
    const rawData = new Uint8Array(values.buffer as ArrayBuffer);
    return this.initializer({ name, dataType: elementTypes.float32, dims: [BigInt(values.length)], rawData });
  }

  private initializer(tensor: OnnxTensor & { name: string }): Value {
    this.initializers.set(tensor.name, tensor);
    return tensor.name;
  }
}
