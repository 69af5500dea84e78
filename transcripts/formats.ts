/** The list of formats, and what follows from a format's name. */

import { findByName } from '../src/core/errors.ts';
import type { Prompt } from '../src/core/message.ts';
import type { Format, FormatName } from './format.ts';
import { chatFormat, completionFormat } from './plain.ts';
import { ragenFormat } from './ragen.ts';
import type { Wording } from './say.ts';
import { asChat, asCompletion, SPACE_AFTER_LABEL, type Transcript } from './transcript.ts';

export const formats: readonly Format[] = [chatFormat, completionFormat, ragenFormat];

export const formatNames: FormatName[] = formats.map(({ name }) => name);

export function findFormat(name: FormatName): Format {
  return findByName('format', formats, name);
}

export function canLayOut(format: FormatName, game: string): boolean {
  return (findFormat(format).onlyGame ?? game) === game;
}

/** As in "chat, code". A recording may be in a format that only a later Backfire has. */
export function describeLayout({ format, notation }: { format: FormatName; notation: string }): string {
  return formats.find(({ name }) => name === format)?.ownWords ? format : `${format}, ${notation}`;
}

export function render(transcript: Transcript, format: FormatName, wording: Wording): Prompt {
  return findFormat(format).raw ? asCompletion(transcript, wording) : asChat(transcript);
}

/** What stands between the prompt and a move's spelling. */
export function leadOf(format: FormatName): string {
  return findFormat(format).raw ? SPACE_AFTER_LABEL : '';
}
