/** Where each weight of a model lies in its checkpoint's files, and its adapter's. Nothing here reads a weight. */
import { InputError } from '../../core/errors.ts';
import type { Architecture } from '../families/architecture.ts';
import { adapterScale, readAdapterConfig } from './lora.ts';
import { bytesPerElement, type TensorEntry } from './tensor.ts';
import { listTensors } from './tensors.ts';

/** A LoRA pair, which adds scale × up · down to a matrix. */
export interface LowRank {
  down: TensorEntry;
  up: TensorEntry;
  scale: number;
}

export interface Weights {
  /** `tiedTo` stands in for a tensor that the checkpoint does not store. */
  take(name: string, shape: number[], tiedTo?: string): TensorEntry;
  lowRank(module: string, inputs: number, outputs: number): LowRank | undefined;
  /** Refuses tensors that nothing took: they mean a model other than the one that would run. */
  checkAllTaken(family: string, unused?: RegExp[]): void;
}

/** Buffers that older savers stored, and that the graph computes for itself. */
const COMPUTED = /\.(attn\.bias|attn\.masked_bias|rotary_emb\.inv_freq)$/;

function checked(name: string, entry: TensorEntry, shape: number[], where: string): TensorEntry {
  if (!bytesPerElement[entry.dtype])
    throw new InputError(`${where} holds weights of type ${entry.dtype}; only bf16, fp16 and fp32 are supported.`);
  if (`${entry.shape}` !== `${shape}`)
    throw new InputError(`${where}: ${name} has shape [${entry.shape}], and config.json calls for [${shape}].`);
  return entry;
}

/** An adapter that adds tokens carries an embedding with more rows than its base's config says. */
export async function withAdapter<Model extends Architecture>(model: Model, adapter?: string): Promise<Model> {
  if (!adapter) return model;
  const tensors = await listTensors(adapter, 'adapter');
  const embedding = tensors.get(`${model.source('embedding', 0).module}.weight`);
  return { ...model, vocabulary: embedding?.shape[0] ?? model.vocabulary };
}

export async function openWeights(folder: string, adapter?: string): Promise<Weights> {
  const base = await listTensors(folder, 'base');
  const changes = adapter ? await listTensors(adapter, 'adapter') : new Map<string, TensorEntry>();
  const lora = adapter ? readAdapterConfig(adapter) : undefined;
  const untaken = new Set([...base.keys(), ...changes.keys()].filter((name) => !COMPUTED.test(name)));

  /** An adapter may carry whole tensors, such as a retrained head, in place of the base's. PEFT may store several copies. */
  function find(name: string): TensorEntry | undefined {
    const within = (wrapper: string): string => name.replace(/\.(\w+)$/, `.${wrapper}.$1`);
    const names = [within('modules_to_save'), name, within('base_layer'), within('original_module')];
    for (const each of names) untaken.delete(each);
    return names.map((each) => changes.get(each)).find(Boolean) ?? base.get(name);
  }

  return {
    take(name, shape, tiedTo) {
      // As in transformers, a head that the checkpoint stores is used even when the config calls it tied.
      const entry = find(name) ?? (tiedTo === undefined ? undefined : base.get(tiedTo));
      if (!entry) throw new InputError(`${folder} has no tensor ${name}, which its config.json calls for.`);
      return checked(name, entry, shape, folder);
    },

    lowRank(module, inputs, outputs) {
      if (!lora) return undefined;
      const down = find(`${module}.lora_A.weight`);
      const up = find(`${module}.lora_B.weight`);
      if (!down && !up) return undefined;
      if (!down || !up) throw new InputError(`${adapter} has only half of the LoRA pair for ${module}.`);
      const misfit = `${adapter} does not fit its base model, ${lora.base_model_name_or_path}`;
      return {
        down: checked(`${module}.lora_A`, down, [lora.r, inputs], misfit),
        up: checked(`${module}.lora_B`, up, [outputs, lora.r], misfit),
        scale: adapterScale(lora),
      };
    },

    checkAllTaken(family, unused) {
      const left = [...untaken].filter((name) => !unused?.some((pattern) => pattern.test(name)));
      if (left.length === 0) return;
      const wayOut = adapter ? ' Merge the adapter with PEFT, and load the result.' : '';
      throw new InputError(
        `${adapter ?? folder} has ${left.length} tensors that a ${family} model of this config does not use (${left.slice(0, 3).join(', ')}).${wayOut}`,
      );
    },
  };
}
