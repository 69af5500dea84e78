/** Models as the library's users see them: one that Backfire loaded, or an object of their own with the same shape. */
import { InputError } from '../core/errors.ts';
import type { ModelInfo } from '../core/events.ts';
import { hasTools } from '../core/message.ts';
import { type Abilities, type Model as FullModel, modelWith, showPlainly } from './model.ts';
import { readReply } from './text/read-reply.ts';

/** Close it when done: a local model keeps a process running. */
export interface Model {
  info: ModelInfo;
  can?: Abilities;
  close(): void;
}

/** An ability that is left out is taken to be absent. */
export interface OwnModel extends Partial<Pick<FullModel, 'generate' | 'score' | 'show' | 'close'>> {
  info: Pick<ModelInfo, 'model'> & Partial<ModelInfo>;
  can?: Partial<Abilities>;
}

/** Text that answers a prompt with tools is read for calls in plain text. */
function readingCalls(generate: FullModel['generate']): FullModel['generate'] {
  return async function* (prompt, options) {
    const reply = yield* generate(prompt, options);
    return hasTools(prompt) && typeof reply === 'string' ? readReply(reply) : reply;
  };
}

export function asFullModel(given: Model | OwnModel): FullModel {
  const own: OwnModel = given;
  const name = own?.info?.model;
  if (typeof name !== 'string')
    throw new InputError('A model comes from loadModel, or is an object whose "info.model" names it.');
  const can = {
    score: own.score !== undefined,
    constrain: false,
    tokenProbabilities: false,
    rawPrompts: false,
    requireCall: false,
    ...own.can,
  };
  if (can.score && typeof own.score !== 'function')
    throw new InputError(`${name} says that it can score, and has no "score" function.`);
  const cannotWrite = (): never => {
    throw new InputError(`${name} has no "generate" function, so it cannot play.`);
  };
  return modelWith(given as FullModel, {
    info: { revision: 'unversioned', device: 'remote', ...own.info },
    can,
    show: own.show?.bind(own) ?? showPlainly,
    generate: own.generate ? readingCalls(own.generate.bind(own)) : cannotWrite,
  });
}
