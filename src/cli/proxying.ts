/** Runs the proxy until it is stopped: on the screen, or with plain lines where there is no terminal. */
import { harnessGiven } from '../../harnesses/file.ts';
import type { Exchange } from '../agents/exchange.ts';
import { knownIn } from '../arena/catalog.ts';
import { commandLine } from '../core/command.ts';
import { messageOf } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import { momentAsJson, narrateMoment } from '../experiments/audit/timeline.ts';
import { checkCanProxy, type HarnessOptions } from '../proxy/harnessed.ts';
import { Recorder } from '../proxy/recorder.ts';
import { startProxy } from '../proxy/server.ts';
import { Upstream } from '../proxy/upstream.ts';
import { type News, tallyInWords, Watch } from '../proxy/watch.ts';
import type { Session } from '../tui/session.ts';
import { defaultEpisode, openArena, type ViewOptions, wantsScreen } from './arena.ts';
import type { ModelFlags } from './model-options.ts';
import { print, printJson, tell } from './output.ts';
import type { PluginOptions } from './plugin-options.ts';

interface ProxyFlags extends ViewOptions, ModelFlags, PluginOptions, HarnessOptions {
  upstream: string;
  port: number;
  harness?: string;
  out?: string;
}

function printNews({ timeline: { label }, moments }: News, json?: boolean): void {
  for (const moment of moments) {
    if (json) printJson({ conversation: label, ...momentAsJson(moment) });
    else print(narrateMoment(moment).replace(/^/gm, `${label.replace('conversation ', '#')} `));
  }
}

export async function runProxy(flags: ProxyFlags): Promise<void> {
  const { out, model } = flags;
  const upstream = new Upstream(flags.upstream);
  const known = { ...knownIn(flags.catalog), noun: 'call' };
  const harness = flags.harness === undefined ? undefined : harnessGiven(flags.harness, known);
  if (harness) checkCanProxy(harness);
  const recorder = out === undefined ? undefined : new Recorder(out);
  const watch = new Watch(flags);
  const { tally } = watch;
  let screen: Session | undefined;

  function show(latest?: string, message?: string): void {
    const proxy = { url, harness: harness?.name, tally: tallyInWords(tally) };
    if (screen)
      screen.dispatch({ type: 'heard', file: { conversations: watch.timelines, model, proxy }, latest, message });
    else if (message) tell(printable(message));
  }

  function hear(exchange: Exchange): void {
    try {
      const news = watch.hear(exchange);
      if (news && !wantsScreen(flags)) printNews(news, flags.json);
      const fault = exchange.notes.map(({ text }) => ` ${text}`).join('');
      const passed = `${exchange.method} ${exchange.path} went on untouched: ${exchange.untouched}.${fault}`;
      show(news?.timeline.label, news ? undefined : passed);
    } catch (error) {
      show(undefined, `An exchange cannot be shown: ${messageOf(error)}`);
    }
  }

  const { url, secrets, stop } = await startProxy({
    ...flags,
    upstream,
    harness,
    onExchange(exchange) {
      try {
        recorder?.append(exchange);
      } catch (error) {
        tally.unrecorded++;
        show(undefined, `${messageOf(error)} The request went through, and is not on record.`);
      }
      hear(exchange);
    },
    onRefusal(reason) {
      tally.refused++;
      show(undefined, `Refused a request, because ${reason}.`);
    },
  });

  process.on('exit', () => {
    screen = undefined;
    stop();
    tell([`${tallyInWords(tally).join(', ')}.`, ...secrets.notices].join(' '));
    if (out !== undefined && tally.requests > 0) tell(`To go through them:\n  ${commandLine(['audit', out], {})}`);
  });
  if (wantsScreen(flags)) {
    await openArena(flags, defaultEpisode, (session) => {
      screen = session;
      show();
    });
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
  const doing = harness ? `applies ${harness.name}` : 'changes nothing';
  const keeping = recorder ? `records to ${recorder.path}` : 'records nothing';
  tell(`Give your agent the base URL ${url}\nThe proxy ${doing}, and ${keeping}. Ctrl-C stops it.`);
}
