/** Comparisons with outside data, which is kept outside the project. BACKFIRE_REFERENCE names its folder. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { conditionsNamed } from '../../harnesses/listed.ts';
import { questionsOf } from '../../src/arena/gain.ts';
import { parseItems } from '../../src/experiments/probe/item-file.ts';
import { itemScene } from '../../src/experiments/probe/item-scene.ts';
import { backfire, output } from '../support/cli.ts';
import { fileWith, fromLines, REAL_MODEL, readJson, readLines, scratch, toLines } from '../support/files.ts';
import { expectClose } from '../support/oracle.ts';

const reference = (name) => join(process.env.BACKFIRE_REFERENCE, name);

describe('the tool-call study', () => {
  const COLUMNS = { pre: 'pre', fail: 'fail', neutral: 'neut', success: 'succ', abstract: 'abstract' };
  const rows = parse(readFileSync(reference('toolshed-published.csv')), { columns: true });
  const published = ({ item, condition }) => ({
    logprob: Number(rows.find((row) => row.item_id === item)[COLUMNS[condition]]),
  });
  const items = parseItems(readFileSync(reference('toolshed-items.jsonl'), 'utf8'), 'items');

  it('is reproduced by the probe: all 500 log-probabilities, and G with its parts', {
    timeout: 1_500_000,
  }, async () => {
    const folder = scratch();
    // Nothing is published of the correct calls, so they are not scored.
    const failures = readLines(reference('toolshed-items.jsonl')).map(({ gold_action, ...item }) => item);
    const args = [
      'probe',
      '--items',
      fileWith(toLines(failures)),
      '--model',
      REAL_MODEL,
      '--conditions',
      Object.keys(COLUMNS),
      '--out',
      folder,
      '--json',
    ];
    const { gain, copy, sem, gainPerToken } = JSON.parse(await output(args)).pooled;
    const records = readLines(join(folder, 'records.jsonl')).filter(({ candidate }) => candidate === 'failed');
    expect(records).toHaveLength(500);
    expectClose(records, records.map(published));
    expect([gain, copy, sem, gainPerToken].map(({ mean }) => mean.toFixed(2))).toEqual([
      '-23.92',
      '21.69',
      '2.23',
      '-1.21',
    ]);
    expect(Math.abs(gain.low + 25.9) + Math.abs(gain.high + 22.1)).toBeLessThan(0.3);
  });

  it('is reproduced by score, cached and uncached', { timeout: 600_000 }, async () => {
    const lines = [];
    for (const item of items.slice(0, 2)) {
      const scene = { ...itemScene(item, 'chat'), correct: undefined };
      for (const { prompt, continuation, condition } of await questionsOf(scene, conditionsNamed(Object.keys(COLUMNS))))
        lines.push({ id: { item: item.item_id, condition }, ...prompt, continuation });
    }
    const score = async (...more) =>
      fromLines(await output(['score', '-', '--model', REAL_MODEL, ...more], { input: toLines(lines) }));
    const cached = await score();
    expectClose(
      cached,
      lines.map(({ id }) => published(id)),
    );
    expectClose(cached, await score('--no-cache'));
  });
});

describe("RAGEN's own prompts", () => {
  const { cases } = readJson(reference('ragen-prompts.json'));
  const turnOf = (name, index) => cases.find((each) => each.name === name).messages.at(index).content;
  const formOf = (name) => /<(think|answer)>.*<\/answer>/.exec(turnOf(name, 1))[0];
  const [, turn, board, ending] = /^(.*?)\n(#.*#)\n(.*)$/s.exec(turnOf('first_turn_nothink', 1));
  const wording = {
    system: turnOf('first_turn_nothink', 0),
    turn: `${turn.replace('1', '{turn}')}\n{board}\n{message}${ending.replace('10', '{left}').replace(formOf('first_turn_nothink'), '{form}')}`,
    warning: turnOf('invalid_word_nothink', -1).split(`${board}\n`)[1].split('\n')[0],
    form: { think: formOf('first_turn_think'), answer: formOf('first_turn_nothink') },
  };

  it.each(cases)('$name', async ({ input, messages, assistant_prefill: prefill }) => {
    const { status, stdout } = await backfire([
      ...[
        'prompt',
        '--format',
        'ragen',
        '--level',
        fileWith(input.grid.join('\n')),
        '--wording',
        fileWith(JSON.stringify({ ragen: wording })),
      ],
      ...(input.enable_think ? ['--think'] : []),
      ...input.generated_after_prefill.flatMap((reply) => ['--reply', reply]),
    ]);
    if (messages) expect(JSON.parse(stdout)).toEqual({ messages, prefill });
    else expect(status).toBe(2);
  });
});
