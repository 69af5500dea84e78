/** `replay` of an agent's transcript: on the screen, or printed where there is no terminal. */

import { conversationsIn, type FileOptions } from '../agents/document.ts';
import { readTranscript } from '../agents/files.ts';
import type { RepeatOptions } from '../agents/repeats.ts';
import { Secrets } from '../agents/secrets.ts';
import { InputError } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import { auditConversation, countAll } from '../experiments/audit/counts.ts';
import { auditWarnings } from '../experiments/audit/findings.ts';
import { momentAsJson, narrateMoment, timelineOf } from '../experiments/audit/timeline.ts';
import { defaultEpisode, openArena, type ViewOptions, wantsScreen } from './arena.ts';
import type { ModelFlags } from './model-options.ts';
import { print, printJson, tell } from './output.ts';
import type { PluginOptions } from './plugin-options.ts';

type AgentReplayOptions = ViewOptions & PluginOptions & ModelFlags & FileOptions & RepeatOptions & { export?: string };

async function readAgentFile(path: string, options: AgentReplayOptions): Promise<ReturnType<typeof conversationsIn>> {
  try {
    return conversationsIn(await readTranscript(path), options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${path}: this is not a Backfire episode, nor an agent's transcript. ${error.message}`);
  }
}

export async function replayAgent(path: string, options: AgentReplayOptions): Promise<void> {
  const { conversations, unread } = await readAgentFile(path, options);
  if (options.export) throw new InputError(`--export needs an episode, and ${path} is an agent's transcript.`);
  const secrets = new Secrets();
  const audits = conversations.map((each) => auditConversation(each, options));
  const timelines = conversations.map((each, index) => timelineOf(secrets.maskedConversation(each), audits[index]));
  const unjudged = auditWarnings(countAll(audits), { files: 1, refusedFiles: [], unread });
  const warnings = [...secrets.masked(unjudged), ...secrets.notices];
  warnings.forEach(tell);
  if (wantsScreen(options)) {
    const file = { conversations: timelines, model: options.model };
    await openArena(options, defaultEpisode, (session) =>
      session.dispatch({ type: 'openedAgent', file, caveat: warnings.join(' ') || undefined }),
    );
  }
  for (const { label, format, moments } of timelines) {
    if (options.json) printJson({ type: 'conversation', label, format: format.name });
    else print(printable(`== ${label} (${format.name})`));
    for (const moment of moments) {
      if (options.json) printJson(momentAsJson(moment));
      else print(narrateMoment(moment));
    }
  }
}
