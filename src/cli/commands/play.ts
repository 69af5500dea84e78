import type { Command } from 'commander';
export function play(_program: Command): void {}
