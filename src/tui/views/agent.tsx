/** An agent's conversation: its steps so far, and the latest call with its result. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { callText } from '../../agents/identity.ts';
import {
  type CallMoment,
  type CallStatus,
  explainCall,
  lineOf,
  type Moment,
  verdictOf,
} from '../../experiments/audit/timeline.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Tone } from '../draw/look.ts';
import { wrappedLines } from '../draw/text.ts';
import { type AgentShow, shownMoments } from '../state/agent.ts';

const MARKS: Record<CallStatus, { sign: string; tone: Tone }> = {
  worked: { sign: '✓', tone: 'good' },
  failed: { sign: '✗', tone: 'bad' },
  repeat: { sign: '↻', tone: 'bad' },
  loop: { sign: '↻', tone: 'warn' },
  'in doubt': { sign: '?', tone: 'warn' },
  rejected: { sign: '-', tone: 'dim' },
  cancelled: { sign: '-', tone: 'dim' },
  'no result': { sign: '?', tone: 'warn' },
};

const NUMBER_WIDTH = 4;
const VERDICT_WIDTH = 11;

function MomentRow({ moment, width }: { moment: Moment; width: number }): ReactElement {
  const room = width - NUMBER_WIDTH - VERDICT_WIDTH - 2;
  if (moment.kind !== 'call') {
    const speaker = moment.kind === 'note' ? '» proxy' : `  ${moment.role}`;
    const tone = moment.kind === 'note' ? 'warn' : moment.role === 'user' ? 'accent' : 'dim';
    return (
      <Inline paddingLeft={NUMBER_WIDTH + 1}>
        <Words tone={tone} width={VERDICT_WIDTH}>
          {speaker}
        </Words>
        <Words tone={tone} grows>
          {lineOf(moment.text, room)}
        </Words>
      </Inline>
    );
  }
  const verdict = verdictOf(moment);
  const { sign, tone } = MARKS[verdict];
  return (
    <Inline>
      <Words tone="dim" width={NUMBER_WIDTH} right>{`${moment.number}`}</Words>
      <Words tone={tone} bold={verdict === 'repeat'} width={VERDICT_WIDTH}>{`${sign} ${verdict}`}</Words>
      <Words grows>{lineOf(callText(moment.call), room)}</Words>
    </Inline>
  );
}

/** The start of a text, with a last line that says so where there is more. */
function excerpt(text: string, { width, height }: Area): string[] {
  const start = text.slice(0, width * height + 1);
  const lines = start
    .trim()
    .split(/\r?\n/)
    .flatMap((line) => wrappedLines(line.replaceAll('\t', '  '), width));
  if (lines.length <= height && start.length === text.length) return lines;
  return [...lines.slice(0, height - 1), `… (${text.length} characters in all)`];
}

const SENTENCE_LINES = 3;

function CallDetail({ moment, width, height }: Area & { moment: CallMoment }): ReactElement {
  const { call } = moment;
  const { tone } = MARKS[verdictOf(moment)];
  const sentences = explainCall(moment);
  const said = Math.min(SENTENCE_LINES, wrappedLines(sentences.join(' '), width).length);
  const asked = excerpt(callText(call), { width, height: Math.max(2, Math.floor((height - said) / 3)) });
  const answer = excerpt(call.result?.text ?? '', { width, height: height - said - asked.length });
  return (
    <>
      <Sentences sentences={sentences} tone={tone} bold width={width} height={said} />
      {[...asked, ...answer].map((line, index) => (
        <Inline key={index}>
          <Words tone={index < asked.length ? undefined : 'dim'}>{line}</Words>
        </Inline>
      ))}
    </>
  );
}

/** From this width on, the two panels stand side by side. */
const WIDE = 140;

export function AgentView({ show, width, height }: Area & { show: AgentShow }): ReactElement {
  const { conversations, proxy } = show.file;
  if (proxy && conversations.length === 0) {
    return (
      <Box width={width} height={height} flexDirection="column" alignItems="center" justifyContent="center" rowGap={1}>
        <Words>Give your agent this base URL, and run it:</Words>
        <Words tone="accent" bold>
          {proxy.url}
        </Words>
        <Words tone="dim">Its calls will show here as they happen.</Words>
      </Box>
    );
  }
  const isWide = width >= WIDE;
  const detail = isWide
    ? { width: Math.floor(width / 2), height }
    : { width, height: Math.max(9, Math.floor(height * 0.4)) };
  const steps = isWide ? { width: width - detail.width, height } : { width, height: height - detail.height };
  const latest = show.playback.state;
  return (
    <Box flexDirection={isWide ? 'row' : 'column'}>
      <Panel title="the conversation" {...steps}>
        {shownMoments(show)
          .slice(-inside(steps).height)
          .map((moment, index) => (
            <MomentRow key={index} moment={moment} width={inside(steps).width} />
          ))}
      </Panel>
      <Panel title="the latest call, and its result" {...detail}>
        {latest ? <CallDetail moment={latest} {...inside(detail)} /> : <Words tone="dim">No call so far.</Words>}
      </Panel>
    </Box>
  );
}
