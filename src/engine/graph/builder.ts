/** Writes ONNX graphs. Knows the file format and nothing about transformers. */
import onnxProto, { type onnx as Schema } from 'onnx-proto';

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

/** Where a float32 tensor lies in a file beside the graph. */
export interface Stored {
  file: string;
  offset: number;
  shape: number[];
}

function attribute([name, value]: [string, Attribute]): Schema.IAttributeProto {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: value };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

export class GraphBuilder {
  private readonly nodes: Schema.INodeProto[] = [];
  private readonly inputs = new Map<string, Schema.IValueInfoProto>();
  private readonly renamed = new Map<Value, string>();
  private readonly outputs: Schema.IValueInfoProto[] = [];
  private readonly initializers = new Map<string, Schema.ITensorProto>();

  /** Declares an input on first use. A string in the shape names a size that varies. */
  input(name: string, type: ElementType, shape: (number | string)[]): Value {
    const dim = shape.map((size) => (typeof size === 'string' ? { dimParam: size } : { dimValue: size }));
    this.inputs.set(name, { name, type: { tensorType: { elemType: elementTypes[type], shape: { dim } } } });
    return name;
  }

  /** The value itself takes the name when the graph is encoded, which saves an operator and a copy. */
  output(name: string, value: Value, type: ElementType = 'float32'): void {
    this.renamed.set(value, name);
    this.outputs.push({ name, type: { tensorType: { elemType: elementTypes[type] } } });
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

  stored(name: string, { file, offset, shape }: Stored): Value {
    const length = shape.reduce((bytes, size) => bytes * size, 4);
    return this.initializer({
      name,
      dataType: elementTypes.float32,
      dims: shape,
      dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
      externalData: Object.entries({ location: file, offset, length }).map(([key, value]) => ({
        key,
        value: String(value),
      })),
    });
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

  encode(opset: number): Uint8Array {
    const final = (values?: Value[] | null): Value[] | undefined =>
      values?.map((value) => this.renamed.get(value) ?? value);
    return onnx.ModelProto.encode({
      irVersion: 9,
      opsetImport: [
        { domain: '', version: opset },
        { domain: 'com.microsoft', version: 1 },
      ],
      graph: {
        name: 'backfire',
        node: this.nodes.map((node) => ({ ...node, input: final(node.input), output: final(node.output) })),
        input: [...this.inputs.values()],
        output: this.outputs,
        initializer: [...this.initializers.values()],
      },
    }).finish();
  }

  private initializer(tensor: Schema.ITensorProto & { name: string }): Value {
    this.initializers.set(tensor.name, tensor);
    return tensor.name;
  }
}
