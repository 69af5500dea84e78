/**
 * The stream that Ink reads keys from. Ink 6 throws on keys that it does not know, joins those that are typed fast, and
 * takes pasted text for keys. So Node's own reader goes first, and Ink gets one known key, or one whole paste, at a time.
 */
import { emitKeypressEvents, type Key as Keypress } from 'node:readline';
import { Readable } from 'node:stream';
import type { Key } from 'ink';
import type { Action } from '../state/state.ts';

/** Each key that has a name: the sequence that Ink knows it by, and its flag in Ink's `Key`. */
const NAMED: Record<string, [sequence: string, flag: keyof Key] | undefined> = {
  up: ['\x1b[A', 'upArrow'],
  down: ['\x1b[B', 'downArrow'],
  right: ['\x1b[C', 'rightArrow'],
  left: ['\x1b[D', 'leftArrow'],
  home: ['\x1b[H', 'home'],
  end: ['\x1b[F', 'end'],
  pageup: ['\x1b[5~', 'pageUp'],
  pagedown: ['\x1b[6~', 'pageDown'],
  enter: ['\r', 'return'],
  tab: ['\t', 'tab'],
  backspace: ['\b', 'backspace'],
  escape: ['\x1b', 'escape'],
};

/** It opens a paste, so that even one pasted letter is no key. No key gives this character, which is for private use. */
const PASTED = '\u{f0000}';

function sequenceOf(text: string | undefined, { name = '', ctrl, meta }: Keypress): string | undefined {
  if (ctrl) return /^[a-z]$/.test(name) ? text : undefined;
  if (meta && name !== 'escape') return undefined;
  if (text && !/\p{Cc}/u.test(text)) return text;
  return NAMED[name === 'return' ? 'enter' : name]?.[0];
}

/** `intercept` hears a control key's letter first, and says whether it has dealt with it. */
export function keyboardFor(
  terminal: NodeJS.ReadStream,
  intercept: (letter: string) => boolean,
): { stream: NodeJS.ReadStream; release(): void } {
  const stream = new Readable({ objectMode: true, read() {} });
  let pasted: string | undefined;
  function onKeypress(text: string | undefined, key: Keypress): void {
    if (key.name === 'paste-start') pasted = '';
    else if (key.name === 'paste-end') {
      stream.push(PASTED + (pasted ?? '').replace(/[\r\n]+$/, '').replace(/\p{Cc}+/gu, ' '));
      pasted = undefined;
    } else if (pasted !== undefined) pasted += text ?? '';
    else if (!(key.ctrl && intercept(key.name ?? ''))) {
      const sequence = sequenceOf(text, key);
      if (sequence) stream.push(sequence);
    }
  }
  emitKeypressEvents(terminal, { escapeCodeTimeout: 50 } as never);
  terminal.on('keypress', onKeypress).resume();
  // The real terminal's mode is set by whoever takes it over.
  const asTerminal = { isTTY: true, setRawMode() {}, setEncoding() {}, ref() {}, unref() {} };
  return {
    stream: Object.assign(stream, asTerminal) as unknown as NodeJS.ReadStream,
    release: () => terminal.off('keypress', onKeypress).pause(),
  };
}

/** From what `useInput` hears to the reducer's action. A key is a character, or a name such as `left` or `ctrl+c`. */
export function actionOf(input: string, key: Key): Action {
  if (input.startsWith(PASTED)) return { type: 'paste', text: input.slice(PASTED.length) };
  const name = Object.keys(NAMED).find((each) => key[NAMED[each]?.[1] as keyof Key]);
  return { type: 'key', key: name ?? (key.ctrl ? `ctrl+${input}` : input) };
}
