/** All that the engine knows of the runtime that computes its graph. */
import type { Placement } from '../protocol.ts';

export interface Tensor {
  data: Float32Array | Int32Array;
  shape: number[];
}

/** An output that stayed in the device's memory. It can only be given to a later pass, and freed. */
export interface Resident {
  dispose(): void;
}

export type Operand = Tensor | Resident;
export type Output = Float32Array | Resident;

export interface Session {
  /** The next run may write over the outputs that are not resident. */
  run(inputs: Record<string, Operand>): Promise<Record<string, Output>>;
  close(): Promise<void>;
}

export interface SessionSettings extends Placement {
  /** The outputs that stay in the device's memory. */
  resident: string[];
}

export function indices(values: number[]): Tensor {
  return { data: Int32Array.from(values), shape: [values.length] };
}

export function dispose(operand: Operand | Output): void {
  if ('dispose' in operand) operand.dispose();
}
