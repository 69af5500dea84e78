/** The commands that Backfire prints for a user to copy. */
import { shellQuoted } from './text.ts';

/** A list repeats its flag. Null is a value that may hold a key, which the shell is asked for. */
export type Flags = Record<string, string | number | string[] | null | undefined>;

/** As this process was started: in a clone, or under npx, there is no `backfire` on the path. */
function programName(): string {
  const { npm_lifecycle_event: event, npm_lifecycle_script: script = '' } = process.env;
  if (event === 'start' && script.endsWith('dist/src/cli/main.js')) return 'npm start -s --';
  return event === 'npx' && /^["']?backfire\b/.test(script) ? 'npx backfire-arena' : 'backfire';
}

/** For a POSIX shell. */
export function commandLine(start: string[], flags: Flags): string {
  const words = [programName(), ...start.map(shellQuoted)];
  for (const [flag, value] of Object.entries(flags)) {
    if (value === null) words.push(`--${flag}`, `"\${${flag.toUpperCase().replaceAll('-', '_')}:?}"`);
    for (const each of [value ?? []].flat()) words.push(`--${flag}`, shellQuoted(`${each}`));
  }
  return words.join(' ');
}
