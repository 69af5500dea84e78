import { InputError, messageOf } from '../../core/errors.ts';
import { Engine } from '../client.ts';
import { AGREEMENT, type Device, type DeviceTrial } from '../protocol.ts';
import { mayHaveGpu, missingProvider } from './providers.ts';

export type DeviceChoice = Device | 'auto';

export const gpus: Device[] = ['cuda', 'webgpu'];

const TRIAL_SECONDS = 15;

/**
 * Why `auto` would pass over a device that gave this trial. ONNX Runtime does not tell what kind of adapter it has, so
 * speed decides. That keeps out a software adapter, and also a real card beside many cores, which small models suit better.
 */
export function objection({ difference, ms, cpuMs }: DeviceTrial): string | undefined {
  if (!(difference <= AGREEMENT)) return `it differs from the CPU by ${difference.toExponential(1)} nats`;
  if (ms <= 2 * cpuMs + 10) return undefined;
  return `it took ${ms.toFixed(0)} ms on a small model, and the CPU ${cpuMs.toFixed(0)}. Unless it is a software adapter, it may still be faster on a large one`;
}

/** In a process of its own, since a driver can crash or hang. */
export async function tryDevice(device: Device, threads: number): Promise<string | undefined> {
  const engine = new Engine();
  const signal = AbortSignal.timeout(TRIAL_SECONDS * 1000);
  try {
    return objection(await engine.trial(device, threads, { signal }));
  } catch (error) {
    return signal.aborted ? `it gave no result in ${TRIAL_SECONDS} s, and may be a software adapter` : messageOf(error);
  } finally {
    engine.close();
  }
}

/** Why `auto` does not take this GPU, if it does not. */
export async function whyNot(device: Device, threads: number): Promise<string | undefined> {
  return missingProvider(device) ?? (mayHaveGpu() ? tryDevice(device, threads) : 'this machine has no GPU');
}

/**
 * The devices to load on, in order. `auto` gives each GPU that passes its trial, and then the CPU. A GPU is tried only
 * once those before it have failed.
 */
export async function* devicesFor(choice: DeviceChoice, threads: number): AsyncGenerator<Device> {
  if (choice === 'auto') {
    for (const device of gpus) {
      if (!(await whyNot(device, threads))) yield device;
    }
  }
  const device = choice === 'auto' ? 'cpu' : choice;
  const missing = missingProvider(device);
  if (missing) throw new InputError(`The device ${device} is not available: ${missing}.`);
  yield device;
}
