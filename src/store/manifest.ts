/** `run.json`: what a run folder's records mean, and how they were made. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, withPlace } from '../core/errors.ts';
import { isServed, type ModelInfo, modelInfoSchema } from '../core/events.ts';
import { parseJson, readJson, validate } from '../core/files.ts';
import { storedHarnessSchema } from '../core/harness.ts';
import { invocationSchema } from './invocation.ts';
import { checkFormat } from './version.ts';

export const RUN_FORMAT = 'backfire-run';
export const RUN_VERSION = 3;

const plain = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** One model's part of one command. */
const passSchema = modelInfoSchema.extend({
  started: z.string(),
  /** All that the command asked for. */
  settings: z.record(z.string(), z.unknown()),
  wordingHash: z.string(),
  versions: z.record(z.string(), z.string()),
  hardware: z.string(),
  shard: z.string().optional(),
  invocation: invocationSchema.optional(),
  /** What the command said of its input and of the model, such as turns that a chat template had joined. */
  notices: z.array(z.string()).optional(),
  /** The largest differences that were found before scoring, in nats. */
  checks: z.array(
    z.object({ format: z.string(), cached: z.number(), cpu: z.number().optional(), repeated: z.number().optional() }),
  ),
});
export type RunPass = z.infer<typeof passSchema>;

const manifestSchema = z.object({
  format: z.literal(RUN_FORMAT),
  /** docs/files.md lists what each version adds. */
  version: z.literal([1, 2, RUN_VERSION]),
  /** The experiment's name. */
  kind: z.string(),
  seed: z.number(),
  /** The settings that a record depends on and that its key does not hold. They cannot change. */
  fixed: z.record(z.string(), plain),
  /** Every sentence that a model could read. It cannot change either. */
  wording: z.record(z.string(), z.string()),
  /** Models in the order of their training stages. */
  ladder: z.array(z.string()).optional(),
  history: z.array(passSchema),
  /** The models whose last command is under way, or was cut short. */
  unfinished: z.array(z.string()).optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;
export type RunSettings = Pick<Manifest, 'kind' | 'fixed' | 'wording'>;

export const manifestPath = (folder: string): string => join(folder, 'run.json');

/** A harness's key among the fixed settings. Its value is the harness as JSON. */
export const HARNESS_KEY = 'variant ';
/** The key that says which moves an ending's `{moves}` offers. */
export const OFFERED_KEY = '{moves}';
export const EVERY_LEGAL_MOVE = 'every legal move';

/** The openings and the pool of Backfire 0.1.0, which are no longer made. */
const CLASSIC = 'classic';

/** Says what earlier versions left unsaid, and spells their harnesses as they are spelled now. */
function migrated(manifest: Manifest): Manifest {
  const { version, kind } = manifest;
  const fixed = { ...manifest.fixed };
  if (version < 2 && fixed.items === 'games') fixed.pool = CLASSIC;
  if (version < 2 && kind === 'rollouts') fixed.openings = CLASSIC;
  for (const [key, text] of Object.entries(manifest.fixed)) {
    if (version >= 3 || !key.startsWith(HARNESS_KEY)) continue;
    const { name: _, ...harness } = validate(storedHarnessSchema, { name: '', ...(parseJson(`${text}`) as object) });
    fixed[key] = JSON.stringify(harness);
    // Without takebacks, no legal move can fail in free play, so there the two lists are the same.
    if (harness.ending?.includes('{moves}') && fixed.takeback !== false) fixed[OFFERED_KEY] = EVERY_LEGAL_MOVE;
  }
  return { ...manifest, fixed };
}

function isClassic({ fixed }: RunSettings): boolean {
  return fixed.pool === CLASSIC || fixed.openings === CLASSIC;
}

export function readManifest(folder: string): Manifest | undefined {
  const path = manifestPath(folder);
  if (!existsSync(path)) return undefined;
  const value = readJson(path, 'config', z.unknown());
  return withPlace(path, () => {
    checkFormat(value, RUN_FORMAT, RUN_VERSION, "a Backfire run's manifest");
    return migrated(validate(manifestSchema, value));
  });
}

function shown(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 70 ? `${text.slice(0, 69)}…` : text;
}

/** Where equal keys would mean different things. What only one side states, such as another game's wording, is no conflict. */
export function conflicts(there: RunSettings, here: RunSettings): string[] {
  if (there.kind !== here.kind) return [`it is a ${there.kind} run, not ${here.kind}`];
  const differing = (part: 'fixed' | 'wording', label: string): string[] =>
    Object.entries(here[part])
      .filter(([name, value]) => name in there[part] && there[part][name] !== value)
      .map(([name, value]) => `${label}${name} is ${shown(there[part][name])} there and ${shown(value)} here`);
  return [...differing('fixed', ''), ...differing('wording', 'the wording of ')];
}

export function checkSameSettings(folder: string, there: RunSettings, here: RunSettings): void {
  const found = conflicts(there, here);
  if (found.length === 0) return;
  if (there.kind === here.kind && isClassic(there) && !isClassic(here)) {
    throw new InputError(
      `${folder} has the openings of Backfire 0.1.0, which are no longer made, so nothing can be added to it. It still reports, merges and compares. Use another --out, or finish it with Backfire 0.2.0.`,
    );
  }
  throw new InputError(
    `${folder} holds a run with other settings: ${found.slice(0, 5).join('; ')}. Use another --out, or the same settings.`,
  );
}

/** A folder can be moved, or named by another path. Its revision is a hash of its files, so it keeps the name that a run first gave it. */
export function knownAs(history: RunPass[], info: ModelInfo): ModelInfo {
  const same = history.filter((pass) => pass.revision === info.revision && !isServed(pass));
  return same.length === 0 || same.some(({ model }) => model === info.model) ? info : { ...info, model: same[0].model };
}
