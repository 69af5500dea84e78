/** The feedback's fields, below the board and the probabilities that they give. */
import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { FeedbackTrial } from '../../arena/feedback.ts';
import { percentOf } from '../../core/text.ts';
import { replyName } from '../../report/explanation.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Inline, Sentences, Words } from '../components/words.tsx';
import type { Area } from '../draw/cells.ts';
import { BoardPanel, boardPanelWidth } from '../panels/board.tsx';
import { Chance, toneOfChange } from '../panels/failure.tsx';
import { Odds } from '../panels/odds.tsx';
import { failureInView } from '../state/editor.ts';
import { type GameShow, laneInView } from '../state/show.ts';
import type { Editor, Loading } from '../state/state.ts';
import { FormView } from './form.tsx';
import { widestBoard } from './lane.tsx';
import { LoadingView } from './loading.tsx';

function Effect({
  trial: { odds, logprobs },
  name,
  width,
  height,
}: Area & { trial: FeedbackTrial; name: string }): ReactElement {
  if (!logprobs) {
    const sentences = [
      'This reply has no probability to show.',
      'You can still play on under your wording, or save it.',
    ];
    return <Sentences sentences={sentences} tone="dim" width={width} height={height} />;
  }
  const { before, lane, edited } = logprobs;
  return (
    <>
      <Words bold width={width}>{`${name} is now at ${percentOf(edited)}.`}</Words>
      <Chance label="before it failed" logprob={before} tone="dim" width={width} />
      <Chance label="as it was played" logprob={lane} tone="dim" width={width} />
      <Chance label="with your wording" logprob={edited} tone={toneOfChange(lane, edited)} width={width} />
      <Inline />
      {odds && <Odds odds={odds} width={width} height={height - 5} />}
    </>
  );
}

const FORM_ROWS = 6;

interface EditorProps extends Area {
  show: GameShow;
  editor: Editor;
  loading?: Loading;
}

export function EditorView({ show, editor, loading, width, height }: EditorProps): ReactElement {
  const { form, harness, tried } = editor;
  const reads = height > 24 ? 3 : 2;
  const top = height - FORM_ROWS - reads;
  const lane = laneInView(show);
  const board = boardPanelWidth(lane.board, { width: widestBoard(width), height: top });
  const area = { width: width - board, height: top };
  const said = tried?.trial.trace.at(-1)?.text;
  return (
    <Box flexDirection="column">
      <Box>
        <BoardPanel lane={{ ...lane, odds: tried?.trial.odds, oddsFitBoard: true }} width={board} height={top} />
        <Panel title={`the next move, after your feedback${tried?.harness === harness ? '' : ' …'}`} {...area}>
          {tried && <Effect trial={tried.trial} name={replyName(failureInView(show))} {...inside(area)} />}
          {!tried && loading && <LoadingView loading={loading} {...inside(area)} />}
        </Panel>
      </Box>
      <FormView form={form} width={width} height={FORM_ROWS} />
      <Box height={reads} marginX={1} flexDirection="column" overflowY="hidden">
        {said && (
          <Sentences
            sentences={`The model reads: ${said}`.split(/(?<=[.!?])\s+/)}
            tone="dim"
            width={width - 2}
            height={reads}
          />
        )}
      </Box>
    </Box>
  );
}
