/** From any name that a user can give to the one value that it stands for. */

import { InputError } from '../src/core/errors.ts';
import type { HarnessData } from '../src/core/harness.ts';
import { unique } from '../src/core/lists.ts';
import type { Harness } from './harness.ts';
import { blind, conditions, harnesses, MUST_CALL, verbatim } from './listed.ts';
import type { AnyPluginHarness } from './plugin.ts';
import { spelledOut } from './remedies.ts';
import { traces } from './traces.ts';

/** Where a name is looked up, besides the built-in ones. */
export interface Names {
  /** The harnesses of the user's files. They come first. */
  own?: readonly HarnessData[];
  /** The listed harnesses, and those of any plug-ins. */
  listed?: readonly Harness[];
  /** What an action is called in a remedy's ending. By default, "move". */
  noun?: string;
}

export function fromPlugin(plugin: AnyPluginHarness): Harness {
  const { name, summary, instructs, constrain } = plugin;
  return { name, summary, trace: name, instructs, pluginConstrains: constrain && true, plugin };
}

const forcingACall = (summary: string): string => `forces a call; ${summary}`;

function summaryOf({ mustCall, ...rest }: HarnessData): string {
  const { trace, ending, wording, decoder } = rest;
  if (mustCall) return forcingACall(summaryOf(rest));
  if (ending) return `adds "${ending}"`;
  if (wording) return 'has a wording of its own';
  return decoder ? `${trace}, with the ${decoder} decoder` : trace;
}

function builtIn(name: string, names: Names): Harness | undefined {
  const { listed = harnesses, noun = 'move' } = names;
  const named = [...listed, blind, ...conditions].find((harness) => harness.name === name);
  if (named) return named;
  if (name === MUST_CALL || name.startsWith(`${MUST_CALL}-`)) {
    const base = builtIn(name.slice(MUST_CALL.length + 1) || verbatim.name, names);
    return base && { ...base, name, mustCall: true, summary: forcingACall(base.summary) };
  }
  const spelled = spelledOut(name, noun);
  return spelled && { ...spelled, summary: summaryOf(spelled) };
}

/**
 * The harness with all that it takes from the one that it starts from. Where that one is a plug-in's and is not loaded,
 * the result can be described, and `checkCanApply` refuses it.
 */
export function harnessFrom(data: HarnessData, names: Names = {}): Harness {
  const stated = Object.entries(data).filter(([, value]) => value !== undefined);
  const base = builtIn(data.trace, names);
  return {
    ...base,
    ...(Object.fromEntries(stated) as HarnessData),
    trace: base?.trace ?? data.trace,
    summary: summaryOf(data),
  };
}

export function harnessNamed(name: string, names: Names = {}): Harness | undefined {
  const own = names.own?.find((harness) => harness.name === name);
  return own ? harnessFrom(own, names) : builtIn(name, names);
}

export function knownNames({ own = [], listed = harnesses }: Names): string {
  const names = unique([...own, ...listed, blind, ...conditions].map(({ name }) => name));
  return `${names.join(', ')}, ${MUST_CALL}, or a remedy such as move-different`;
}

export function findHarness(name: string, names: Names = {}): Harness {
  const found = harnessNamed(name, names);
  if (found) return found;
  throw new InputError(`Unknown harness "${name}". Choose from: ${knownNames(names)}; or name a .yaml file.`);
}

/** Whether it starts from a plug-in's harness that has not been loaded. */
export function lacksPlugin({ trace, plugin }: Harness): boolean {
  return !plugin && !Object.hasOwn(traces, trace);
}
