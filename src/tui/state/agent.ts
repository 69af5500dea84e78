/** An agent's transcript on the screen: one conversation at a time, step by step. */
import type { CallMoment, Moment, Timeline } from '../../experiments/audit/timeline.ts';
import { newPlayback, type Pacing, type Playback } from './playback.ts';

export interface AgentFile {
  conversations: Timeline[];
  /** It scores a failure, and need not be the model that made the calls. */
  model?: string;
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
  const { moments } = file.conversations[index];
  return { kind: 'agent', file, index, playback: newPlayback<Moment, CallMoment | undefined>(undefined, moments) };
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
