/**
 * The stream that Ink draws into. Ink 6 wipes the scrollback when a frame is as tall as the terminal, and shows nothing
 * where the variable CI is set. With its `debug` option it only hands over each whole frame, and this end does the rest.
 */
import { Writable } from 'node:stream';
import chalk from 'chalk';
import type { RenderOptions } from 'ink';
import { withPictures } from '../components/picture.tsx';
import { asAscii, type Look } from '../draw/look.ts';

/** From what Ink drew to what the terminal shows. */
export function rowsOf(frame: string, look: Look): string[] {
  const whole = withPictures(frame);
  return (look.ascii ? asAscii(whole) : whole).split('\n');
}

export function framesFor(terminal: NodeJS.WriteStream, look: Look, onFrame: (rows: string[]) => void): RenderOptions {
  // Ink colours its text with this same instance, which does not know of NO_COLOR.
  chalk.level = look.colours;
  const stream = new Writable({
    decodeStrings: false,
    write(frame: string, _, done) {
      // Ink writes an empty string to learn that the stream has drained.
      if (frame) onFrame(rowsOf(frame, look));
      done();
    },
  });
  Object.defineProperty(stream, 'columns', { get: () => terminal.columns || 80 });
  return {
    stdout: stream as NodeJS.WriteStream,
    debug: true,
    patchConsole: false,
    exitOnCtrlC: false,
    isScreenReaderEnabled: false,
  };
}

/** The escape sequences that turn the `shown` rows of a whole screen into `rows`. */
export function repaint(shown: string[], rows: string[]): string {
  return rows.map((row, index) => (row === shown[index] ? '' : `\x1b[${index + 1};1H\x1b[2K${row}`)).join('');
}
