// Draws what a terminal would show for some output, as SVG.
import xterm from '@xterm/headless';

const [CELL, ROW, MARGIN] = [8.4, 17, 12];
const [INK, PAPER] = ['#d4d6e0', '#14151d'];
const PALETTE =
  '#14151d #f0626e #6ccf8e #e5c07b #61afef #c678dd #56c2d0 #d4d6e0 #767b91 #ff7b86 #8ff0a8 #ffd479 #80c4ff #de9bf5 #7fe3f0 #ffffff'.split(
    ' ',
  );

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const colour = (isDefault, isRgb, value, usual) =>
  isDefault ? usual : isRgb ? `#${value.toString(16).padStart(6, '0')}` : (PALETTE[value] ?? usual);

/** Neighbouring cells of one style, with blocks apart: those are drawn as rectangles, which no font leaves gaps in. */
function runsOf(line, columns) {
  const runs = [];
  for (let column = 0; column < columns; column++) {
    const cell = line.getCell(column);
    const pair = [
      colour(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor(), INK),
      colour(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor(), PAPER),
    ];
    const [ink, paper] = cell.isInverse() ? pair.reverse() : pair;
    const text = cell.getChars() || ' ';
    const fill = ('▏▎▍▌▋▊▉█'.indexOf(text) + 1) / 8;
    const style = { ink, paper, bold: Boolean(cell.isBold()), fill };
    const last = runs.at(-1);
    if (last && JSON.stringify(last.style) === JSON.stringify(style)) last.texts.push(text);
    else runs.push({ column, style, texts: [text] });
  }
  return runs;
}

function drawRun({ column, style: { ink, paper, bold, fill }, texts }, row) {
  const x = (offset) => (MARGIN + (column + offset) * CELL).toFixed(1);
  const box = (share, shade) =>
    `<rect x="${x(0)}" y="${MARGIN + row * ROW}" width="${(texts.length * CELL * share).toFixed(1)}" height="${ROW}" fill="${shade}"/>`;
  const seen = texts.flatMap((text, offset) => (text === ' ' ? [] : [{ text, x: x(offset) }]));
  const words = `<text x="${seen.map((each) => each.x).join(' ')}" y="${MARGIN + row * ROW + 13}" fill="${ink}"${bold ? ' font-weight="bold"' : ''}>${escaped(seen.map(({ text }) => text).join(''))}</text>`;
  return (paper === PAPER ? '' : box(1, paper)) + (fill ? box(fill, ink) : seen.length > 0 ? words : '');
}

export async function toSvg(output, columns, rows) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, convertEol: true });
  await new Promise((resolve) => terminal.write(output, resolve));
  const body = Array.from({ length: rows }, (_, row) =>
    runsOf(terminal.buffer.active.getLine(row), columns)
      .map((run) => drawRun(run, row))
      .join(''),
  );
  const size = `width="${Math.ceil(columns * CELL + 2 * MARGIN)}" height="${rows * ROW + 2 * MARGIN}"`;
  const font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" shape-rendering="crispEdges"';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font}>\n<title>Backfire in a terminal</title>\n<rect ${size} rx="8" fill="${PAPER}"/>\n${body.join('\n')}\n</svg>\n`;
}
