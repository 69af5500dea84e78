import { expect, it } from 'vitest';
import { probeFailure } from '../../src/arena/failure.ts';
import { formatNames } from '../../transcripts/formats.ts';
import { TINY } from '../support/files.ts';
import { withModel } from '../support/oracle.ts';
import { playOut, ROOM, scripted } from '../support/scripted.ts';

it.each(formatNames)('gives one G in the gain panel and in the live probe, in the %s format', (format) =>
  withModel(TINY, async (real) => {
    const reply = format === 'ragen' ? 'Up</answer>' : 'U';
    const model = scripted([reply], { score: real.score.bind(real), tokenize: real.tokenize.bind(real) });
    const { header, events } = await playOut(model, { format, level: ROOM, opening: 0, maxTurns: 2 });
    const gains = events.filter(({ type }) => type === 'gain');
    expect(gains).toHaveLength(2);
    for (const [index, gain] of gains.entries()) {
      const { scores } = await probeFailure(model, { episode: 'e', header, events, lane: 0, turn: index + 1 });
      for (const name of ['pre', 'fail', 'neutral'])
        expect(scores.find(({ condition }) => condition === name).score.logprob).toBeCloseTo(gain[name], 4);
    }
  }),
);
