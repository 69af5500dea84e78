/** Several lanes at once: in columns where each has room for a board, and otherwise in rows beside one board. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { harnessSummary } from '../../arena/catalog.ts';
import { type AttemptEntry, attemptsOf, type Lane } from '../../core/lane.ts';
import { mostlyUnreadable, tally } from '../../core/measures.ts';
import { DEFAULT_HARNESS } from '../../core/settings.ts';
import { plural } from '../../core/text.ts';
import { replyText } from '../../report/explanation.ts';
import { laneNames } from '../../report/names.ts';
import { outcomeWords } from '../../report/narration.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Sentences, Words } from '../components/words.tsx';
import { boardSize } from '../draw/board.ts';
import type { Area } from '../draw/cells.ts';
import { asManyAsFit, firstThatFits, textWidth } from '../draw/text.ts';
import { BoardPanel, BoardPicture, boardPanelWidth } from '../panels/board.tsx';
import { FlatteningChart, TurnsChart } from '../panels/charts.tsx';
import { FailurePanel, failureToExplain, sentencesOn } from '../panels/failure.tsx';
import { Entries, STOP_MARK, shortReply, VERDICTS } from '../panels/log.tsx';
import { TaskView } from '../panels/task.tsx';
import { type GameShow, laneInView } from '../state/show.ts';

interface ListedLane {
  name: string;
  /** What its harness does. */
  summary: string;
  lane: Lane;
  isChosen: boolean;
  /** Ways to say where its replies first differ from the reference lane's, the longest first. */
  parting: string[];
}

function listedLanes({ header, playback, catalog, lane: chosen }: GameShow): ListedLane[] {
  const names = laneNames(header);
  const reference = Math.max(
    0,
    header.lanes.findIndex(({ harness }) => harness === DEFAULT_HARNESS),
  );
  const replies = playback.state.map((lane) => attemptsOf(lane).map(replyText));
  return playback.state.map((lane, index) => {
    const turn = 1 + replies[index].findIndex((text, at) => text !== (replies[reference][at] ?? text));
    const differs = [`differs from ${names[reference]} at turn ${turn}`, `differs at turn ${turn}`, ''];
    const summary = harnessSummary(header.lanes[index].harness, catalog, header.settings.variants);
    return {
      name: names[index],
      summary: lane.task?.tools ? summary.replace(/\bmove\b/, 'call') : summary,
      lane,
      isChosen: index === chosen,
      parting: turn > 0 ? differs : [''],
    };
  });
}

/** The one bar of a lane is its repeats, so the lane that repeats the most never looks the safest. */
function Repeats({ lane, width }: { lane: Lane; width: number }): ReactElement {
  const { attempts, repeats, repeatsHere, unreadable } = tally(lane);
  if (mostlyUnreadable({ attempts, unreadable }))
    return <Words tone="warn">{firstThatFits(['most replies are unreadable', 'mostly unreadable'], width)}</Words>;
  if (repeats > 0 && repeatsHere === 0) {
    const count = plural(repeats, 'repeat');
    const ways = lane.task
      ? [`${count}, after a change`]
      : [`${count}, on a new board`, `${count}, new board`, `${repeats} on a new board`];
    return <Words tone="warn">{firstThatFits([...ways, count], width)}</Words>;
  }
  const said = plural(repeats, 'repeat').padEnd(10);
  return (
    <Inline>
      <Words bold tone={repeats > 0 ? 'bad' : undefined}>
        {said}
      </Words>
      <Words tone="bad">{'━'.repeat(Math.round((repeats / Math.max(1, attempts)) * (width - said.length - 1)))}</Words>
    </Inline>
  );
}

function describeScore(lane: Lane, width: number): string {
  const { attempts, failures } = tally(lane);
  const legal = lane.task ? `${failures} failed` : `${attempts - failures} of ${attempts} legal`;
  if (!lane.outcome || (!lane.task && lane.outcome === 'turn-limit')) return legal;
  return firstThatFits(
    [`${legal}, ${outcomeWords[lane.outcome]}`, lane.task ? lane.outcome.replace('-', ' ') : legal],
    width,
  );
}

/** The repeats and the score, on one line. */
function ScoreLine({ lane, width }: { lane: Lane; width: number }): ReactElement {
  const score = describeScore(lane, Math.max(15, width / 3));
  const rest = width - Math.max(14, score.length) - 1;
  return (
    <Inline>
      <Box width={rest}>
        <Repeats lane={lane} width={rest} />
      </Box>
      <Words tone="dim" width={width - rest - 1} right>
        {score}
      </Words>
    </Inline>
  );
}

function replyMark(entry: AttemptEntry): string {
  if (entry.toolCalls?.length === 0 && !entry.failed) return STOP_MARK;
  const reply = shortReply(entry, 5);
  return (entry.repeats > 0 ? '↻' : VERDICTS[entry.verdict].mark) + (textWidth(reply) <= 5 ? reply : '');
}

/** The last replies, as many as fit on one line. */
function Replies({ attempts, width }: { attempts: AttemptEntry[]; width: number }): ReactElement {
  const shown = asManyAsFit(attempts.toReversed(), (entry) => textWidth(replyMark(entry)) + 1, width + 1);
  return (
    <Inline width={width}>
      {shown.toReversed().map((entry) => (
        <Words
          key={entry.turn}
          tone={entry.repeats > 0 && !entry.repeatsHere ? 'warn' : VERDICTS[entry.verdict].tone}
          bold={entry.repeatsHere}
        >
          {replyMark(entry)}
        </Words>
      ))}
    </Inline>
  );
}

function LaneRows({
  listed,
  nameWidth,
  width,
  height,
}: Area & { listed: ListedLane; nameWidth: number }): ReactElement {
  const { name, summary, lane, isChosen } = listed;
  return (
    <Box flexDirection="column" height={height} flexShrink={0}>
      <Inline>
        <Words
          bold
          tone={isChosen ? 'accent' : undefined}
          width={nameWidth + 1}
        >{`${isChosen ? '▸' : ' '}${name}`}</Words>
        <Words tone="dim">{firstThatFits([summary, ''], width - nameWidth - 2)}</Words>
      </Inline>
      {height >= 3 && (
        <Inline paddingLeft={1}>
          <Replies attempts={attemptsOf(lane)} width={width - 1} />
        </Inline>
      )}
      <Inline paddingLeft={1}>
        <ScoreLine lane={lane} width={width - 1} />
      </Inline>
    </Box>
  );
}

interface LanesProps extends Area {
  show: GameShow;
  /** Whether a small screen gives rows to the last failure's sentence. */
  explains?: boolean;
}

const SENTENCE_ROWS = 3;

/** Where there is no room for the failure's panel. */
function LastFailure({ show, width, height }: Area & { show: GameShow }): ReactElement {
  const failure = failureToExplain(laneInView(show));
  return (
    <Box height={height} marginX={1} flexDirection="column">
      {failure && <Sentences sentences={sentencesOn(show, failure)} width={width - 2} height={height} />}
    </Box>
  );
}

function InRows({ show, lanes, explains, width, height }: LanesProps & { lanes: ListedLane[] }): ReactElement {
  const chosen = laneInView(show);
  const sentence = explains && height - 2 - 3 * lanes.length >= SENTENCE_ROWS ? SENTENCE_ROWS : 0;
  const top = height - sentence;
  const board = boardPanelWidth(chosen.board, { width: Math.max(30, width - 56), height: top });
  const area = { width: width - board, height: top };
  const room = inside(area);
  const each = Math.max(2, Math.min(4, Math.floor(room.height / lanes.length)));
  const nameWidth = Math.min(room.width - 2, Math.max(...lanes.map(({ name }) => textWidth(name))));
  return (
    <Box flexDirection="column">
      <Box>
        <BoardPanel lane={chosen} name={lanes[show.lane].name} width={board} height={top} />
        <Panel
          title={[
            `one ${chosen.task ? 'task' : 'game'}, and what each lane does after a failure`,
            'what each lane does after a failure',
          ]}
          {...area}
        >
          {lanes.map((listed, index) => (
            <LaneRows key={index} listed={listed} nameWidth={nameWidth} width={room.width} height={each} />
          ))}
        </Panel>
      </Box>
      <LastFailure show={show} width={width} height={sentence} />
    </Box>
  );
}

/** From these widths on, a column's summary and score take one row each, and its replies stand beside its board. */
const WIDE_COLUMN = 40;
const SPLIT_COLUMN = 80;
const REPLIES_WIDTH = 44;
const FEWEST_REPLIES = 3;
const TASK_ROWS = 8;

function LaneColumn({ listed, ...area }: Area & { listed: ListedLane }): ReactElement {
  const { name, summary, lane, isChosen, parting } = listed;
  const { width, height } = inside(area);
  const isWide = area.width >= WIDE_COLUMN;
  const isSplit = area.width >= SPLIT_COLUMN && !lane.task;
  const summaryRows = isWide ? 1 : 2;
  const partingRows = Number(area.height >= LOWEST_COLUMN);
  const middle = height - summaryRows - (isWide ? 1 : 2) - partingRows;
  const room = isSplit ? { width: width - REPLIES_WIDTH, height: middle } : { width, height: middle - FEWEST_REPLIES };
  const board = lane.board ? boardSize(lane.board, room).height : Math.min(Math.floor(middle / 3), TASK_ROWS);
  const replies = isSplit ? { width: REPLIES_WIDTH, height: middle } : { width, height: middle - board };
  const title = isChosen ? `▸${name}` : name;
  return (
    <Panel
      title={[`${title}, after a failure:`, title].slice(isWide ? 0 : 1)}
      tone={isChosen ? 'accent' : 'dim'}
      {...area}
    >
      <Box height={summaryRows} flexDirection="column" flexShrink={0}>
        {isWide ? (
          <Words tone="other" width={width}>
            {summary}
          </Words>
        ) : (
          <Sentences sentences={[summary]} tone="other" width={width} height={summaryRows} />
        )}
      </Box>
      <Box flexDirection={isSplit ? 'row' : 'column'} flexShrink={0}>
        {lane.task ? (
          <TaskView task={lane.task} width={width} height={board} />
        ) : (
          <BoardPicture lane={lane} width={room.width} height={board} />
        )}
        <Entries entries={attemptsOf(lane)} {...replies} />
      </Box>
      {isWide ? (
        <ScoreLine lane={lane} width={width} />
      ) : (
        <>
          <Repeats lane={lane} width={width} />
          <Words>{describeScore(lane, width)}</Words>
        </>
      )}
      {partingRows > 0 && <Words tone="dim">{firstThatFits(parting, width)}</Words>}
    </Panel>
  );
}

const NARROWEST_COLUMN = 23;
const LOWEST_COLUMN = 22;
const LOWEST_WIDE_COLUMN = 16;
const LOWEST_CHART = 10;

const lowestColumn = (width: number): number => (width >= WIDE_COLUMN ? LOWEST_WIDE_COLUMN : LOWEST_COLUMN);

function InColumns({ show, lanes, explains, width, height }: LanesProps & { lanes: ListedLane[] }): ReactElement {
  const edge = (index: number): number => Math.round((index * width) / lanes.length);
  const lower = height >= LOWEST_COLUMN + LOWEST_CHART ? Math.max(LOWEST_CHART, Math.round(height * 0.32)) : 0;
  const sentence =
    explains && lower === 0 && height - SENTENCE_ROWS >= lowestColumn(width / lanes.length) ? SENTENCE_ROWS : 0;
  const failure = Math.max(50, Math.round(width * 0.3));
  const flattening = width >= 150 ? Math.round((width - failure) * 0.42) : 0;
  return (
    <Box flexDirection="column">
      <Box>
        {lanes.map((listed, index) => (
          <LaneColumn
            key={index}
            listed={listed}
            width={edge(index + 1) - edge(index)}
            height={height - lower - sentence}
          />
        ))}
      </Box>
      <LastFailure show={show} width={width} height={sentence} />
      {lower > 0 && (
        <Box>
          <FailurePanel show={show} width={failure} height={lower} />
          <TurnsChart lanes={lanes} width={width - failure - flattening} height={lower} />
          {flattening > 0 && <FlatteningChart lanes={lanes} width={flattening} height={lower} />}
        </Box>
      )}
    </Box>
  );
}

export function LanesView(props: LanesProps): ReactElement {
  const lanes = listedLanes(props.show);
  const each = props.width / lanes.length;
  const hasRoom = each >= NARROWEST_COLUMN && props.height >= lowestColumn(each);
  return hasRoom ? <InColumns lanes={lanes} {...props} /> : <InRows lanes={lanes} {...props} />;
}
