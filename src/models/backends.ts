/** Every back end, and what it can do. What is heavy is imported only for the one that is asked for. */
import type { ModelInfo } from '../core/events.ts';
import type { LoadOptions } from './load.ts';
import {
  type Abilities,
  asScoring,
  EVERY_ABILITY,
  type Model,
  requireAbility,
  type ScoringModel,
  SERVED_ABILITIES,
} from './model.ts';
import type { ChatApi } from './remote/chat/api.ts';
import { type Address, Connection, type RemoteOptions } from './remote/connection.ts';
import type { TokenServer } from './remote/tokens/server.ts';

export type ModelLoading = LoadOptions & RemoteOptions;

export interface Backend {
  /** As in `--model PREFIX:NAME`. The engine has none. */
  prefix?: string;
  can: Abilities;
  load(model: string, options: ModelLoading): Promise<Model>;
  /** The model's name and revision, without running it. */
  identify(model: string, options: ModelLoading): Promise<ModelInfo>;
  /** Where the model runs on this machine: the bytes still to download, and its parameters. */
  size?(model: string): Promise<{ download: number; parameters: number }>;
}

const engine: Backend = {
  can: EVERY_ABILITY,
  size: async (model) => (await import('../engine/checkpoint/size.ts')).sizeOfCheckpoint(model),
  load: async (model, options) => (await import('./load.ts')).loadLocalModel(model, options),
  async identify(model, { onProgress }) {
    const { resolveCheckpoint } = await import('../engine/checkpoint/resolve.ts');
    const { name, revision } = await resolveCheckpoint(model, onProgress);
    return { model: name, revision, device: 'cpu' };
  },
};

type Driver<Api> = () => Promise<{ connect(connection: Connection): Api | Promise<Api> }>;

/** One that takes messages and writes a reply. `own` is where its abilities differ from the usual ones. */
function chatApi(address: Address, own: Partial<Abilities>, driver: Driver<ChatApi>): Backend {
  const usual = { score: false, constrain: false, rawPrompts: false, tokenProbabilities: true, requireCall: true };
  const can = { ...usual, ...own };
  const identify = async (model: string): Promise<ModelInfo> => ({ model, revision: 'unversioned', device: 'remote' });
  async function load(model: string, options: ModelLoading): Promise<Model> {
    const connection = new Connection(address, model, options);
    const api = await (await driver()).connect(connection);
    const { ChatModel } = await import('./remote/chat/model.ts');
    return new ChatModel(await identify(model), can, api, connection);
  }
  return { prefix: address.prefix, can, load, identify };
}

/** One that takes token ids, and gives their probabilities. */
function tokenServer(address: Address, driver: Driver<TokenServer>): Backend {
  async function reach(model: string, options: ModelLoading): Promise<TokenServer> {
    return (await driver()).connect(new Connection(address, model, options));
  }
  return {
    prefix: address.prefix,
    can: SERVED_ABILITIES,
    load: async (model, options) =>
      (await import('./remote/tokens/model.ts')).ServedModel.open(await reach(model, options), options),
    identify: async (model, options) => (await reach(model, options)).info,
  };
}

const onPort = (prefix: string, port: number): Address => ({ prefix, usualUrl: `http://127.0.0.1:${port}` });

export const backends: Backend[] = [
  tokenServer(onPort('llamacpp', 8080), () => import('./remote/tokens/llamacpp.ts')),
  tokenServer(onPort('vllm', 8000), () => import('./remote/tokens/vllm.ts')),
  tokenServer(onPort('sglang', 30_000), () => import('./remote/tokens/sglang.ts')),
  chatApi(onPort('ollama', 11_434), { requireCall: false }, () => import('./remote/chat/ollama.ts')),
  chatApi({ prefix: 'openai' }, {}, () => import('./remote/chat/openai.ts')),
  chatApi(
    { prefix: 'anthropic' },
    { tokenProbabilities: false, requireCallInThought: false },
    () => import('./remote/chat/anthropic.ts'),
  ),
];

export function backendOf(model: string): Backend {
  return backends.find(({ prefix }) => model.startsWith(`${prefix}:`)) ?? engine;
}

export function loadModel(model: string, options: ModelLoading = {}): Promise<Model> {
  return backendOf(model).load(model, options);
}

export async function loadScoringModel(model: string, options: ModelLoading = {}): Promise<ScoringModel> {
  requireAbility('score', model, backendOf(model).can, 'Scoring');
  return asScoring(await loadModel(model, options), 'Scoring');
}
