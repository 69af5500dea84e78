import { InputError, messageOf, RunError } from '../../core/errors.ts';
import type { EncodedGraph } from '../graph/builder.ts';
import type { Session, SessionSettings } from './session.ts';

const ABSENT = /Failed to get a WebGPU adapter|no CUDA-capable device|Failed to load (shared )?library.*/;

export async function openSession(graph: EncodedGraph, settings: SessionSettings): Promise<Session> {
  try {
    if (settings.kernels || settings.device === 'cuda')
      return (await import('./direct.ts')).openDirectly(graph, settings);
    return await (await import('./binding.ts')).openWithBinding(graph, settings);
  } catch (error) {
    const said = messageOf(error).trim();
    if (settings.kernels)
      throw new RunError(`The model did not load: ${said}\nBACKFIRE_KERNELS=none runs it without Backfire's kernels.`);
    const absent = ABSENT.exec(said)?.[0];
    if (absent)
      throw new InputError(
        `The device ${settings.device} is not available: ${absent}. "backfire doctor" lists the devices.`,
      );
    throw new RunError(`The model did not load on the device ${settings.device}: ${said}`);
  }
}
