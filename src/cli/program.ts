import { Command } from 'commander';
import { printableLines } from '../core/text.ts';
import { VERSION } from '../core/version.ts';
import { writeOutput } from './output.ts';
import { withPlugins } from './plugin-options.ts';

interface CommandEntry {
  /** The experiments have none: their names are in their own list. */
  name?: string;
  load(): Promise<(program: Command) => void>;
  takesPlugins?: boolean;
}

const entries: CommandEntry[] = [
  { name: 'play', load: async () => (await import('./commands/play.ts')).play, takesPlugins: true },
  { name: 'demo', load: async () => (await import('./commands/demo.ts')).demo },
  { name: 'replay', load: async () => (await import('./commands/replay.ts')).replay, takesPlugins: true },
  { load: async () => (await import('./commands/experiments.ts')).experimentCommands, takesPlugins: true },
  { name: 'study', load: async () => (await import('./commands/study.ts')).study, takesPlugins: true },
  { name: 'report', load: async () => (await import('./commands/report.ts')).report, takesPlugins: true },
  { name: 'compare', load: async () => (await import('./commands/compare.ts')).compare, takesPlugins: true },
  { name: 'merge', load: async () => (await import('./commands/merge.ts')).merge },
  { name: 'audit', load: async () => (await import('./commands/audit.ts')).audit, takesPlugins: true },
  { name: 'proxy', load: async () => (await import('./commands/proxy.ts')).proxy, takesPlugins: true },
  { name: 'export', load: async () => (await import('./commands/export.ts')).exportCommand, takesPlugins: true },
  { name: 'score', load: async () => (await import('./commands/score.ts')).score },
  { name: 'prompt', load: async () => (await import('./commands/prompt.ts')).prompt, takesPlugins: true },
  { name: 'wording', load: async () => (await import('./commands/wording.ts')).wording, takesPlugins: true },
  { name: 'doctor', load: async () => (await import('./commands/doctor.ts')).doctor },
];

/** Loading every command takes a third of a second. Where the arguments plainly name one, only that one is loaded. */
function entriesFor(args: string[]): CommandEntry[] {
  const isDefault = args.length === 0 || (args[0].startsWith('--') && !args.some((each) => /^(-h|--help)$/.test(each)));
  const named = entries.filter(({ name }) => name === (isDefault ? 'play' : args[0]));
  return named.length > 0 ? named : entries;
}

export async function buildProgram(args: string[] = ['help']): Promise<Command> {
  const program = new Command('backfire')
    .description('Watch language models play board games and repeat the move that just failed.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      writeOut: writeOutput,
      outputError: (text, write) => write(printableLines(text.replace(/^error:/, 'backfire:'))),
    })
    .hook('preAction', async (_, command) => (await import('./output-options.ts')).checkOutputs(command));
  const chosen = entriesFor(args);
  const registers = await Promise.all(chosen.map(({ load }) => load()));
  for (const [index, { takesPlugins }] of chosen.entries()) {
    const earlier = program.commands.length;
    registers[index](program);
    if (takesPlugins) program.commands.slice(earlier).forEach(withPlugins);
  }
  return program;
}
