// Draws what a terminal would show, as SVG: one frame, or several that play in a loop.
import xterm from '@xterm/headless';

const [CELL, ROW, MARGIN] = [8, 16, 12];

export const THEMES = {
  dark: {
    ink: '#d4d6e0',
    paper: '#14151d',
    palette:
      '#14151d #f0626e #6ccf8e #e5c07b #61afef #c678dd #56c2d0 #d4d6e0 #767b91 #ff7b86 #8ff0a8 #ffd479 #80c4ff #de9bf5 #7fe3f0 #ffffff',
  },
  light: {
    ink: '#24292f',
    paper: '#ffffff',
    palette:
      '#000000 #cd3131 #107c10 #949800 #0451a5 #bc05bc #0598bc #555555 #767676 #f14c4c #14ce14 #e0c800 #3b8eea #d670d6 #29b8db #ffffff',
  },
};

/** The quarters that each block glyph fills: upper left, upper right, lower left, lower right. */
const QUARTERS = {
  '▀': '1100',
  '▄': '0011',
  '▐': '0101',
  '▖': '0010',
  '▗': '0001',
  '▘': '1000',
  '▝': '0100',
  '▙': '1011',
  '▛': '1110',
  '▜': '1101',
  '▟': '0111',
  '▚': '1001',
  '▞': '0110',
};

/** Blocks are drawn as rectangles, which no font leaves gaps in. Each is x, y, width and height, in cells. */
function rectanglesOf(glyph) {
  const eighths = '▏▎▍▌▋▊▉█'.indexOf(glyph) + 1;
  if (eighths > 0) return [[0, 0, eighths / 8, 1]];
  const filled = [0, 1, 2, 3].filter((quarter) => QUARTERS[glyph]?.[quarter] === '1');
  return filled.map((quarter) => [(quarter % 2) / 2, Math.floor(quarter / 2) / 2, 0.5, 0.5]);
}

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Neighbouring cells of one style. */
function runsOf(line, columns, theme) {
  const colour = (isDefault, isRgb, value, usual) => {
    if (isDefault) return usual;
    return isRgb ? `#${value.toString(16).padStart(6, '0')}` : theme.palette.split(' ')[value];
  };
  const runs = [];
  for (let column = 0; column < columns; column++) {
    const cell = line.getCell(column);
    const pair = [
      colour(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor(), theme.ink),
      colour(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor(), theme.paper),
    ];
    const [ink, paper] = cell.isInverse() ? pair.reverse() : pair;
    const style = { ink, paper, bold: Boolean(cell.isBold()) };
    if (JSON.stringify(runs.at(-1)?.style) !== JSON.stringify(style)) runs.push({ column, style, glyphs: [] });
    runs.at(-1).glyphs.push(cell.getChars() || ' ');
  }
  return runs;
}

function drawRun({ column, style: { ink, paper, bold }, glyphs }, theme) {
  const box = (x, y, width, height) =>
    `M${(column + x) * CELL} ${y * ROW}h${width * CELL}v${height * ROW}h${-width * CELL}z`;
  const blocks = glyphs.flatMap((glyph, at) => rectanglesOf(glyph).map(([x, ...rest]) => box(at + x, ...rest)));
  const seen = [...glyphs.keys()].filter((at) => glyphs[at] !== ' ' && rectanglesOf(glyphs[at]).length === 0);
  const places = seen.map((at) => (column + at) * CELL).join(' ');
  const text = escaped(seen.map((at) => glyphs[at]).join(''));
  return [
    paper !== theme.paper && `<path d="${box(0, 0, glyphs.length, 1)}" fill="${paper}"/>`,
    blocks.length > 0 && `<path d="${blocks.join('')}" fill="${ink}"/>`,
    text && `<text x="${places}" y="12.5" fill="${ink}"${bold ? ' font-weight="bold"' : ''}>${text}</text>`,
  ]
    .filter(Boolean)
    .join('');
}

/** Each frame has its `rows`, and `ms` if there are several. A row that comes again is drawn once. */
export async function toSvg(frames, { columns, rows }, theme = THEMES.dark) {
  const terminal = new xterm.Terminal({ cols: columns, rows: 1, allowProposedApi: true });
  const drawn = new Map();
  for (const row of frames.flatMap((frame) => frame.rows)) {
    if (drawn.has(row)) continue;
    await new Promise((resolve) => terminal.write(`\x1bc${row}`, resolve));
    const runs = runsOf(terminal.buffer.active.getLine(0), columns, theme);
    drawn.set(row, { id: `r${drawn.size}`, svg: runs.map((run) => drawRun(run, theme)).join('') });
  }
  const total = frames.reduce((sum, { ms }) => sum + ms, 0);
  let time = 0;
  const groups = frames.map((frame, index) => {
    const uses = frame.rows.map((row, at) => `<use href="#${drawn.get(row).id}" y="${at * ROW}"/>`).join('');
    if (frames.length === 1) return uses;
    const times = [time, time + frame.ms].map((ms) => (ms / total).toFixed(4));
    time += frame.ms;
    const timing = `values="none;inline;none" keyTimes="0;${times.join(';')}" dur="${(total / 1000).toFixed(1)}s"`;
    const animation = `<animate attributeName="display" ${timing} calcMode="discrete" repeatCount="indefinite"/>`;
    return `<g display="${index === 0 ? 'inline' : 'none'}">${animation}${uses}</g>`;
  });
  const size = `width="${columns * CELL + 2 * MARGIN}" height="${rows * ROW + 2 * MARGIN}"`;
  const font =
    'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13.3" shape-rendering="crispEdges"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font}>`,
    '<title>Backfire in a terminal</title>',
    `<defs>${[...drawn.values()].map(({ id, svg }) => `<g id="${id}">${svg}</g>`).join('\n')}</defs>`,
    `<rect ${size} rx="8" fill="${theme.paper}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})">${groups.join('\n')}</g>`,
    '</svg>\n',
  ].join('\n');
}
