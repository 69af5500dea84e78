import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readYaml } from '../../src/core/yaml.ts';
import { readStudy } from '../../src/studies/file.ts';
import { backfire } from '../support/cli.ts';
import { fileWith } from '../support/files.ts';

const read = (text) => readYaml(fileWith(text), 'wording', (key) => key === 'ending').value;

it.each([
  'ending: Pick move #2 instead.',
  'ending: Pick move  #2 instead.',
  'ending: Walls are # and boxes are $.',
  'ending: Avoid # here.',
  'ending: # is a wall.',
  'ending: Walls are\n  # and boxes are $.',
  'nested:\n  ending: Move 1 #2',
  'task: tickets #2.csv',
  'setup:\n  - echo "a # b"',
])('names the # that would cut %j', (text) => {
  expect(() => read(text)).toThrow(/line \d: YAML takes a # as the start of a comment/);
});

it.each(['Note: pick another.', '{failed} failed.', '*Stop* now'])('says that %j needs quotes', (sentence) => {
  expect(() => read(`ending: ${sentence}`)).toThrow('needs quotes');
});

it.each([
  ['ending: "Pick move #2." # mine', 'Pick move #2.'],
  ['ending: Pick move#2.', 'Pick move#2.'],
  ['ending: Try again.   # the short one', 'Try again.'],
  ['# First\nending: Try again.\n# Last\nrecord: echo # quoted\npositions: 3 #few', 'Try again.'],
  ['ending: |-\n  # is a wall', '# is a wall'],
])('reads %j whole', (text, ending) => {
  expect(read(text).ending).toBe(ending);
});

it('gives a sentence whole, or refuses it', () => {
  const word = fc.constantFrom('Pick', 'move', '2', '#', '#2', 'a#', 'wall.', '!now');
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 5 }), (words) => {
      let found = words.join(' ');
      try {
        found = `${read(`ending: ${found}\n`).ending}`;
      } catch (error) {
        expect(error.message).toContain('line 1');
      }
      expect(found).toBe(words.join(' '));
    }),
  );
});

it('holds for variants and studies', async () => {
  const { status, stderr } = await backfire(['prompt', '--variant', `mine=${fileWith('ending: Avoid # here.')}`]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('takes a #')]);
  expect(() => readStudy(fileWith('models: a\nrouting:\n  task: tickets #2.csv'))).toThrow('line 3: YAML takes a #');
});
