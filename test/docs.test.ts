import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const inDocs = readdirSync('docs').filter((name) => name.endsWith('.md'));
const PAGES = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'findings/tables.md',
  ...inDocs.map((name) => `docs/${name}`),
];

const withoutCode = (path) => readFileSync(path, 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub makes them of the headings. */
function anchorsIn(path) {
  return Array.from(withoutCode(path).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

it.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const links = Array.from(withoutCode(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g), ([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor));
  });
  expect(broken).toEqual([]);
});
