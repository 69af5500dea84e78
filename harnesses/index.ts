import { abstract } from './abstract.ts';
import { abstractBan } from './abstract-ban.ts';
import { ban } from './ban.ts';
import { clean } from './clean.ts';
import { echo } from './echo.ts';
import type { AnyHarness } from './harness.ts';
import { instruction } from './instruction.ts';
import { legal } from './legal.ts';
import { verbatim } from './verbatim.ts';

export const harnesses: readonly AnyHarness[] = [clean, verbatim, instruction, abstract, ban, abstractBan, echo, legal];
