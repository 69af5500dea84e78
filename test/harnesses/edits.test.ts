import fc from 'fast-check';
import { expect, it } from 'vitest';
import { harnessGiven, parseHarness } from '../../harnesses/file.ts';
import { editsOf } from '../../harnesses/harness.ts';
import { findHarness, fromPlugin } from '../../harnesses/index.ts';
import { conditions, harnesses } from '../../harnesses/listed.ts';
import { remedyNames } from '../../harnesses/remedies.ts';
import { BUILT_IN, knownIn } from '../../src/arena/catalog.ts';
import { harnessData, harnessFileText } from '../../src/core/harness.ts';
import { callFailure } from '../../transcripts/calls.ts';
import { render, textAt } from '../../transcripts/render.ts';
import { wordingFor } from '../../transcripts/wording.ts';
import { fileWith } from '../support/files.ts';

const known = knownIn(BUILT_IN);
const start = { system: 'system', task: 'task', instruction: 'line' };

function stepsOf(drawn) {
  return drawn.map(({ action, fails }, index) => {
    const id = index + 1;
    const texts = { call: action, number: id, error: `result ${id}`, echo: `echo ${id}`, abstract: `abstract ${id}` };
    return {
      id,
      action,
      result: `result ${id}`,
      failure: fails ? callFailure(texts, wordingFor([], 'chat')) : undefined,
    };
  });
}

const histories = fc.array(fc.record({ action: fc.constantFrom('a', 'b', ' c'), fails: fc.boolean() })).map(stepsOf);
const turn = fc.record({
  kind: fc.constantFrom('action', 'observation', 'note'),
  text: fc.constantFrom('a', 'b', 'x'),
});

it.each([
  ['verbatim', 'fail', 'move', 'move-plain'],
  ['clean', 'pre', 'nothing'],
  ['abstract', 'description'],
  ['echo', 'quote'],
  ['legal', 'description-plain-legal'],
])('takes %s and its other names for one harness', (...names) => {
  expect(new Set(names.map((name) => harnessFileText(findHarness(name)))).size).toBe(1);
});

it('writes every named harness to a file that reads back as the same', () => {
  for (const harness of [...harnesses, ...conditions, ...remedyNames.map((name) => findHarness(name))]) {
    const read = harnessGiven(fileWith(harnessFileText(harness), 'own.yaml'), known);
    expect(harnessData(read)).toEqual({ ...harnessData(harness), name: 'own' });
  }
});

it.each([
  [{ trace: 'echo', record: 'abstract' }, 'Give one'],
  [{ times: 0 }, '"times" is a whole number'],
  [{ instructs: 'yes' }, '"instructs" cannot be yes'],
  [{ version: 3 }, 'harness version 3'],
  [{ trace: 'move-louder' }, '"trace" cannot be move-louder'],
])('refuses the file %j', (contents, message) => {
  expect(() => parseHarness(contents, 'own', known)).toThrow(message);
});

it('gives each text of the context its span, in a chat and in plain text', () => {
  fc.assert(
    fc.property(
      histories,
      fc.constantFrom(...harnesses),
      fc.constantFrom(undefined, 'Do:'),
      (steps, harness, label) => {
        const history = { start: { ...start, label }, steps };
        const edits = editsOf(harness, history);
        const { prompt, spans } = render(history, edits);
        const textsOf = (id) => spans.filter(({ step }) => step === id).map((span) => textAt(prompt, span));
        expect(textsOf(0)).toEqual(['system', ...(harness.instructs ? ['line'] : []), 'task']);
        for (const { id, action, result, failure } of steps)
          expect(textsOf(id)).toEqual(failure ? edits.steps.get(id).map(({ text }) => text) : [action, result]);
      },
    ),
  );
});

it("sends a plug-in's turns exactly as it gave them, whatever they are", () => {
  fc.assert(
    fc.property(histories, fc.array(turn), (steps, turns) => {
      const edits = editsOf(fromPlugin({ name: 'own', summary: '', keep: () => turns }), { start, steps });
      const sent = render({ start, steps }, edits).prompt.messages.slice(2);
      expect(sent).toEqual(
        turns.map(({ kind, text }) => ({ role: kind === 'action' ? 'assistant' : 'user', content: text })),
      );
    }),
  );
});

it("gives a plug-in's turns to the steps that they speak of", () => {
  const exchange = (action, text) => [
    { kind: 'action', text: action },
    { kind: 'observation', text },
  ];
  const traces = {
    clean: () => [],
    echo: ({ action, failure }) => exchange(action, failure.echo),
    abstract: ({ failure }) => [{ kind: 'note', text: failure.abstract }],
  };
  fc.assert(
    fc.property(histories, fc.constantFrom(...Object.keys(traces)), (steps, name) => {
      const keep = (all) =>
        all.flatMap((each) => (each.failure ? traces[name](each) : exchange(each.action, each.observation)));
      const [own, listed] = [fromPlugin({ name: 'own', summary: '', keep }), findHarness(name)].map((harness) =>
        editsOf(harness, { start, steps }),
      );
      for (const [id, turns] of listed.steps) expect(own.steps.get(id)).toEqual(turns);
    }),
  );
});
