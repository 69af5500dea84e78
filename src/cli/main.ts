#!/usr/bin/env node
import { CommanderError } from 'commander';
import { Declined, InputError, messageOf } from '../core/errors.ts';
import { printableLines } from '../core/text.ts';
import { watchStreams } from './output.ts';
import { buildProgram } from './program.ts';

// React's development build keeps a record of every render, and so grows without end.
process.env.NODE_ENV = 'production';

watchStreams(fail);
process.on('uncaughtException', fail);

function fail(error: unknown): never {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const text = process.env.BACKFIRE_DEBUG && error instanceof Error ? `${error.stack}` : messageOf(error);
  // Registered last, so that it is written after the screen has given the terminal back.
  process.on('exit', () => process.stderr.write(`backfire: ${printableLines(text)}\n`));
  process.exit(error instanceof InputError && !(error instanceof Declined) ? 2 : 1);
}

await (await buildProgram(process.argv.slice(2))).parseAsync().catch(fail);
