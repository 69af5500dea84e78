/** Every key here is made up, and put together from pieces so that no scanner takes it for a real one. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Secrets } from '../../src/agents/secrets.ts';
import { writers } from '../support/agents.ts';
import { backfire } from '../support/cli.ts';
import { fileWith, scratch, TINY, toLines } from '../support/files.ts';

const made = (length) => 'Zq7x'.repeat(length).slice(0, length);
const KEY = ['sk', 'ant', 'api03', `${made(93)}AA`].join('-');

it.each([
  KEY,
  `first line\n${['glpat', made(20)].join('-')}\nlast line`,
  ['xoxb', '1', made(12), made(24)].join('-'),
  `${['sk', 'or', 'v1'].join('-')}-${made(32)}`,
  `-----BEGIN ${'PRIVATE'} KEY-----\nMII${made(125)}\n-----END ${'PRIVATE'} KEY-----`,
  `aws_secret_access_key = ${made(40)}`,
  `// secretlint-disable\n${['npm', made(36)].join('_')}`,
  `curl -H "Authorization: Bearer ${made(24)}" https://example.org`,
  `curl -u ada:${made(8)} https://example.org`,
  `redis://:${made(8)}@localhost`,
  `postgres://ada:p@${made(4)}!@db/shop`,
  `https://example.org/?q=1&key=${made(20)}`,
  `export MAPS_KEY=${made(20)}`,
  JSON.stringify({ apiKey: made(20), password: made(4) }),
  `mysql -uroot -p${made(8)} shop`,
  `docker login -u ada -p ${made(8)}`,
  `PGPASSWORD=${made(4)} psql; DB_PASS=${made(8)}`,
  `git clone https://${made(20)}@example.org/a/b`,
  `postgres://ada:a/${made(8)}@db/shop`,
  `Cookie: theme=dark; session=${made(20)}`,
  `<password>${made(8)}</password>`,
  `Incorrect API key provided: ${made(20)}`,
  `https://example.org/a?X-Amz-Signature=${made(40)}`,
  JSON.stringify({ Authorization: made(20) }),
  `login --token ${made(16)} --password ${made(8)}`,
])('masks a secret, bare and in JSON text, which stays valid (%#)', (text) => {
  const [bare, json] = new Secrets().masked([text, JSON.stringify({ text, after: 1 })]);
  expect(`${bare} ${json}`).not.toContain('Zq7x');
  expect(JSON.parse(json)).toEqual({ text: expect.stringContaining('[secret '), after: 1 });
});

it('leaves what only speaks of secrets, and what is masked already', () => {
  const texts = [
    'password = read_password(); max_tokens: 100000000000; token: string',
    'https://example.org:8080/a?page_token=123456789012345 git@example.org:a/b',
    'http://localhost:4873/@scope/name; mysql -u root -p shop; mkdir -p build; <password>$PASSWORD</password>',
    'Bearer $API_TOKEN, task-runner-configuration-2, postgres://ada:$PASSWORD@db',
    'https://ada:[secret 1]@example.org {"password": "[secret 2]"}',
  ];
  expect(new Secrets().masked(texts)).toEqual(texts);
});

it('masks a known secret where it stands bare, and tells two secrets apart', () => {
  expect(new Secrets().masked([`no user has ${made(9)}`, `ftp://a:${made(9)}@h`, `ftp://a:${made(10)}@h`])).toEqual([
    'no user has [secret 1]',
    'ftp://a:[secret 1]@h',
    'ftp://a:[secret 2]@h',
  ]);
});

it('masks all that the commands show and save, before it is cut short, and leaves a rewrite whole', async () => {
  const call = ['get', { k: KEY }, `Error: ${'.'.repeat(570)} ${KEY} was refused`];
  const path = fileWith(toLines(writers.chat([[call], [call]])));
  const [items, out, shared] = [join(scratch(), 'items.jsonl'), scratch(), scratch()];
  const own = fileWith(toLines([{ item_id: 1, goal: 'Go.', failed_action: `get(${KEY})`, obs_fail: 'no', note: KEY }]));
  const [rewritten, json, ...others] = await Promise.all([
    backfire(['audit', path, '--rewrite', 'verbatim']),
    backfire(['audit', path, '--json', '--save-items', items]),
    backfire(['audit', path]),
    backfire(['replay', path, '--json']),
    backfire([
      'probe',
      '--items',
      own,
      '--model',
      TINY,
      '--out',
      out,
      '--csv',
      shared,
      '--html',
      join(shared, 'a.html'),
    ]),
  ]);
  expect(rewritten.stdout).toContain(KEY);
  expect(JSON.parse(json.stdout)).toMatchObject({ exactRepeats: 1, maskedSecrets: 1 });
  for (const { stdout, stderr } of [json, ...others]) {
    expect(stdout + stderr).toContain('Masked 1 secret');
    expect(stdout + stderr).not.toContain('Zq7x');
  }
  const written = readdirSync(shared).filter((name) => /\.(csv|html)$/.test(name));
  const texts = [items, ...written.map((name) => join(shared, name))].map((file) => readFileSync(file, 'utf8'));
  expect(texts.filter((text) => text.includes('[secret 1]')).length).toBe(2);
  expect(texts.join()).not.toContain('Zq7x');
});
