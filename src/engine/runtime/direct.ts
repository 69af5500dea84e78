/**
 * ONNX Runtime through its C interface. Unlike the Node binding, that takes operators of our own, and can leave an
 * output on a CUDA card.
 */
import { setImmediate } from 'node:timers/promises';
import type { EncodedGraph } from '../graph/builder.ts';
import { call, get, memoryAt, type Pointer, release } from './c-api.ts';
import type { Operand, Output, Resident, Session, SessionSettings, Tensor } from './session.ts';

/** Values of the interface's enumerations. */
const LOG_ERRORS = 3;
const NO_OPTIMISATION = 0;
const [FLOAT32, INT32] = [1, 6];
const [ARENA, ORDINARY_MEMORY] = [1, 0];

const environment = get('CreateEnv', LOG_ERRORS, 'backfire');
const allocator = get('GetAllocatorWithDefaultOptions');
const [onHost, onCard] = ['Cpu', 'Cuda'].map((name) => get('CreateMemoryInfo', name, ARENA, 0, ORDINARY_MEMORY));

class OnCard implements Resident {
  constructor(readonly value: Pointer) {}

  dispose(): void {
    release('ReleaseValue', this.value);
  }
}

function addCuda(options: Pointer): void {
  const cuda = get('CreateCUDAProviderOptions');
  try {
    // TF32 keeps ten bits of each factor, and is on unless it is turned off.
    call('UpdateCUDAProviderOptions', cuda, ['use_tf32'], ['0'], 1);
    call('SessionOptionsAppendExecutionProvider_CUDA_V2', options, cuda);
  } finally {
    release('ReleaseCUDAProviderOptions', cuda);
  }
}

function create(graph: EncodedGraph, { device, threads, kernels, profile }: SessionSettings): Pointer {
  const options = get('CreateSessionOptions');
  try {
    call('SetIntraOpNumThreads', options, threads);
    // The graph is written fused, and an optimiser would widen every weight on the host.
    call('SetSessionGraphOptimizationLevel', options, NO_OPTIMISATION);
    // Every pass has another shape, so remembered allocation patterns would only pile up.
    call('DisableMemPattern', options);
    call('AddSessionConfigEntry', options, 'session.model_external_initializers_file_folder_path', graph.weightsFolder);
    if (profile) call('EnableProfiling', options, profile);
    if (kernels) call('RegisterCustomOpsLibrary_V2', options, kernels);
    if (device === 'cuda') addCuda(options);
    return get('CreateSessionFromArray', environment, graph.bytes, graph.bytes.length, options);
  } finally {
    release('ReleaseSessionOptions', options);
  }
}

function bindTensor(binding: Pointer, name: string, { data, shape }: Tensor): void {
  const type = data instanceof Float32Array ? FLOAT32 : INT32;
  const sizes = BigInt64Array.from(shape, BigInt);
  const value = get('CreateTensorWithDataAsOrtValue', onHost, data, data.byteLength, sizes, shape.length, type);
  try {
    call('BindInput', binding, name, value);
  } finally {
    release('ReleaseValue', value);
  }
}

function floatsIn(value: Pointer): Float32Array {
  const description = get('GetTensorTypeAndShape', value);
  const count = get<number>('GetTensorShapeElementCount', description);
  release('ReleaseTensorTypeAndShapeInfo', description);
  return new Float32Array(memoryAt(get('GetTensorMutableData', value), 4 * count));
}

/** In the order in which they were bound. */
function boundOutputs(binding: Pointer): Pointer[] {
  const [list, count]: [Pointer[], number[]] = [[0n], [0]];
  call('GetBoundOutputValues', binding, allocator, list, count);
  const values = [...new BigUint64Array(memoryAt(list[0], 8 * count[0]))];
  call('AllocatorFree', allocator, list[0]);
  return values;
}

export function openDirectly(graph: EncodedGraph, settings: SessionSettings): Session {
  const session = create(graph, settings);
  const resident = new Set(settings.resident);
  /** Each output's buffer is used again, since new ones would set off the garbage collector in every pass. */
  const buffers = new Map<string, Float32Array>();

  /** The runtime reads the inputs where they lie, so they are held here, out of the garbage collector's reach. */
  let held: Record<string, Operand> = {};

  /** Copies an output, and frees it. */
  function take(name: string, value: Pointer): Float32Array {
    const floats = floatsIn(value);
    let buffer = buffers.get(name);
    if (!buffer || buffer.length < floats.length) buffer = new Float32Array(floats.length);
    buffers.set(name, buffer);
    buffer.set(floats);
    release('ReleaseValue', value);
    return buffer.subarray(0, floats.length);
  }

  function runWith(binding: Pointer): Record<string, Output> {
    for (const name of graph.inputs) {
      const input = held[name];
      if (input instanceof OnCard) call('BindInput', binding, name, input.value);
      else bindTensor(binding, name, input as Tensor);
    }
    for (const name of graph.outputs) call('BindOutputToDevice', binding, name, resident.has(name) ? onCard : onHost);
    call('RunWithBinding', session, null, binding);
    const outputs: Record<string, Output> = {};
    for (const [index, value] of boundOutputs(binding).entries()) {
      const name = graph.outputs[index];
      outputs[name] = resident.has(name) ? new OnCard(value) : take(name, value);
    }
    return outputs;
  }

  return {
    async run(inputs) {
      // The call blocks. Without this, no message to cancel would be read until the last pass was done.
      await setImmediate();
      const binding = get('CreateIoBinding', session);
      held = inputs;
      try {
        return runWith(binding);
      } finally {
        release('ReleaseIoBinding', binding);
      }
    },
    close: async () => release('ReleaseSession', session),
  };
}
