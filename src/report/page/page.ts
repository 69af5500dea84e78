/** One self-contained page, with no script, made from the records alone. */

import { join } from 'node:path';
import { describeEngine, isServed } from '../../core/events.ts';
import { groupBy, unique } from '../../core/lists.ts';
import type { RunPass } from '../../store/manifest.ts';
import { figuresFolder, writeOutputFile } from '../../store/outputs.ts';
import { leadingFindings, type Report } from '../report.ts';
import { cellText, fileName, headingOf, legendOf, type Table } from '../table.ts';
import { drawChart } from './draw.ts';
import { html, Markup } from './markup.ts';

const STYLE = new Markup(`
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1d24; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin-top: 3rem; border-bottom: 2px solid #d55e00 } h3 { margin: 2.2rem 0 .3rem }
figure { margin: 1rem 0 } svg { max-width: 100%; height: auto } figcaption, .note { color: #555; font-size: .9rem }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-size: .85rem; margin: .6rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e3e3e8; text-align: left; vertical-align: top } .number { text-align: right; white-space: nowrap }
summary { cursor: pointer; color: #0072b2; margin: .4rem 0 } nav a { margin-right: 1rem; color: #0072b2 } .verdict { margin: .2rem 0 }
pre { overflow-x: auto; background: #f5f5f8; padding: .8rem; font-size: .85rem }
.findings { padding-left: 1.2rem } .findings li { margin: .4rem 0 } .warning { border-left: 3px solid #d55e00; padding-left: .7rem }
`);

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

function sentences(lines: string[]): Markup | false {
  return lines.length > 0 && html`<ul class="findings">${lines.map((line) => html`<li>${line}</li>`)}</ul>`;
}

async function sectionOf(
  report: Report,
  findings: string[],
  number: number,
  save: (name: string, svg: string) => void,
): Promise<Markup> {
  const { title, opening, warnings, tables, listing = [], closing } = report;
  const isShown = ({ main, figure }: Table): boolean => main || figure !== undefined;
  const drawn: Markup[] = [];
  for (const table of tables.filter(isShown)) {
    const { chart, caption, beside = [] } = table.figure ?? {};
    // Vega escapes the text that it draws.
    const svg = chart && (await drawChart(chart));
    if (svg) save(`${number}-${table.id}`, svg);
    const figure = svg && html`<figure>${new Markup(svg)}<figcaption>${caption}</figcaption></figure>`;
    const published = beside.length > 0 && grid(['', 'ours', 'published, from other prompts and models'], beside);
    drawn.push(html`<h3>${table.title}</h3><p>${table.says}</p>${figure}${published}${tableMarkup(table)}\n`);
  }
  const others = tables
    .filter((table) => !isShown(table))
    .map(
      (table) => html`<details><summary>${table.title}</summary><p>${table.says}</p>${tableMarkup(table)}</details>\n`,
    );
  const verdicts = closing.map((line) =>
    line.startsWith('== ') ? html`<h3>${line.slice(3)}</h3>` : html`<p class="verdict">${line}</p>`,
  );
  return html`<section id="part-${number}"><h2>${title}</h2><p class="note">${opening.map((line) => html`${line}<br>`)}</p>
${warnings.map((text) => html`<p class="warning">Warning: ${text}</p>`)}${sentences(findings)}${verdicts}${drawn}${listing.length > 0 && html`<pre>${listing.map((line) => html`${line}\n`)}</pre>`}${others.length > 0 && html`<h3>The other tables</h3>`}${others}<h3>How it was made</h3>${methodMarkup(report.history)}</section>\n`;
}

/** `gaps` say what was not done. It also saves each figure as SVG, and gives the folder that they are in. */
export async function writePage(path: string, reports: Report[], gaps: string[]): Promise<string> {
  const folder = figuresFolder(path);
  const sections: Markup[] = [];
  const { leading, others } = leadingFindings(reports);
  for (const [index, report] of reports.entries()) {
    sections.push(
      await sectionOf(report, others[index], index + 1, (name, svg) =>
        writeOutputFile(join(folder, `${fileName(name)}.svg`), 'figure', svg),
      ),
    );
  }
  const page = html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Backfire report</title><style>${STYLE}</style></head><body><h1>Backfire report</h1>
${sentences(leading)}
<p class="note">What the trace of a failure does to a language model's next move. Published figures come from three studies with other prompts, positions and models: "Feedback That Backfires in Games", "Feedback That Backfires", and Abdullahi Dattijo's routing experiments. They are for comparison, and were never a target.</p>
${gaps.length > 0 && html`<h3>This is not complete</h3><ul>${gaps.map((gap) => html`<li>${gap}</li>`)}</ul>`}
<nav>${reports.map(({ title }, index) => html`<a href="#part-${index + 1}">${title}</a>`)}</nav>
${sections}</body></html>\n`;
  writeOutputFile(path, 'page', page.text);
  return folder;
}
