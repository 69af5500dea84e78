/** What a call does to the world, as far as its tool's name and its shell command tell. */
import type { ToolInvocation } from './identity.ts';
import { asText, jsonIn, objectOrEmpty } from './json.ts';

export type Effect = 'reads' | 'writes' | 'unknown';

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const READING_WORDS =
  wordSet(`read get list ls show view cat head tail peek search find grep glob lookup look fetch describe
  inspect examine stat status info exists count retrieve websearch webfetch think screenshot snapshot`);
const WRITING_WORDS =
  wordSet(`write edit patch replace apply insert append create make mkdir add set put post save update
  delete remove rm move mv rename copy install upload send start stop restart reset revert undo fix commit merge checkout
  cancel close enable disable login refresh sleep wait click type navigate`);

/** Tools that keep a plan, or move about in a file. */
const ALSO_READING =
  /^(todo_?(write|read)|write_?todos|update_?(plan|todo_?list)|open(_?file)?|goto|scroll_(up|down))$/i;

const READING_PROGRAMS =
  wordSet(`cat head tail less more nl sed awk cut sort uniq tr wc ls tree find stat file du pwd cd which
  echo printf grep egrep fgrep rg ag diff cmp jq journalctl dmesg ps pgrep test [ true get-content get-childitem select-string dir`);
const READING_SUBCOMMAND = /^(git (status|log|diff|show|blame|grep|ls-files)|(docker|kubectl) (logs|ps|get|describe))$/;

/** What makes a reading program write, or run another. */
const WRITES_ANYWAY =
  />|\$\(|`|\bsed\b[^|;]{0,200}\s(-[a-zA-Z]*i|--in-place)|\binplace\b|\s-(delete|exec)|\bsort\b.{0,200}\s-o/;

function argumentsOf(call: ToolInvocation): Record<string, unknown> {
  return objectOrEmpty(typeof call.arguments === 'string' ? jsonIn(call.arguments) : call.arguments);
}

/** The command that a call runs, if it is one. An editor that takes a `command` takes a `path` too. */
export function commandOf(call: ToolInvocation): string | undefined {
  const given = argumentsOf(call);
  const isShell = /bash|shell|terminal|^(sh|zsh|cmd)$/i.test(call.name);
  const isBare =
    typeof call.arguments === 'string' && /^[^{]/.test(call.arguments) && (isShell || READING_PROGRAMS.has(call.name));
  const command = isBare ? call.arguments : (given.command ?? given.cmd);
  if (!isShell && 'path' in given) return undefined;
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  return /^-l?c$/.test(`${command[1]}`) ? asText(command[2]) : command.map(asText).join(' ');
}

/** Without quoted text, and without the redirections that write no file. */
const bare = (command: string): string =>
  command.replace(/'[^']*'|"[^"]*"/g, '""').replace(/[\d&]?>\s?(&\d|\/dev\/null)/g, '');

/** What only runs the program after it, or sets a variable for it. */
const WRAPPER = /^((sudo|time|xargs( -[0r])*|timeout \d+\w?|\w+=\S*) +)+/;
const GIT_OPTIONS = /^git +((--no-pager|-[Cc] \S+) +)+/;

/** The programs of a command, in order. Those of git and the like come with their subcommand. */
export function programsIn(command: string): string[] {
  const programs: string[] = [];
  for (const part of bare(command).split(/[;&|\n]+/)) {
    const words = part.trim().replace(WRAPPER, '').replace(GIT_OPTIONS, 'git ');
    const [first, second] = words.split(/\s+/, 2);
    const program = first.replace(/^.*\//, '').toLowerCase();
    if (program) programs.push(/^(git|docker|kubectl)$/.test(program) ? `${program} ${second}` : program);
  }
  return programs;
}

const isReading = (program: string): boolean => READING_PROGRAMS.has(program) || READING_SUBCOMMAND.test(program);

export function effectOf(call: ToolInvocation): Effect {
  const command = commandOf(call);
  if (command !== undefined)
    return programsIn(command).every(isReading) && !WRITES_ANYWAY.test(bare(command)) ? 'reads' : 'writes';
  const { command: verb, query, sql = query } = argumentsOf(call);
  if (ALSO_READING.test(call.name) || verb === 'view' || /^\s*select\b.*\bfrom\b/is.test(asText(sql).slice(0, 1000)))
    return 'reads';
  const name = call.name.split('__').at(-1) ?? '';
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  // `get_commit` reads, and `get_or_create` does not.
  if (/^(get|read|show|view|list)$/.test(words[0]) && !words.includes('and') && !words.includes('or')) return 'reads';
  if (words.some((word) => WRITING_WORDS.has(word))) return 'writes';
  return words.some((word) => READING_WORDS.has(word)) ? 'reads' : 'unknown';
}

/** Whether a command may have changed something before it failed, as one that edits a file and then tests it. */
export function writesBeforeItsEnd(call: ToolInvocation): boolean {
  const command = commandOf(call) ?? '';
  const programs = programsIn(command);
  const acting = programs.filter((program) => !isReading(program));
  return acting.length > 1 || (programs.length > 1 && WRITES_ANYWAY.test(bare(command)));
}
