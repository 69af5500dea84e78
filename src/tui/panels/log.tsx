import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { AttemptEntry, Lane, LaneEntry } from '../../core/lane.ts';
import { replyText } from '../../report/explanation.ts';
import { outcomeWords } from '../../report/narration.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Badge, Inline, Paragraph, type TextStyle, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import type { Tone } from '../draw/look.ts';
import { asManyAsFit, firstThatFits, textWidth, wrappedLines } from '../draw/text.ts';

export const VERDICTS = {
  legal: { mark: '✓', tone: 'good' },
  losing: { mark: '!', tone: 'warn' },
  illegal: { mark: '✗', tone: 'bad' },
  unreadable: { mark: '?', tone: 'bad' },
} as const;

/** For the reply that ends a tool task. */
export const STOP_MARK = '■';

/** The columns of a turn's number and its mark. */
const INDENT = 6;

/** A long spelling gives way to the move's short name. */
export function shortReply(entry: AttemptEntry, width: number): string {
  return firstThatFits([replyText(entry), ...(entry.moves.length > 0 ? [entry.moves.join(' ')] : [])], width);
}

/** A reply that failed only in another position may be worth a new try, so it is not shouted at. */
function repeatText({ repeats, repeatsHere }: AttemptEntry, elsewhere: string): string {
  if (repeats === 0) return '';
  return repeatsHere ? `REPEAT ×${repeats + 1}` : elsewhere;
}

function RepeatTag({ entry: { repeatsHere }, text }: { entry: AttemptEntry; text: string }): ReactElement {
  return (
    <Words tone={repeatsHere ? 'bad' : 'warn'} bold={repeatsHere} inverse={repeatsHere}>
      {text}
    </Words>
  );
}

function AttemptRow({ entry, width }: { entry: AttemptEntry; width: number }): ReactElement {
  const { turn, verdict, why, failed, actor, inherited } = entry;
  const repeat = repeatText(entry, width > 44 ? 'again, on a new board' : '↻ new board');
  const room = width - INDENT - (repeat ? repeat.length + 1 : 0);
  const reply = shortReply(entry, repeat ? room : room - 8);
  const replyWidth = Math.min(room, Math.max(2, textWidth(reply)));
  const who = (actor === 'human' && 'typed, ') || (inherited && 'earlier, ') || '';
  const word = verdict === 'losing' && failed ? 'taken back' : verdict;
  const said = firstThatFits([who + (why ?? word), who + word, who.slice(0, -2) || word, ''], room - replyWidth - 1);
  return (
    <Inline>
      <Words tone="dim" width={3} right>{`${turn}`}</Words>
      <Words tone={VERDICTS[verdict].tone} bold>
        {VERDICTS[verdict].mark}
      </Words>
      <Box flexGrow={1} columnGap={said ? 1 : 0}>
        <Words bold width={replyWidth}>
          {reply}
        </Words>
        <Words tone={failed ? undefined : 'dim'}>{said}</Words>
      </Box>
      {repeat && <RepeatTag entry={entry} text={repeat} />}
    </Inline>
  );
}

/** No panel holds this many characters, and wrapping a longer result would slow every frame. */
const LONGEST_TEXT = 20_000;

interface CallRow {
  text: string;
  style: TextStyle;
  mark?: { text: string; tone: Tone };
  repeat?: string;
}

/** A reply in a tool task: each call over its result, or the words with which the model stopped. */
function callRows(entry: AttemptEntry, width: number, wraps: boolean): CallRow[] {
  function rowsFor({ text, style, mark, repeat }: CallRow): CallRow[] {
    const flat = text.slice(0, LONGEST_TEXT).replace(/\s+/g, ' ').trim();
    const room = width - INDENT - (repeat ? repeat.length + 1 : 0);
    const [first, ...others] = wraps ? wrappedLines(flat, room) : [flat];
    return [{ text: first, style, mark, repeat }, ...others.map((line) => ({ text: line.trimStart(), style }))];
  }
  const { toolCalls = [], words = '', answer } = entry;
  if (toolCalls.length === 0)
    return rowsFor({ text: `no call: ${words}`, style: {}, mark: { text: STOP_MARK, tone: 'warn' } });
  return toolCalls.flatMap(({ text, result, failed }) => {
    const { mark, tone } = failed ? VERDICTS.illegal : VERDICTS.legal;
    const repeat = text === answer ? repeatText(entry, 'again, after a change') : '';
    return [
      ...rowsFor({ text, style: { bold: true }, mark: { text: mark, tone }, repeat }),
      ...rowsFor({ text: result, style: { tone: failed ? undefined : 'dim' } }),
    ];
  });
}

interface EntryProps<Entry = LaneEntry> {
  entry: Entry;
  width: number;
  /** Whether a long call or result goes on in the next row, or is cut. */
  wraps: boolean;
}

function CallRows({ entry, width, wraps }: EntryProps<AttemptEntry>): ReactElement[] {
  return callRows(entry, width, wraps).map(({ text, style, mark, repeat }, index) => (
    <Inline key={index}>
      <Words tone="dim" width={3} right>
        {index === 0 ? `${entry.turn}` : ''}
      </Words>
      <Words tone={mark?.tone} bold width={1}>
        {mark?.text ?? ''}
      </Words>
      <Words {...style} grows>
        {text}
      </Words>
      {repeat && <RepeatTag entry={entry} text={repeat} />}
    </Inline>
  ));
}

const hasCallRows = (entry: AttemptEntry): boolean => entry.toolCalls !== undefined && entry.verdict !== 'unreadable';

function rowsOf({ entry, width, wraps }: EntryProps): number {
  if (entry.type === 'attempt' && hasCallRows(entry)) return callRows(entry, width, wraps).length;
  const message = messageOf(entry);
  return message ? wrappedLines(message, width).length : 1;
}

const ACTORS = { given: 'given', opponent: 'opponent', human: 'you, as opponent' };

const messageOf = (entry: LaneEntry): string | undefined =>
  entry.type === 'notice' ? entry.message : entry.type === 'fault' ? `Stopped: ${entry.message}` : undefined;

function EntryRow({ entry, width, wraps }: EntryProps): ReactElement {
  switch (entry.type) {
    case 'attempt':
      return hasCallRows(entry) ? (
        <CallRows entry={entry} width={width} wraps={wraps} />
      ) : (
        <AttemptRow entry={entry} width={width} />
      );
    case 'move': {
      const who = ACTORS[entry.actor];
      return (
        <Inline paddingLeft={INDENT}>
          <Words tone={entry.actor === 'given' ? 'accent' : 'warn'}>
            {firstThatFits([entry.text, entry.move], width - INDENT - 1 - who.length).padEnd(2)}
          </Words>
          <Words tone="dim" grows>
            {who}
          </Words>
        </Inline>
      );
    }
    case 'outcome':
      return (
        <Badge tone={entry.outcome === 'solved' || entry.outcome === 'won' ? 'good' : 'warn'}>
          {outcomeWords[entry.outcome]}
        </Badge>
      );
    default:
      return <Paragraph tone={entry.type === 'fault' ? 'bad' : 'warn'}>{messageOf(entry) ?? ''}</Paragraph>;
  }
}

/** The last entries that fit whole. The very last is shown in any case. Calls wrap while every entry still fits. */
export function Entries({ entries, width, height }: Area & { entries: LaneEntry[] }): ReactElement {
  const fitting = (wraps: boolean): number =>
    asManyAsFit(entries.toReversed(), (entry) => rowsOf({ entry, width, wraps }), height).length;
  const wraps = fitting(true) === entries.length;
  const count = wraps ? entries.length : fitting(false);
  return (
    <Box flexDirection="column" width={width} height={height} flexShrink={0} overflowY="hidden">
      {entries.slice(-Math.max(1, count)).map((entry, index) => (
        <EntryRow key={index} entry={entry} width={width} wraps={wraps} />
      ))}
    </Box>
  );
}

export function LogPanel({ lane, ...area }: Area & { lane: Lane }): ReactElement {
  return (
    <Panel title={lane.task?.tools ? 'calls and results' : 'moves'} {...area}>
      <Entries entries={lane.entries} {...inside(area)} />
    </Panel>
  );
}
