import { withDefaults } from '../../src/arena/defaults.ts';
import { startEpisode } from '../../src/arena/episode.ts';
import { EVERY_ABILITY } from '../../src/models/model.ts';

/** A model for tests only. `reply` gets the prompt and the number of the call. */
export function scripted(reply, extra = {}) {
  const prompts = [];
  return {
    prompts,
    info: { model: 'scripted', revision: 'none', device: 'cpu' },
    can: { ...EVERY_ABILITY, score: extra.score !== undefined },
    show: (prompt) => prompt.prompt ?? prompt.messages.map(({ role, content }) => `[${role}]\n${content}\n`).join(''),
    async *generate(prompt) {
      const index = prompts.push(prompt) - 1;
      const text = Array.isArray(reply) ? reply[index % reply.length] : reply(prompt, index);
      yield { text, logprob: -1, alternatives: [] };
      return text;
    },
    close() {},
    ...extra,
  };
}

export async function collect(stream) {
  const values = [];
  for await (const value of stream) values.push(value);
  return values;
}

/** A model's reply, with the tokens that it yielded. */
export async function replyOf(model, prompt, options) {
  const stream = model.generate(prompt, { maxTokens: 64, temperature: 0, seed: [], ...options });
  const tokens = [];
  for (;;) {
    const { done, value } = await stream.next();
    if (done) return { ...(typeof value === 'string' ? { written: value } : value), tokens };
    tokens.push(value);
  }
}

export async function playOut(model, settings = {}, harnesses = ['verbatim'], options = {}) {
  const plan = { settings: withDefaults(settings), harnesses, catalog: options.catalog };
  const { header, events } = startEpisode(model, plan, options);
  return { header, events: await collect(events) };
}

export const attempts = ({ events }, lane = 0) =>
  events.filter((event) => event.type === 'attempt' && event.lane === lane);

/** Up and left are walls; down, right, right pushes the box to the wall, from where down can bring it home. */
export const ROOM = ['######', '#@---#', '#-$--#', '#---.#', '#----#', '######'].join('\n');
