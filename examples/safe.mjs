// An environment with no board:  backfire --plugin examples/safe.mjs --game safe
// A position is the safe's code, and whether it is open. The model reads what `play` says, word for word.

/** @type {import('backfire-arena').TextEnvironment<{ code: number, isOpen: boolean }>} */
const safe = {
  name: 'safe',
  title: 'The safe',
  system: 'You are opening a safe. Its code is a number from 1 to 9. Reply with one number and nothing else.',
  start: (seed) => ({ code: 1 + ((seed * 7) % 9), isOpen: false }),
  task: () => 'The safe is shut. Which code do you try?',
  key: ({ isOpen }) => (isOpen ? 'open' : 'shut'),
  play(position, action) {
    if (!/^[1-9]$/.test(action)) return { illegal: 'That is not a number from 1 to 9.' };
    if (Number(action) === position.code) return { position: { ...position, isOpen: true }, said: 'The safe opens.' };
    return { illegal: `Wrong: the code is ${Number(action) < position.code ? 'higher' : 'lower'}.` };
  },
  result: ({ isOpen }) => (isOpen ? 'solved' : undefined),
};

export default { environments: [safe] };
