/** The list of formats, and what follows from a format's name. */

import { findByName } from '../src/core/errors.ts';
import type { Format, FormatName } from './format.ts';
import { chatFormat, completionFormat } from './plain.ts';
import { ragenFormat } from './ragen.ts';
import { SPACE_AFTER_LABEL } from './render.ts';
import { say, type Wording } from './say.ts';

export const formats: readonly Format[] = [chatFormat, completionFormat, ragenFormat];

export const formatNames: FormatName[] = formats.map(({ name }) => name);

export function findFormat(name: FormatName): Format {
  return findByName('format', formats, name);
}

export function canLayOut(format: FormatName, game: string): boolean {
  return (findFormat(format).onlyGame ?? game) === game;
}

/** It takes any name, since a recording may be in a format that only a later Backfire has. */
export function hasFixedNotation(format: FormatName): boolean {
  return formats.some(({ name, fixedNotation }) => name === format && fixedNotation);
}

/** As in "completion format", for whatever is not the default. A tool task has neither to choose. */
export function describeLayout({ format, notation }: { format: FormatName; notation: string }): string[] {
  return [...(format === 'chat' ? [] : [`${format} format`]), ...(notation === 'code' ? [] : [`${notation} notation`])];
}

/** The label before each action, in a format that is plain text. */
export function labelOf(format: FormatName, wording: Wording): string | undefined {
  const { labelKey } = findFormat(format);
  return labelKey && say(wording, labelKey);
}

/** What stands between the prompt and a move's spelling. */
export function leadOf(format: FormatName): string {
  return findFormat(format).labelKey ? SPACE_AFTER_LABEL : '';
}
