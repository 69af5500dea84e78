/** An agent's transcript on the screen: one conversation at a time, step by step. */
import type { CallMoment, Moment, Timeline } from '../../experiments/audit/timeline.ts';
import { newPlayback, type Pacing, type Playback, showUpTo } from './playback.ts';

export interface AgentFile {
  conversations: Timeline[];
  /** It scores a failure, and need not be the model that made the calls. */
  model?: string;
  /** While a proxy is running. There may then be no conversation yet. */
  proxy?: { url: string; harness?: string; tally: string[] };
}

export interface AgentShow {
  kind: 'agent';
  file: AgentFile;
  /** Which of the file's conversations is in view. */
  index: number;
  /** Its state is the latest call that has been shown. */
  playback: Playback<Moment, CallMoment | undefined>;
}

export function newAgentShow(file: AgentFile, index: number): AgentShow {
  const playback = newPlayback<Moment, CallMoment | undefined>(undefined, file.conversations[index]?.moments ?? []);
  if (!file.proxy) return { kind: 'agent', file, index, playback };
  const live = { ...playback, live: true, complete: false };
  return { kind: 'agent', file, index, playback: showUpTo(live.events.length)(live, agentPacing) };
}

/** After a proxy has heard more. The view follows the `latest` conversation to speak, unless the user has paused. */
export function heardMore(before: AgentShow | undefined, file: AgentFile, latest?: string): AgentShow {
  const isHeld = before?.playback.paused === true && before.file.conversations.length > 0;
  const inView = before?.file.conversations[before.index]?.label;
  const wanted = isHeld ? inView : (latest ?? inView);
  const index = file.conversations.findIndex(({ label }) => label === wanted);
  const show = newAgentShow(file, Math.max(0, index));
  const cursor = Math.min(isHeld ? before.playback.cursor : Number.POSITIVE_INFINITY, show.playback.events.length);
  return { ...show, playback: { ...showUpTo(cursor)(show.playback, agentPacing), paused: isHeld } };
}

const isFailedCall = (moment: Moment): moment is CallMoment => moment.kind === 'call' && moment.failure !== undefined;

export const agentPacing: Pacing<Moment, CallMoment | undefined> = {
  reduce: (latest, moment) => (moment.kind === 'call' ? moment : latest),
  dwellOn: (moment) => (isFailedCall(moment) ? 1500 : 500),
  restsBefore: (moments, index) => moments[index - 1]?.kind === 'call',
  isFailure: isFailedCall,
};

export function shownMoments({ playback }: AgentShow): readonly Moment[] {
  return playback.events.slice(0, playback.cursor);
}

export function lastFailedCall(show: AgentShow): CallMoment | undefined {
  return shownMoments(show).findLast(isFailedCall);
}
