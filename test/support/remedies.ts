import { fingerprint } from '../../src/core/hash.ts';
import { seeded } from '../../src/core/random.ts';
import { EVERY_ABILITY } from '../../src/models/model.ts';
import { scripted } from './scripted.ts';

const MOVES = ['U', 'D', 'L', 'R'];

/**
 * A Sokoban player whose chances are noise drawn from the whole prompt, so no wording is better than another. After an
 * error it leans to its last move. `effects` maps words of the last message to `repeat` and `readable` factors.
 */
export function noisyPlayer(effects = {}, salt = 0) {
  function chancesAfter({ messages }) {
    const last = messages.at(-1).content;
    const random = seeded(salt, fingerprint(messages));
    const { repeat = 1, readable = 1 } = Object.entries(effects).find(([words]) => last.includes(words))?.[1] ?? {};
    const failed = last.includes('#') ? undefined : messages.findLast(({ role }) => role === 'assistant')?.content;
    const weights = MOVES.map((move) => Math.exp(2 * random.float()) * (move === failed ? 3 * repeat : 1));
    const total = weights.reduce((a, b) => a + b);
    const chances = Object.fromEntries(MOVES.map((move, index) => [move, (readable * weights[index]) / total]));
    const likeliest = MOVES[weights.indexOf(Math.max(...weights))];
    return { chances, greedy: readable < 0.5 ? 'Sorry' : likeliest };
  }
  return scripted((prompt) => chancesAfter(prompt).greedy, {
    can: EVERY_ABILITY,
    tokenize: ({ prompt }) => ({
      context: prompt.messages.flatMap(({ content }) => content.split(/\s+/).map(() => 0)),
      continuation: [0],
    }),
    score: async (requests) =>
      requests.map(({ prompt, continuation }) => {
        const { chances, greedy } = chancesAfter(prompt);
        return { logprob: Math.log(chances[continuation] ?? 1e-9), tokens: 1, greedy: continuation === greedy };
      }),
  });
}
