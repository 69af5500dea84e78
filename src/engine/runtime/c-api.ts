/** Calls into the C interface of the ONNX Runtime library that its npm package brings. For Linux x64. */
import { join } from 'node:path';
import koffi from 'koffi';
import { binariesFolder } from '../devices/providers.ts';

export type Pointer = bigint;

const API_VERSION = 17;

const [IN, TEXT, SIZE] = ['void *', 'const char *', 'size_t'];
const [OUT, OUT_SIZE]: object[] = [koffi.out('void **'), koffi.out('size_t *')];

/** The interface is a table that only grows. These are each function's place in onnxruntime_c_api.h, and its parameters. */
const functions = {
  GetErrorMessage: [2, IN],
  CreateEnv: [3, 'int', TEXT, OUT],
  CreateSessionFromArray: [8, IN, IN, SIZE, IN, OUT],
  CreateSessionOptions: [10, OUT],
  EnableProfiling: [14, IN, TEXT],
  DisableMemPattern: [17, IN],
  SetSessionGraphOptimizationLevel: [23, IN, 'int'],
  SetIntraOpNumThreads: [24, IN, 'int'],
  CreateTensorWithDataAsOrtValue: [49, IN, IN, SIZE, IN, SIZE, 'int', OUT],
  GetTensorMutableData: [51, IN, OUT],
  GetTensorShapeElementCount: [64, IN, OUT_SIZE],
  GetTensorTypeAndShape: [65, IN, OUT],
  CreateMemoryInfo: [68, TEXT, 'int', 'int', 'int', OUT],
  AllocatorFree: [76, IN, IN],
  GetAllocatorWithDefaultOptions: [78, OUT],
  ReleaseStatus: [93, IN],
  ReleaseSession: [95, IN],
  ReleaseValue: [96, IN],
  ReleaseTensorTypeAndShapeInfo: [99, IN],
  ReleaseSessionOptions: [100, IN],
  AddSessionConfigEntry: [130, IN, TEXT, TEXT],
  RunWithBinding: [133, IN, IN, IN],
  CreateIoBinding: [134, IN, OUT],
  ReleaseIoBinding: [135, IN],
  BindInput: [136, IN, TEXT, IN],
  BindOutputToDevice: [138, IN, TEXT, IN],
  GetBoundOutputValues: [140, IN, IN, OUT, OUT_SIZE],
  SessionOptionsAppendExecutionProvider_CUDA_V2: [204, IN, IN],
  CreateCUDAProviderOptions: [205, OUT],
  UpdateCUDAProviderOptions: [206, IN, 'const char **', 'const char **', SIZE],
  ReleaseCUDAProviderOptions: [208, IN],
  RegisterCustomOpsLibrary_V2: [228, IN, TEXT],
} as const;

type Name = keyof typeof functions;
type Native = (...parameters: unknown[]) => Pointer | null;

// Native code runs on a stack of koffi's own, and the runtime's walks over a deep graph need an ordinary one's room.
koffi.config({ sync_stack_size: 8 * 2 ** 20 });
/** Exported so that it lives as long as the module: koffi unloads a library whose handle is garbage collected. */
export const library = koffi.load(join(binariesFolder, 'libonnxruntime.so.1'));
const base = library.func('void *OrtGetApiBase()')();
const table = koffi.call(koffi.decode(base, IN), koffi.proto(IN, ['uint32_t']), API_VERSION);

const natives = {} as Record<Name, Native>;
for (const [name, [place, ...parameters]] of Object.entries(functions))
  natives[name as Name] = koffi.decode(koffi.decode(table, 8 * place, IN), koffi.proto(IN, parameters as string[]));

/** Those that free something give no status. */
export function release(name: Extract<Name, `Release${string}`>, pointer: Pointer): void {
  natives[name](pointer);
}

export function call(name: Name, ...parameters: unknown[]): void {
  const status = natives[name](...parameters);
  if (!status) return;
  const message = koffi.decode.string(natives.GetErrorMessage(status) as Pointer);
  release('ReleaseStatus', status);
  throw new Error(message);
}

/** Calls a function whose last parameter takes its result. */
export function get<Result = Pointer>(name: Name, ...parameters: unknown[]): Result {
  const result: unknown[] = [null];
  call(name, ...parameters, result);
  return result[0] as Result;
}

/** Native memory, which must not be read once it is freed. */
export function memoryAt(start: Pointer, bytes: number): ArrayBuffer {
  return koffi.view(start, bytes);
}
