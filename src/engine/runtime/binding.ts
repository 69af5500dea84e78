/** ONNX Runtime through its own Node binding. */
import ort, { type InferenceSession } from 'onnxruntime-node';
import type { EncodedGraph } from '../graph/builder.ts';
import type { Output, Session, SessionSettings } from './session.ts';

function create(graph: EncodedGraph, settings: SessionSettings): Promise<InferenceSession> {
  const { device, threads, widen, resident, profile } = settings;
  return ort.InferenceSession.create(graph.bytes, {
    // Named alone, a missing provider is an error. Listed beside "cpu", it would be dropped with a warning.
    executionProviders: [device],
    intraOpNumThreads: threads,
    // The graph is written fused. All that is wanted of the optimisers is to widen the weights once.
    graphOptimizationLevel: widen ? 'basic' : 'disabled',
    // Every pass has another shape, so remembered allocation patterns would only pile up.
    enableMemPattern: false,
    logSeverityLevel: 3,
    enableProfiling: profile !== undefined,
    profileFilePrefix: profile,
    preferredOutputLocation:
      resident.length > 0 ? Object.fromEntries(resident.map((name) => [name, 'gpu-buffer'])) : undefined,
    extra: {
      session: {
        model_external_initializers_file_folder_path: graph.weightsFolder,
        // One thread widens each slice and all multiply it. Spinning threads drift to cores that share no cache with
        // that one, where a single token took twice as long.
        'intra_op.allow_spinning': widen ? '1' : '0',
        // An operator that fell to the CPU would take its operands off the GPU in every pass.
        disable_cpu_ep_fallback: device === 'webgpu' ? '1' : '0',
      },
    },
  });
}

export async function openWithBinding(graph: EncodedGraph, settings: SessionSettings): Promise<Session> {
  const session = await create(graph, settings);
  return {
    async run(inputs) {
      const feeds: Record<string, ort.Tensor> = {};
      for (const [name, input] of Object.entries(inputs))
        feeds[name] = 'dispose' in input ? (input as ort.Tensor) : new ort.Tensor(input.data, input.shape);
      const outputs: Record<string, Output> = {};
      for (const [name, output] of Object.entries(await session.run(feeds)))
        outputs[name] = output.location === 'cpu' ? (output.data as Float32Array) : output;
      return outputs;
    },
    close: () => session.release(),
  };
}
