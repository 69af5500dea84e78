/** Puts ONNX Runtime's CUDA provider beside its other libraries. */
import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { openPromise } from 'yauzl';
import { InputError, messageOf, RunError } from '../../core/errors.ts';
import { writeWhole } from '../../core/files.ts';
import { RUNTIME_VERSION } from '../../core/version.ts';
import { binariesFolder, CUDA_PROVIDER, runtimeFolder } from './providers.ts';

/** The provider comes last, since Backfire takes its presence to mean a whole installation. */
const LIBRARIES = ['libonnxruntime_providers_shared.so', CUDA_PROVIDER];

const HOW_TO_GET_A_WHEEL = `On a Linux x64 machine with a network, run "pip download --no-deps onnxruntime-gpu==${RUNTIME_VERSION}".`;

function fromNuGet(): void {
  try {
    const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'true' };
    execFileSync(process.execPath, [join(runtimeFolder, 'script', 'install.js')], {
      env,
      stdio: ['ignore', 2, 'pipe'],
    });
  } catch (error) {
    const cause = /^\w*Error.*/m.exec(`${(error as { stderr?: Buffer }).stderr}`)?.[0] ?? 'its installer failed';
    throw new RunError(
      `The CUDA provider could not be fetched from NuGet (${cause}). --install-cuda also takes a wheel. ${HOW_TO_GET_A_WHEEL}`,
    );
  }
}

/** The libraries that are wanted, and the wheel's own description, by their file names. */
async function readWheel(path: string): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  try {
    const zip = await openPromise(path);
    for await (const entry of zip.eachEntry()) {
      const name = basename(entry.fileName);
      if ([...LIBRARIES, 'METADATA', 'WHEEL'].includes(name))
        files.set(name, await buffer(await zip.openReadStreamPromise(entry)));
    }
  } catch (error) {
    throw new InputError(`${path} is not a wheel that can be read (${messageOf(error)}).`);
  }
  return files;
}

/** PyPI's build comes from the same commit as npm's, so the two fit together only at the same version. */
export async function installFromWheel(path: string, folder: string): Promise<void> {
  const files = await readWheel(path);
  if (!LIBRARIES.every((name) => files.has(name)) || !/linux.*x86_64/.test(`${files.get('WHEEL')}`))
    throw new InputError(`${path} is not a wheel of onnxruntime-gpu for Linux x64. ${HOW_TO_GET_A_WHEEL}`);
  const version = /^Version: (\S+)/m.exec(`${files.get('METADATA')}`)?.[1];
  if (version !== RUNTIME_VERSION)
    throw new InputError(`${path} is version ${version}, and Backfire needs ${RUNTIME_VERSION}. ${HOW_TO_GET_A_WHEEL}`);
  for (const name of LIBRARIES) writeWhole(join(folder, name), files.get(name) as Buffer);
}

export async function installCuda(wheel: string | undefined): Promise<void> {
  if (`${process.platform} ${process.arch}` !== 'linux x64')
    throw new InputError('ONNX Runtime has CUDA for Linux x64 only.');
  if (wheel === undefined) fromNuGet();
  else await installFromWheel(wheel, binariesFolder);
}
