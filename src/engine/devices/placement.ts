/** How a model's weights are held on each device. */
import type { StoredModel } from '../families/index.ts';
import { isWorthWidening } from '../memory.ts';
import type { Device, Placement } from '../protocol.ts';
import { kernelsHere } from './providers.ts';

/** The weights stay as they are stored, except under WebGPU, which has no bfloat16. */
export function usualPlacement(device: Device, threads: number): Placement {
  return { device, threads, widen: device === 'webgpu', kernels: device === 'cpu' ? kernelsHere() : undefined };
}

/** Without our kernels, a CPU widens the weights on one thread in every pass. A small model is better widened once. */
export function gainsFromWidening({ device, kernels }: Placement, model: StoredModel): boolean {
  return device === 'cpu' && !kernels && isWorthWidening(model);
}
