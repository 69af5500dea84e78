/** Why a failed move is as likely as it is: what hiding each part of the context does, beside the context itself. */
import { Box } from 'ink';
import { type ReactElement, useContext } from 'react';
import type { Why } from '../../core/events.ts';
import { percentOf } from '../../core/text.ts';
import { changeBetween } from '../../report/explanation.ts';
import { partName, WHY_METHOD, type WhyPart, whyPieces, whySentence } from '../../report/why.ts';
import { inside, Panel } from '../components/panel.tsx';
import { Picture } from '../components/picture.tsx';
import { Bar, Inline, Paragraph, Sentences, Words } from '../components/words.tsx';
import type { Area, Ink } from '../draw/cells.ts';
import { type Look, LookContext } from '../draw/look.ts';
import { coldColour, heatColour } from '../draw/surfaces.ts';
import { wrappedLines } from '../draw/text.ts';
import { ScrolledText } from '../panels/context.tsx';
import { whyContextWidth } from '../state/context.ts';

/** Pink holds the move up and blue holds it down: the brighter, the more times over its chance changes. */
function shadeOf({ logprob }: Why, part: WhyPart, look: Look): Ink {
  const change = changeBetween(logprob, part.logprob);
  if (change === 'none') return {};
  const strength = 1 - Math.exp(-Math.abs(part.logprob - logprob));
  const colourOf = change === 'fall' ? heatColour : coldColour;
  return { color: 'whiteBright', backgroundColor: colourOf(strength, look) };
}

/** A letter ties a part's row to its text, also where there is no colour. A part that is two others has none. */
function letterOf({ parts }: Why, part: WhyPart): string {
  return 'ABCDEFG'[parts.filter(({ ranges }) => ranges.length > 0).indexOf(part)] ?? ' ';
}

const NAME_WIDTH = 26;
const KEY = ['Pink text pushes the model to repeat, and blue holds it back.', ...WHY_METHOD];

function Effects({ why, ...area }: Area & { why: Why }): ReactElement {
  const look = useContext(LookContext);
  const { width, height } = inside(area);
  const rows = [
    { name: '  nothing', logprob: why.logprob, ink: {} },
    ...why.parts.map((part) => ({
      name: `${letterOf(why, part)} ${partName(part.name, why.noun)}`,
      logprob: part.logprob,
      ink: shadeOf(why, part, look),
    })),
  ];
  return (
    <Panel title={`the ${why.noun}'s chance, if we hide…`} {...area}>
      {rows.map(({ name, logprob, ink }) => (
        <Inline key={name}>
          <Picture rows={[[{ text: name.padEnd(NAME_WIDTH), ...ink }]]} />
          <Bar share={Math.exp(logprob)} width={width - NAME_WIDTH - 7} tone="dim" />
          <Words width={5} right bold>
            {percentOf(logprob)}
          </Words>
        </Inline>
      ))}
      <Inline />
      <Sentences
        sentences={KEY.slice(look.colours > 0 ? 0 : 1)}
        tone="dim"
        width={width}
        height={height - rows.length - 1}
      />
    </Panel>
  );
}

export function WhyPanels({ why, back = 0, width, height }: Area & { why: Why; back?: number }): ReactElement {
  const look = useContext(LookContext);
  const left = width - whyContextWidth(width);
  const pieces = whyPieces(why).map(({ text, part }) =>
    part ? { text, sign: letterOf(why, part), ink: shadeOf(why, part, look) } : { text, ink: { color: 'gray' } },
  );
  return (
    <Box>
      <Effects why={why} width={left} height={height} />
      <ScrolledText
        title={['what the model reads next']}
        text={pieces}
        back={back}
        width={width - left}
        height={height}
      />
    </Box>
  );
}

export function WhyView({ why, back, unit, ...area }: Area & { why?: Why; back: number; unit: string }): ReactElement {
  if (!why) {
    return (
      <Panel title="why?" tone="accent" {...area}>
        <Words tone="dim">Hiding each part of the context in turn…</Words>
      </Panel>
    );
  }
  const sentence = whySentence(why);
  const top = wrappedLines(sentence, inside(area).width).length + 2;
  const title = `why? ${unit} ${why.turn}`;
  return (
    <Box flexDirection="column">
      <Panel title={[`${title}: ${why.text.trim()} failed`, title]} tone="accent" width={area.width} height={top}>
        <Paragraph bold>{sentence}</Paragraph>
      </Panel>
      <WhyPanels why={why} back={back} width={area.width} height={area.height - top} />
    </Box>
  );
}
