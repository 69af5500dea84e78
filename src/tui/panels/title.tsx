/** The top line of the screen. */
import { basename } from 'node:path';
import { Box } from 'ink';
import type { ReactElement } from 'react';
import { describeLayout } from '../../../transcripts/formats.ts';
import { modelOfLane } from '../../core/events.ts';
import { plural } from '../../core/text.ts';
import { modelsOfEpisode, shortModel } from '../../report/names.ts';
import { Badge, Inline, Words } from '../components/words.tsx';
import type { Tone } from '../draw/look.ts';
import { textWidth } from '../draw/text.ts';
import type { AgentShow } from '../state/agent.ts';
import { type GameShow, harnessInView, laneInView, type RoutingShow } from '../state/show.ts';
import type { State } from '../state/state.ts';

export interface Phrase {
  text: string;
  tone?: Tone;
  bold?: boolean;
}

/** Phrases in order, with a dot between them. One that there is no room for is left out. */
export function Phrases({ phrases, width }: { phrases: Phrase[]; width: number }): ReactElement {
  const shown: Phrase[] = [];
  let used = -3;
  for (const phrase of phrases) {
    if (shown.length > 0 && used + 3 + textWidth(phrase.text) > width) continue;
    used += 3 + textWidth(phrase.text);
    shown.push(phrase);
  }
  return (
    <Box width={width} flexShrink={0}>
      {shown.map(({ text, ...style }, index) => (
        <Box key={index}>
          {index > 0 && <Words tone="dim">{' · '}</Words>}
          <Words width={Math.min(width, textWidth(text))} {...style}>
            {text}
          </Words>
        </Box>
      ))}
    </Box>
  );
}

interface Title {
  phrases: Phrase[];
  right: string;
}

function gameTitle(show: GameShow): Title {
  const { header, playback, open } = show;
  const { settings, lanes, parent } = header;
  const { model, device, server } = modelOfLane(header, show.lane);
  const models = modelsOfEpisode(header).length;
  const harnesses = lanes.length / models;
  const turn = Math.max(...(open ? [laneInView(show)] : playback.state).map((lane) => lane.turn));
  const phrases: Phrase[] = [
    { text: header.title, bold: true },
    {
      text: open || harnesses === 1 ? harnessInView(show) : plural(harnesses, 'harness', 'harnesses'),
      tone: 'accent',
      bold: true,
    },
    { text: open || models === 1 ? shortModel(model) : plural(models, 'model') },
  ];
  if (parent) phrases.push({ text: `fork at ${parent.turn}`, tone: 'warn' });
  if (settings.temperature > 0) phrases.push({ text: `temperature ${settings.temperature}`, tone: 'dim' });
  for (const text of describeLayout(settings)) phrases.push({ text, tone: 'dim' });
  phrases.push({ text: playback.live ? `live on ${server?.name ?? device}` : 'replay', tone: 'dim' });
  return { phrases, right: `turn ${turn}/${settings.maxTurns}` };
}

function routingTitle({ header, playback }: RoutingShow): Title {
  const phrases: Phrase[] = [
    { text: header.title, bold: true },
    { text: shortModel(header.model) },
    { text: `run ${header.seed}`, tone: 'dim' },
    { text: playback.live ? `live on ${header.server?.name ?? header.device}` : 'replay', tone: 'dim' },
  ];
  return { phrases, right: `trial ${playback.state[0].length}/${header.trials}` };
}

function agentTitle({ file, index, playback }: AgentShow): Title {
  const { proxy } = file;
  const phrases: Phrase[] = proxy
    ? [{ text: `proxy: ${proxy.harness ?? 'no harness'}`, tone: 'accent', bold: true }]
    : [];
  if (file.conversations.length === 0) return { phrases, right: '' };
  const { label, format, calls } = file.conversations[index];
  phrases.push({ text: basename(label), bold: true });
  if (file.conversations.length > 1)
    phrases.push({ text: `${index + 1} of ${file.conversations.length}`, tone: 'accent' });
  if (file.model) phrases.push({ text: `scored by ${shortModel(file.model)}` });
  phrases.push({ text: proxy?.url ?? format.name, tone: 'dim' });
  return { phrases, right: `call ${playback.state?.number ?? 0}/${calls.length}` };
}

const QUESTION: Phrase = { text: 'Will a model repeat a failed move?', bold: true };

function titleOf({ show, overlay, tour }: State): Title {
  if (!show || overlay?.kind === 'library') return { phrases: [QUESTION], right: '' };
  if (show.kind === 'agent') return agentTitle(show);
  if (tour) {
    const phrases: Phrase[] = [QUESTION, { text: shortModel(show.header.model), tone: 'dim' }];
    return { phrases, right: tour.paused ? '‖ paused' : '' };
  }
  if (show.kind === 'routing') return routingTitle(show);
  const isOfOneLane = ['why', 'probe', 'context', 'editor'].includes(overlay?.kind ?? '');
  return gameTitle({ ...show, open: show.open || isOfOneLane });
}

export function TitleLine({ state }: { state: State }): ReactElement {
  const { phrases, right } = titleOf(state);
  return (
    <Inline>
      <Badge tone="bad">backfire</Badge>
      <Phrases phrases={phrases} width={state.size.columns - 12 - right.length} />
      <Words>{right}</Words>
    </Inline>
  );
}
