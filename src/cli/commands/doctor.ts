import { spawnSync } from 'node:child_process';
import { homedir, release, type } from 'node:os';
import { parse, sep } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '../../core/errors.ts';
import { homeFolder } from '../../core/paths.ts';
import { DEFAULT_MODEL } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { RUNTIME_VERSION, VERSION } from '../../core/version.ts';
import type { Device } from '../../engine/protocol.ts';
import type { DeviceTimes } from '../../experiments/device-check.ts';
import { loadScoringModel } from '../../models/backends.ts';
import { megabytes } from '../../report/progress.ts';
import { identify, loadWithProgress, type ModelFlags, withModelOptions } from '../model-options.ts';
import { print, tell } from '../output.ts';

const printField = (name: string, text: string): void => print(`${name.padEnd(10)} ${text}`);

interface DoctorOptions extends ModelFlags {
  installCuda?: boolean | string;
  full?: boolean;
}

/** A report gets pasted in public, and a home folder often has its owner's name. */
function withoutHome(path: string): string {
  return path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}

function describeCards(): void {
  const query = ['--query-gpu=name,memory.total,driver_version', '--format=csv,noheader'];
  const { status, stdout } = spawnSync('nvidia-smi', query, { encoding: 'utf8', timeout: 10_000 });
  if (status === 0) for (const card of stdout.trim().split('\n')) printField('card', card);
}

/** Gives the GPUs that passed their trial. */
async function describeMachine(threads: number | undefined): Promise<Device[]> {
  const { hardware } = await import('../../experiments/runner.ts');
  const { machineBytes } = await import('../../engine/memory.ts');
  const { gpus, whyNot } = await import('../../engine/devices/choose.ts');
  const { hubCacheFolder } = await import('../../engine/hub/cache.ts');
  const used = (await import('../../models/threads.ts')).threadsFor(threads);
  printField('versions', `backfire ${VERSION}, Node ${process.versions.node}, ONNX Runtime ${RUNTIME_VERSION}`);
  printField('machine', `${hardware()}, ${megabytes(machineBytes())} of memory`);
  printField('system', `${type()} ${release()}`);
  describeCards();
  printField('episodes', withoutHome(homeFolder()));
  printField('downloads', withoutHome(hubCacheFolder()));
  const usable: Device[] = [];
  for (const device of gpus) {
    const reason = await whyNot(device, used);
    printField(device, reason ? `not used: ${reason}` : 'agrees with the CPU');
    if (!reason) usable.push(device);
  }
  const kernels = (await import('../../engine/devices/providers.ts')).kernelsHere();
  printField(
    'cpu',
    `${plural(used, 'thread')}, ${kernels ? `with our kernels for ${parse(kernels).name}` : 'without our kernels'}`,
  );
  printField('auto', `takes ${usable[0] ?? 'cpu'}`);
  return usable;
}

/** Without --model it uses the default one if that is here, since a check-up should not start a download. */
async function checkScores(options: ModelFlags): Promise<void> {
  const { cachedSnapshot } = await import('../../engine/hub/cache.ts');
  const name =
    options.model ?? [DEFAULT_MODEL, 'HuggingFaceTB/SmolLM2-135M-Instruct'].find((id) => cachedSnapshot(id, 'main'));
  if (!name) return printField('scores', 'not checked: no model is downloaded yet. Name one with --model.');
  const { BUILT_IN } = await import('../../arena/catalog.ts');
  const { withDefaults } = await import('../../arena/defaults.ts');
  const { checkAgreement } = await import('../../experiments/agreement.ts');
  const { sampleOf } = await import('../../experiments/rollouts/plan.ts');
  const model = await loadWithProgress(loadScoringModel, name, options);
  try {
    const settings = withDefaults({ game: 'sokoban', format: 'completion', notation: 'phrase' });
    const samples = [{ format: settings.format, requests: sampleOf(settings, BUILT_IN) }];
    const [{ cached, cpu }] = await checkAgreement(model, samples, () =>
      loadScoringModel(name, { ...options, device: 'cpu' }),
    );
    printField(
      'scores',
      `${withoutHome(name)} on ${model.info.device}: cached and uncached agree to ${cached.toExponential(1)} nats`,
    );
    if (cpu !== undefined) printField('', `and with the CPU to ${cpu.toExponential(1)} nats`);
  } finally {
    model.close();
  }
}

function describeTimes({ loadSeconds, promptTokens, promptSeconds, tokenSeconds, peakBytes }: DeviceTimes): string {
  return [
    `loads in ${loadSeconds.toFixed(1)} s`,
    `reads ${promptTokens} tokens at ${(promptTokens / promptSeconds).toFixed(0)} a second`,
    `writes one in ${(1000 * tokenSeconds).toFixed(1)} ms`,
    `takes ${megabytes(peakBytes)} of host memory`,
  ].join(', ');
}

/** A GPU that fails is reported, and the others are still timed. */
async function timeDevices(gpus: Device[], options: ModelFlags): Promise<void> {
  const { timeDevice } = await import('../../experiments/device-check.ts');
  const { AGREEMENT } = await import('../../models/load.ts');
  const name = options.model ?? DEFAULT_MODEL;
  printField('model', `${withoutHome(name)} at ${(await identify(name, options)).revision}`);
  tell('Timing each device. This can take a few minutes.');
  const cpu = await timeDevice(name, 'cpu', options);
  printField('cpu', describeTimes(cpu));
  for (const device of gpus) {
    try {
      const times = await timeDevice(name, device, options);
      const gap = Math.max(...times.logprobs.map((logprob, index) => Math.abs(logprob - cpu.logprobs[index])));
      printField(device, describeTimes(times));
      printField(
        '',
        `${gap <= AGREEMENT ? 'agrees with the CPU to' : 'FAILED: differs from the CPU by'} ${gap.toExponential(1)} nats`,
      );
      if (!(gap <= AGREEMENT)) process.exitCode = 1;
    } catch (error) {
      printField(device, `FAILED: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

async function run(options: DoctorOptions): Promise<void> {
  const { installCuda: wheel, device = 'auto' } = options;
  if (wheel)
    await (await import('../../engine/devices/install-cuda.ts')).installCuda(wheel === true ? undefined : wheel);
  const usable = await describeMachine(options.threads);
  if (!options.full) return checkScores(options);
  const gpus = device === 'auto' ? usable : [device].filter((each) => each !== 'cpu');
  await timeDevices(gpus, options);
  await checkScores({ ...options, model: options.model ?? DEFAULT_MODEL, device: 'cpu' });
}

export function doctor(program: Command): void {
  withModelOptions(program.command('doctor'), 'a Hugging Face id[@revision] or a folder')
    .description('check the devices, the caches, and cached against uncached scores on this machine')
    .option('--full', 'also check and time each device on a real model: a report to paste into a bug report')
    .option(
      '--install-cuda [wheel]',
      "first fetch ONNX Runtime's CUDA provider, or take it from an onnxruntime-gpu wheel (Linux x64)",
    )
    .action(run);
}
