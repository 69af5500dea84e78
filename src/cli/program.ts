import { Command } from 'commander';
import { printableLines } from '../core/text.ts';
import { VERSION } from '../core/version.ts';
import { audit } from './commands/audit.ts';
import { demo } from './commands/demo.ts';
import { doctor } from './commands/doctor.ts';
import { merge } from './commands/merge.ts';
import { play } from './commands/play.ts';
import { probe } from './commands/probe.ts';
import { prompt } from './commands/prompt.ts';
import { replay } from './commands/replay.ts';
import { report } from './commands/report.ts';
import { rollouts } from './commands/rollouts.ts';
import { routing } from './commands/routing.ts';
import { score } from './commands/score.ts';
import { study } from './commands/study.ts';
import { wording } from './commands/wording.ts';
import { writeOutput } from './output.ts';
import { repeated } from './values.ts';

/** Each command imports what is heavy only when it runs. */
const commands = [
  play,
  demo,
  replay,
  probe,
  rollouts,
  routing,
  study,
  report,
  merge,
  audit,
  score,
  prompt,
  wording,
  doctor,
];

const PLUGGABLE = ['play', 'replay', 'probe', 'rollouts', 'study', 'audit', 'prompt', 'wording'];

export function buildProgram(): Command {
  const program = new Command('backfire')
    .description('Watch language models play board games and repeat the move that just failed.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      writeOut: writeOutput,
      outputError: (text, write) => write(printableLines(text.replace(/^error:/, 'backfire:'))),
    });
  for (const register of commands) register(program);
  for (const command of program.commands.filter((each) => PLUGGABLE.includes(each.name()))) {
    command
      .optionsGroup('Options:')
      .option('--plugin <file>', 'a module that adds your own games or harnesses; may be given again', repeated)
      .hook('preAction', async () => {
        for (const path of command.opts().plugin ?? []) await (await import('../arena/plugins.ts')).loadPlugin(path);
      });
  }
  return program;
}
