/** HTML in which every interpolated value is escaped, unless it is markup made here. */
import { printable } from '../../core/text.ts';

export class Markup {
  constructor(readonly text: string) {}
}

type Interpolated = Markup | string | number | false | undefined | Interpolated[];

function render(piece: Interpolated): string {
  if (Array.isArray(piece)) return piece.map(render).join('');
  if (piece instanceof Markup) return piece.text;
  return piece === false || piece === undefined
    ? ''
    : printable(`${piece}`).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...pieces: Interpolated[]): Markup {
  return new Markup(strings.map((text, index) => text + render(pieces[index])).join(''));
}
