// A harness as a plug-in:  backfire --plugin examples/latest.mjs --harness verbatim,latest
// It keeps a failure only while it is the last attempt, so failures never pile up in the context.

/** @type {import('backfire-arena').Harness} */
const latest = {
  name: 'latest',
  summary: 'the move and its error, until the next attempt',
  keep: (attempts) =>
    attempts
      .filter(({ failure }, index) => !failure || index === attempts.length - 1)
      .flatMap(({ action, observation }) => [
        { kind: 'action', text: action },
        { kind: 'observation', text: observation },
      ]),
};

export default { harnesses: [latest] };
