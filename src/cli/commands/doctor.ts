import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Command } from 'commander';
import { InputError, RunError } from '../../core/errors.ts';
import { sum } from '../../core/lists.ts';
import { homeFolder } from '../../core/paths.ts';
import { DEFAULT_MODEL } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { RUNTIME_VERSION, VERSION } from '../../core/version.ts';
import { loadLocal } from '../../models/index.ts';
import { megabytes } from '../../report/progress.ts';
import { loadAloud, type ModelOptions, withModelOptions } from '../model-options.ts';
import { print } from '../output.ts';

const say = (name: string, text: string): void => print(`${name.padEnd(10)} ${text}`);

async function installCuda(): Promise<void> {
  if (`${process.platform} ${process.arch}` !== 'linux x64')
    throw new InputError('ONNX Runtime has CUDA for Linux x64 only.');
  const { runtimeFolder } = await import('../../engine/devices/providers.ts');
  try {
    const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'true' };
    execFileSync(process.execPath, [join(runtimeFolder, 'script', 'install.js')], {
      env,
      stdio: ['ignore', 2, 'pipe'],
    });
  } catch (error) {
    const cause = /^\w*Error.*/m.exec(`${(error as { stderr?: Buffer }).stderr}`)?.[0] ?? 'its installer failed';
    throw new RunError(`The CUDA provider could not be fetched from NuGet (${cause}).`);
  }
}

async function describeMachine(threads: number | undefined): Promise<void> {
  const { hardware } = await import('../../experiments/runner.ts');
  const { machineBytes } = await import('../../engine/memory.ts');
  const { gpus, whyNot } = await import('../../engine/devices/choose.ts');
  const { hubCacheFolder } = await import('../../engine/hub/cache.ts');
  const { keptWeights, weightsFolder } = await import('../../engine/weights/store.ts');
  const used = threads ?? (await import('../../models/load.ts')).defaultThreads();
  say('versions', `backfire ${VERSION}, Node ${process.versions.node}, ONNX Runtime ${RUNTIME_VERSION}`);
  say('machine', `${hardware()}, ${megabytes(machineBytes())} of memory`);
  say('episodes', homeFolder());
  say('downloads', hubCacheFolder());
  say('float32', `${weightsFolder()} (${megabytes(sum(keptWeights().map(({ size }) => size)))}; safe to delete)`);
  const usable: string[] = [];
  for (const device of gpus) {
    const reason = await whyNot(device, used);
    say(device, reason ? `not used: ${reason}` : 'agrees with the CPU');
    if (!reason) usable.push(device);
  }
  say('cpu', plural(used, 'thread'));
  say('auto', `takes ${usable[0] ?? 'cpu'}`);
}

/** Without --model it uses the default one if that is here, since a check-up should not start a download. */
async function checkScores(options: ModelOptions): Promise<void> {
  const { cachedSnapshot } = await import('../../engine/hub/cache.ts');
  const name =
    options.model ?? [DEFAULT_MODEL, 'HuggingFaceTB/SmolLM2-135M-Instruct'].find((id) => cachedSnapshot(id, 'main'));
  if (!name) return say('scores', 'not checked: no model is downloaded yet. Name one with --model.');
  const { checkAgreement } = await import('../../experiments/agreement.ts');
  const { rollouts } = await import('../../experiments/rollouts/plan.ts');
  const model = await loadAloud(loadLocal, name, options);
  try {
    const samples = rollouts({
      settings: { format: 'completion', notation: 'phrase' },
      games: ['sokoban'],

      harnesses: ['verbatim'],
      episodes: 1,
    }).samples();
    const [{ cached, cpu }] = await checkAgreement(model, samples, () =>
      loadLocal(name, { ...options, device: 'cpu' }),
    );
    say('scores', `${name} on ${model.info.device}: cached and uncached agree to ${cached.toExponential(1)} nats`);
    if (cpu !== undefined) say('', `and with the CPU to ${cpu.toExponential(1)} nats`);
  } finally {
    model.close();
  }
}

export function doctor(program: Command): void {
  withModelOptions(program.command('doctor'))
    .description('check the devices, the caches, and cached against uncached scores on this machine')
    .option('--install-cuda', "first fetch ONNX Runtime's CUDA provider (Linux x64)")
    .action(async (options: ModelOptions & { installCuda?: boolean }) => {
      if (options.installCuda) await installCuda();
      await describeMachine(options.threads);
      await checkScores(options);
    });
}
