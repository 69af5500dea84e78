/** Needs Chromium on the PATH. */
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { output } from '../support/cli.ts';
import { checkpoint, scratch } from '../support/files.ts';
import { tinyStudy } from '../support/studies.ts';

it('draws every figure offline, and keeps a hostile name as text', async () => {
  const hostile = '"><img src=x onerror=alert(1)>&amp;';
  const [model, out] = [join(scratch(), hostile), scratch()];
  cpSync(checkpoint('qwen3'), model, { recursive: true });
  await output(['study', tinyStudy([model]), '--set', 'ladder=true', '--out', out]);

  const executablePath = execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true, viewport: { width: 420, height: 800 } });
  const heard = [];
  page.on('request', (request) => heard.push(request.url())).on('console', (message) => heard.push(message.text()));
  const url = pathToFileURL(join(out, 'report.html')).href;
  await page.goto(url);

  expect(heard).toEqual([url]);
  expect(await page.locator('img, script').count()).toBe(0);
  expect(await page.locator('body').textContent()).toContain(hostile);
  expect(await page.locator('main svg').first().textContent()).toContain(hostile);
  expect((await page.locator('main h3:has(+ figure)').allInnerTexts()).join()).toMatch(
    /Corrective gain.*string and the verdict.*against losing.*Remedies.*Flattening.*ladder.*Repeats by harness.*The gap.*Learning curves/,
  );
  expect(await page.locator('header .answer ~ .card figure').count()).toBe(1);
  expect(await page.locator('.card:has(figure) table:visible').count()).toBe(0);
  for (const figure of await page.locator('figure svg').all())
    expect(await figure.locator('.mark-symbol.role-mark path').count()).toBeGreaterThan(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(420);
});
