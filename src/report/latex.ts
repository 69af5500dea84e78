/** A table as LaTeX, for `\input`. It needs the packages booktabs and graphicx, and pdfLaTeX compiles it. */
import { join } from 'node:path';
import { escapeCharacter } from '../core/text.ts';
import { LATEX_OPENING, writeOutputFile } from '../store/outputs.ts';
import { cellText, fileName, headingOf, legendOf, type Table } from './table.ts';

const SPELLINGS: Record<string, string | undefined> = {
  '\\': '\\textbackslash{}',
  '{': '\\{',
  '}': '\\}',
  $: '\\$',
  '&': '\\&',
  '#': '\\#',
  _: '\\_',
  '%': '\\%',
  '^': '\\textasciicircum{}',
  '~': '\\textasciitilde{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '"': '\\texttt{"}',
  '`': '\\textasciigrave{}',
  "'": '\\textquotesingle{}',
  // The end of the row before would take these for its own arguments.
  '[': '{[}',
  '*': '{*}',
  // Two in a row would become a dash.
  '-': '-{}',
  '−': '$-$',
  '×': '$\\times$',
  Δ: '$\\Delta$',
  '…': '\\ldots{}',
};

/** What every font has: ASCII, and the accented letters of Latin-1. */
const IN_EVERY_FONT = /[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]/;

/** Any text as itself, and never as a command. A character that a font may lack is spelled out by its number. */
export function latexText(text: string): string {
  let latex = '';
  for (const character of text) {
    const spelled = SPELLINGS[character];
    if (spelled !== undefined) latex += spelled;
    else latex += IN_EVERY_FONT.test(character) ? character : latexText(escapeCharacter(character));
  }
  return latex;
}

/** One that is wider than the text is scaled down to fit. */
export function tableLatex(table: Table): string {
  const { id, title, says, columns, rows } = table;
  const rowOf = (cells: string[]): string => `${cells.map(latexText).join(' & ')} \\\\`;
  const caption = [`${title}.`, says, ...legendOf(table).map((meaning) => `(${meaning})`)].filter(Boolean).join(' ');
  return [
    `${LATEX_OPENING} It needs \\usepackage{booktabs,graphicx}.`,
    '\\begin{table}[htbp]',
    '\\centering',
    `\\caption[{${latexText(title)}}]{${latexText(caption)}}`,
    `\\label{tab:${fileName(id)}}`,
    '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `\\begin{tabular}{${columns.map(([, unit]) => (unit === 'text' ? 'l' : 'r')).join('')}}`,
    '\\toprule',
    rowOf(columns.map(headingOf)),
    '\\midrule',
    ...rows.map((row) => rowOf(columns.map(([, unit], column) => cellText(row[column], unit)))),
    '\\bottomrule',
    '\\end{tabular}}',
    '\\end{table}',
    '',
  ].join('\n');
}

export function writeLatex(folder: string, table: Table): void {
  writeOutputFile(join(folder, `${fileName(table.id)}.tex`), 'latex', tableLatex(table));
}
