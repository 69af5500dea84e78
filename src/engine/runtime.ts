/** The one place that opens an ONNX Runtime session. */
import ort, { type InferenceSession } from 'onnxruntime-node';
import { InputError, messageOf, RunError } from '../core/errors.ts';
import type { EncodedGraph } from './graph/builder.ts';
import type { Placement } from './protocol.ts';

export interface SessionSettings extends Placement {
  /** Outputs that stay in the GPU's memory. */
  resident: string[];
}

export async function openSession(graph: EncodedGraph, settings: SessionSettings): Promise<InferenceSession> {
  try {
    return await create(graph, settings);
  } catch (error) {
    const said = messageOf(error).trim();
    const absent = /Failed to get a WebGPU adapter|no CUDA-capable device|Failed to load (shared )?library.*/.exec(
      said,
    )?.[0];
    if (absent)
      throw new InputError(
        `The device ${settings.device} is not available: ${absent}. "backfire doctor" lists the devices.`,
      );
    throw new RunError(`The model did not load on the device ${settings.device}: ${said}`);
  }
}

function create(graph: EncodedGraph, settings: SessionSettings): Promise<InferenceSession> {
  const { device, threads, widen, resident } = settings;
  return ort.InferenceSession.create(graph.bytes, {
    // Named alone, a missing provider is an error. Listed beside "cpu", it would be dropped with a warning.
    executionProviders: [device],
    intraOpNumThreads: threads,
    // The graph is written fused. All that is wanted of the optimisers is to widen the weights once.
    graphOptimizationLevel: widen ? 'basic' : 'disabled',
    // Every pass has another shape, so remembered allocation patterns would only pile up.
    enableMemPattern: false,
    logSeverityLevel: 3,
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
