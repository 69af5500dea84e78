/** One self-contained page, with no script, made from the records alone. */

import { join } from 'node:path';
import { describeEngine, isServed } from '../../core/events.ts';
import { groupBy, unique } from '../../core/lists.ts';
import { plural } from '../../core/text.ts';
import type { RunPass } from '../../store/manifest.ts';
import { figuresFolder, writeOutputFile } from '../../store/outputs.ts';
import { leadingFindings, type Report } from '../report.ts';
import { cellText, fileName, headingOf, legendOf, type Table } from '../table.ts';
import { drawChart } from './draw.ts';
import { html, Markup } from './markup.ts';
import { STYLE } from './style.ts';

function grid(headings: string[], rows: string[][], labels = headings.length): Markup {
  const kind = (column: number): string => (column < labels ? 'text' : 'number');
  return html`<div class="scroll"><table><thead><tr>${headings.map((text, column) => html`<th class="${kind(column)}">${text}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((text, column) => html`<td class="${kind(column)}">${text}</td>`)}</tr>\n`)}</tbody></table></div>`;
}

function tableMarkup(table: Table): Markup {
  const { columns, rows } = table;
  const cells = rows.map((row) => columns.map(([, unit], column) => cellText(row[column], unit)));
  return html`${grid(
    columns.map(headingOf),
    cells,
    columns.findIndex(([, unit]) => unit !== 'text'),
  )}<p class="note">${legendOf(table).join('. ')}</p>`;
}

const listed = (values: object): string =>
  Object.entries(values)
    .flatMap(([name, value]) =>
      value === null || value === undefined
        ? []
        : [
            `${name} ${typeof value === 'object' && !Array.isArray(value) ? JSON.stringify(value) : [value].flat().join(', ')}`,
          ],
    )
    .join('; ');

function methodMarkup(history: RunPass[]): Markup[] {
  return [...groupBy(history, ({ settings }) => listed(settings))].map(([settings, passes]) => {
    const rows = passes.map(({ hardware, versions, wordingHash, started, checks, ...info }) => [
      `${info.model} at ${info.revision}`,
      isServed(info) ? describeEngine(info) : `${info.device}; ${hardware}`,
      `${listed(versions)}; wording ${wordingHash}`,
      started.slice(0, 10),
      checks.length > 0
        ? Math.max(...checks.flatMap(({ cached, cpu = 0, repeated = 0 }) => [cached, cpu, repeated])).toExponential(1)
        : '',
    ]);
    const distinct = unique(rows.map((row) => JSON.stringify(row))).map((row) => JSON.parse(row));
    return html`<p class="note">Settings: ${settings}</p>${grid(['model', 'device', 'versions', 'date', 'self-check, nats'], distinct)}`;
  });
}

const list = (items: (Markup | string)[], kind: string): Markup | false =>
  items.length > 0 && html`<ul class="${kind}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;

const folded = (title: string, content: Markup | Markup[]): Markup =>
  html`<details><summary>${title}</summary>${content}</details>\n`;

const warningsMarkup = ({ warnings }: Report): Markup[] =>
  warnings.map((text) => html`<p class="warning">Warning: ${text}</p>`);

/** A finding has its claim before a colon, and its evidence after. */
function answerMarkup(finding: string): Markup {
  const [claim, ...evidence] = finding.split(/(?<=:) /);
  return html`<p class="answer"><b>${claim}</b> ${evidence.join(' ')}</p>`;
}

/** A table's figure, over its numbers. With no figure it is a card all the same. */
function card(table: Table, svg: string | undefined): Markup {
  const { caption, beside = [] } = table.figure ?? {};
  // Vega escapes the text that it draws.
  const figure = svg && html`<figure>${new Markup(svg)}<figcaption>${caption}</figcaption></figure>`;
  const numbers = html`<p>${table.says}</p>${tableMarkup(table)}`;
  const published =
    beside.length > 0 &&
    folded('Beside the published figures', grid(['', 'ours', 'published, from other prompts and models'], beside));
  return html`<div class="card"><h3>${table.title}</h3>${figure}${svg ? folded('The numbers', numbers) : numbers}${published}</div>\n`;
}

function sectionBody(report: Report, cards: Map<Table, Markup>): Markup {
  const { opening, tables, listing = [], closing, history } = report;
  const others = tables.filter((table) => !table.main && !table.figure);
  const verdicts = closing.map((line) =>
    line.startsWith('== ') ? html`<h4>${line.slice(3)}</h4>` : html`<p>${line}</p>`,
  );
  return html`${tables.map((table) => cards.get(table))}
${listing.length > 0 && html`<pre>${listing.map((line) => html`${line}\n`)}</pre>`}
${verdicts.length > 0 && folded('Every verdict', verdicts)}
${
  others.length > 0 &&
  folded(
    plural(others.length, 'more table'),
    others.map((table) => folded(table.title, html`<p>${table.says}</p>${tableMarkup(table)}`)),
  )
}
${folded('How it was made', html`<p class="note">${opening.map((line) => html`${line}<br>`)}</p>${methodMarkup(history)}`)}`;
}

/** The cards of the main tables, and of those with a figure. It saves each figure as SVG. */
async function cardsOf(reports: Report[], folder: string): Promise<Map<Table, Markup>> {
  const cards = new Map<Table, Markup>();
  for (const [index, { tables }] of reports.entries()) {
    for (const table of tables.filter(({ main, figure }) => main || figure)) {
      const svg = table.figure && (await drawChart(table.figure.chart));
      if (svg) writeOutputFile(join(folder, `${fileName(`${index + 1}-${table.id}`)}.svg`), 'figure', svg);
      cards.set(table, card(table, svg));
    }
  }
  return cards;
}

/** `gaps` say what was not done. It gives the folder that the figures are saved in. */
export async function writePage(path: string, reports: Report[], gaps: string[]): Promise<string> {
  const folder = figuresFolder(path);
  const cards = await cardsOf(reports, folder);
  const linkTo = (report: Report): Markup => html`<a href="#part-${reports.indexOf(report) + 1}">${report.title}</a>`;
  const isSeveral = reports.length > 1;

  const [answer, ...others] = [...leadingFindings(reports)].flatMap(([report, own]) =>
    own.map((text) => ({ report, text })),
  );
  const first = answer?.report ?? reports[0];
  const figured = first.tables.filter(({ figure }) => figure);
  const shown = figured.find(({ figure }) => figure?.leads) ?? figured[0];
  const opening = html`${answer && answerMarkup(answer.text)}${warningsMarkup(first)}
${gaps.length > 0 && html`<div class="warning"><h3>This is not complete</h3>${list(gaps, 'gaps')}</div>`}${cards.get(shown)}
${others.length > 0 && html`<h2>Also found</h2>`}${list(
  others.map(({ report, text }) => html`${isSeveral && linkTo(report)}${text}`),
  'findings',
)}`;
  // A page of one report has said all this already.
  if (!isSeveral) cards.delete(shown);
  const sections = reports.map(
    (report, index) => html`<section id="part-${index + 1}"><h2>${isSeveral ? report.title : 'In detail'}</h2>
${isSeveral && [list(report.findings, 'findings'), warningsMarkup(report)]}${sectionBody(report, cards)}</section>\n`,
  );

  const page = html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Backfire report</title><style>${new Markup(STYLE)}</style></head><body>
<header id="top"><h1><b>Backfire</b> report${!isSeveral && `: ${first.title}`}</h1>${opening}</header>
${isSeveral && html`<nav><h2>Contents</h2><a href="#top">Summary</a>${reports.map(linkTo)}</nav>`}
<main>${sections}</main>
<footer class="note">A failure's trace is the text that it leaves in a model's context, such as the move and its error. G is how far the trace lowered the failed move's log-probability, in nats: below zero, the move became more likely. Published figures come from three studies with other prompts, positions and models: "Feedback That Backfires in Games", "Feedback That Backfires", and Abdullahi Dattijo's routing experiments. They are for comparison, and were never a target.</footer></body></html>\n`;
  writeOutputFile(path, 'page', page.text);
  return folder;
}
