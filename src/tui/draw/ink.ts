/**
 * The three parts of Ink that lay out a frame. Its entry point also loads its own terminal handling, which is not used
 * here and brings over 300 files that slow every start. These paths are why Ink is held to one minor version.
 */
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type * as Ink from 'ink';

async function part<Name extends keyof typeof Ink>(file: string): Promise<(typeof Ink)[Name]> {
  return (await import(new URL(file, pathToFileURL(createRequire(import.meta.url).resolve('ink'))).href)).default;
}

export const [Box, Transform, renderToString] = await Promise.all([
  part<'Box'>('components/Box.js'),
  part<'Transform'>('components/Transform.js'),
  part<'renderToString'>('render-to-string.js'),
]);
